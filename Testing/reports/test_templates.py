import pytest

from cardiacmotion.reports import pages


@pytest.fixture
def rendered(monkeypatch, tmp_path):
    """As a new process would, which keeps its compiled templates in a given folder."""

    def render(kept):
        monkeypatch.setattr(pages._TEMPLATES.bytecode_cache, "directory", str(kept))
        pages._TEMPLATES.cache.clear()
        pages.render("frames.pvd", tmp_path / "wall.pvd", frames=[(0, "<one>")])
        return (tmp_path / "wall.pvd").read_text()

    return render


def test_a_compiled_template_is_kept_and_one_that_is_cut_short_is_compiled_again(rendered, tmp_path):
    text = rendered(tmp_path)
    (kept,) = tmp_path.glob("*.cache")
    whole = kept.read_bytes()
    assert rendered(tmp_path) == text
    for length in (0, 15, 30, len(whole) // 2):
        kept.write_bytes(whole[:length])
        assert rendered(tmp_path) == text
        assert kept.stat().st_size > length


def test_templates_need_no_place_to_be_kept(rendered, tmp_path):
    (tmp_path / "file").touch()
    for nowhere in ("missing", "file"):
        assert "&lt;one&gt;" in rendered(tmp_path / nowhere)
