"""Named arrays in an `.npz` file, without pickle."""

import json
import zipfile
import zlib
from base64 import b64decode, b64encode
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cardiacmotion.arrays import Array
from cardiacmotion.errors import InputError
from cardiacmotion.imaging.grid import Grid

Stored = Mapping[str, Array]
SAMPLE_BYTES = 8192


def write_archive(path: Path | BytesIO, arrays: Mapping[str, ArrayLike | None]) -> None:
    """Like `numpy.savez_compressed`, at a level several times faster. None is left out."""
    with zipfile.ZipFile(path, "w") as archive:
        for name, values in arrays.items():
            if values is not None:
                np.lib.format.write_array(member := BytesIO(), np.asarray(values), allow_pickle=False)
                content = member.getbuffer()
                method = zipfile.ZIP_DEFLATED if _deflates(content) else zipfile.ZIP_STORED
                archive.writestr(zipfile.ZipInfo(f"{name}.npy"), content, method, compresslevel=1)


def _deflates(content: memoryview) -> bool:
    """JPEGs and most floats take the longest, and hardly shrink. A sample from the middle tells."""
    sample = content[len(content) // 2 :][:SAMPLE_BYTES]
    return len(sample) < SAMPLE_BYTES or len(zlib.compress(sample, 1)) < 0.8 * SAMPLE_BYTES


@contextmanager
def reading_archive(path: Path | BytesIO, role: str) -> Iterator[Stored]:
    """The arrays, each read on demand. Whatever is missing or malformed in the block is reported as damage."""
    try:
        with path.open("rb") if isinstance(path, Path) else path as file, np.load(file) as arrays:
            yield arrays
    except InputError:
        raise
    except (
        OSError,
        ValueError,
        LookupError,
        TypeError,
        EOFError,
        RuntimeError,
        SyntaxError,
        TokenError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        raise InputError(f"{role} is damaged: its arrays are missing, truncated or do not match it") from error


def grid_arrays(name: str, grid: Grid) -> dict[str, ArrayLike]:
    return {f"{name}_shape": grid.shape, f"{name}_steps_lps": grid.steps_lps, f"{name}_origin_lps": grid.origin_lps}


def stored_grid(name: str, arrays: Stored) -> Grid:
    return Grid(tuple(arrays[f"{name}_shape"].tolist()), arrays[f"{name}_steps_lps"], arrays[f"{name}_origin_lps"])


def pack_text(index: dict[str, Any], arrays: Mapping[str, ArrayLike | None]) -> str:
    """An index and its arrays as one text, which a Slicer scene can hold."""
    write_archive(archive := BytesIO(), arrays)
    return json.dumps(index | {"arrays": b64encode(archive.getvalue()).decode()})


def unpack_text(text: str | None, role: str) -> tuple[dict[str, Any], BytesIO]:
    try:
        index = json.loads(text or "")
        return index, BytesIO(b64decode(index.pop("arrays")))
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise InputError(f"{role} is damaged") from error
