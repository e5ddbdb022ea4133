"""Small simulated studies and their results, each made once."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from threadpoolctl import threadpool_limits

from cardiacmotion.cli.main import main
from Testing import sharing, studies


def pytest_configure(config):
    # The idle threads of BLAS and OpenMP spin, which can triple a test's time. The engine's own threads stay.
    os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")
    threadpool_limits(1)
    if not hasattr(config, "workerinput"):  # xdist's workers inherit the folder
        folder = TemporaryDirectory()
        config.add_cleanup(folder.cleanup)
        os.environ[sharing.FOLDER] = folder.name


@pytest.fixture(scope="session")
def cine():
    return studies.cine()


@pytest.fixture(scope="session")
def fitted():
    return studies.fitted()


@pytest.fixture(scope="session")
def exam():
    return studies.exam()


@pytest.fixture(scope="session")
def whole():
    return studies.whole()


@pytest.fixture(scope="session")
def pair():
    return studies.pair(studies.cine())


@pytest.fixture(scope="session")
def echo():
    return studies.echo()


@pytest.fixture(scope="session")
def tracked():
    return studies.tracked()


@pytest.fixture(scope="session")
def saved(fitted, tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved") / "result"
    fitted.save(folder)
    return folder


@pytest.fixture
def files(pair, tmp_path):
    """A two-frame study on disk: its sequence, labels and landmarks."""
    return studies.write(*pair, tmp_path / "Zoë's study 1")


@pytest.fixture(scope="session")
def pair_result():
    return studies.pair_result()


@pytest.fixture
def no_page(monkeypatch):
    """Results are saved with an empty report, which is most of a save, for a test that does not read it.

    Do not use it in the only test that saves some kind of result.
    """
    monkeypatch.setattr("cardiacmotion.reports.result_folder._write_report", lambda _, path, *__: path.touch())


@pytest.fixture
def no_workers(monkeypatch):
    """A batch runs its subjects in this process, for a test that is not about workers. Each takes seconds to start."""

    def run_here(entries, job, workers):
        return ((entry, job(entry)) for entry in entries)

    monkeypatch.setattr("cardiacmotion.api.batches.run_here", run_here)


@pytest.fixture
def run(capfd):
    """Runs the command line. Gives its status and what it wrote to standard error."""

    def command(*arguments):
        capfd.readouterr()
        status = main([str(argument) for argument in arguments])
        return status, capfd.readouterr().err

    return command


@pytest.fixture
def refused(run, tmp_path):
    """Checks that a command exits 2 with one line that names the cause and no path, and writes nothing."""

    def command(cause, *arguments):
        status, message = run(*arguments, "--out", tmp_path / "refused")
        assert status == 2
        assert cause in message
        assert message.count("\n") == 1
        assert str(tmp_path) not in message
        assert not list(tmp_path.glob("*refused*"))

    return command


@pytest.fixture(scope="session")
def data():
    folder = Path(os.environ.get("CARDIACMOTION_DATA", Path(__file__).parents[2] / "shared")) / "data"
    if not folder.is_dir():
        pytest.skip("the public data is not beside the checkout, and CARDIACMOTION_DATA does not name it")
    return folder
