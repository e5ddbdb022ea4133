"""Kernels run where their machine code cannot be kept."""

import runpy

import pytest

SOURCE = "from cardiacmotion.imaging.kernels import compiled\n\n@compiled\ndef twice(x):\n    return 2 * x\n"


@pytest.mark.parametrize("home_is_writable", [True, False])
def test_a_folder_that_cannot_be_written(tmp_path, monkeypatch, home_is_writable):
    """A file in a folder's place stops root too."""
    (tmp_path / "kernel.py").write_text(SOURCE)
    (tmp_path / "__pycache__").touch()
    (tmp_path / "home").mkdir() if home_is_writable else (tmp_path / "home").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setattr("numba.config.CACHE_DIR", "")
    assert runpy.run_path(tmp_path / "kernel.py")["twice"](21) == 42
    assert any(tmp_path.glob("home/**/*.nbi")) == home_is_writable
