"""Fills the templates. Everything that goes into them is escaped, but for our own scripts and drawings."""

from base64 import b64encode
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from pickle import UnpicklingError
from typing import Any

import jinja2
from jinja2.bccache import Bucket

from cardiacmotion import __version__
from cardiacmotion.formatting import amount_text, figure_text, interval_text


class _CompiledTemplates(jinja2.FileSystemBytecodeCache):
    """Kept beside this module's own bytecode. Where that cannot be written, each run compiles them."""

    def __init__(self) -> None:
        # jinja notices a change of template or of Python, but not of its own release or of the options below.
        source = Path(__file__)
        stamp = sha256(jinja2.__version__.encode() + source.read_bytes()).hexdigest()[:8]
        super().__init__(str(source.with_name("__pycache__")), f"template-%s-{stamp}.cache")

    def load_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError, EOFError, UnpicklingError):
            super().load_bytecode(bucket)

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            super().dump_bytecode(bucket)


_FOLDER = Path(__file__).with_name("templates")
_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(_FOLDER),
    bytecode_cache=_CompiledTemplates(),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
)


def _source(name: str) -> str:
    """A script or a style sheet of ours, which is no template."""
    return (_FOLDER / name).read_text(encoding="utf-8")


def _digest(script: str) -> str:
    """By which the page's Content-Security-Policy lets this script run, and no other."""
    return "sha256-" + b64encode(sha256(script.encode()).digest()).decode()


_TEMPLATES.filters |= {
    "figure": figure_text,
    "amount": amount_text,
    "interval": interval_text,
    "source": _source,
    "digest": _digest,
}


def render(template: str, path: Path, **values: Any) -> None:
    text = _TEMPLATES.get_template(template).render(version=__version__, **values)
    path.write_text(text, encoding="utf-8")
