"""Output folders that are whole or absent, and that never cost the user a file."""

import json
import os
import re
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cardiacmotion import __version__
from cardiacmotion.errors import InputError

SYSTEM_FILES = re.compile(r"\.DS_Store|\._.*|\.directory|Thumbs\.db|desktop\.ini", re.IGNORECASE)
"""What file managers leave in any folder that they show."""


@dataclass(frozen=True)
class Format:
    """A kind of folder. Its `index` file is written last, and lists the others."""

    name: str
    index: str
    version: int

    @property
    def head(self) -> dict[str, Any]:
        return {"format": self.name, "format_version": self.version, "software_version": __version__}

    def read_index(self, folder: Path, role: str) -> dict[str, Any]:
        index = self._index(folder)
        if index is None:
            raise InputError(f"{role} is missing, damaged or not a {self.name}: it has no readable {self.index}")
        return self.checked(index, role)

    def is_in(self, folder: Path) -> bool:
        return self._index(folder) is not None

    def checked(self, index: dict[str, Any], role: str) -> dict[str, Any]:
        if index["format_version"] > self.version:
            raise InputError(f"{role} is in format {index['format_version']}; update CardiacMotion to open it")
        return index

    def check_target(self, out: Path) -> list[Path]:
        """Refuse a place that holds anything but an earlier output. Returns what the user has added to that."""
        out = out.resolve()
        if out == Path.cwd() or out in Path.cwd().parents:
            raise InputError("the output folder cannot be the current folder or one above it; name a folder inside")
        if not next(place for place in (out, *out.parents) if place.exists()).is_dir():
            raise InputError("the output folder's name is taken by a file")
        present = [path for path in out.glob("*") if not SYSTEM_FILES.fullmatch(path.name)]
        index = self._index(out)
        if present and index is None:
            raise InputError(f"the output folder holds files and is not an earlier {self.name}; name a new folder")
        own = {self.index, *index["files"]} if index else set()
        own |= {folder.as_posix() for name in own for folder in Path(name).parents}
        found = (Path(root, name) for root, folders, files in os.walk(out) for name in folders + files)
        return [path for path in found if path.is_symlink() or path.relative_to(out).as_posix() not in own]

    @contextmanager
    def writing(self, out: Path, index: dict[str, Any]) -> Iterator[Path]:
        """A hidden folder to fill. It takes the place of `out` only if the block ends well."""
        self.check_target(out)
        out = out.resolve()
        draft, earlier = (
            out.with_name(f".{out.name}.{stage}-{uuid.uuid4().hex[:8]}") for stage in ("draft", "earlier")
        )
        draft.mkdir(parents=True)
        try:
            yield draft
            files = sorted(path.relative_to(draft).as_posix() for path in draft.rglob("*") if path.is_file())
            for added in self.check_target(out):
                kept = draft / added.relative_to(out)
                if added.is_dir() and not added.is_symlink() and not kept.is_file():
                    kept.mkdir(parents=True, exist_ok=True)
                    continue
                if kept.exists():
                    raise InputError(f"the output folder has a file of your own named {kept.name}; move it first")
                kept.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(added, kept, follow_symlinks=False)
            text = json.dumps(self.head | index | {"files": files}, indent=1, allow_nan=False)
            (draft / self.index).write_text(text + "\n", encoding="utf-8")
            if out.exists():
                out.rename(earlier)
            draft.rename(out)
        finally:
            if earlier.exists() and not out.exists():
                earlier.rename(out)
            for leftover in (draft, earlier):
                shutil.rmtree(leftover, ignore_errors=True)

    def _index(self, folder: Path) -> dict[str, Any] | None:
        try:
            index = json.loads((folder / self.index).read_bytes())
            whole = isinstance(index["format_version"], int) and all(isinstance(f, str) for f in index["files"])
            return dict(index) if whole and index["format"] == self.name else None
        except (OSError, ValueError, KeyError, TypeError):
            return None


@contextmanager
def replacing_file(path: Path) -> Iterator[Path]:
    """A hidden name to write to, which takes the place of `path` only if the block ends well."""
    draft = path.with_name(f".draft-{uuid.uuid4().hex[:8]}-{path.name}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
