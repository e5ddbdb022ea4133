"""An atlas's index and arrays. docs/results.md describes the format."""

from dataclasses import asdict, fields
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cardiacmotion.atlas.alignment import Aligned
from cardiacmotion.atlas.atlas import Atlas
from cardiacmotion.atlas.modes import KINDS, Modes
from cardiacmotion.io.archive import pack_text, reading_archive, unpack_text
from cardiacmotion.io.folders import Format
from cardiacmotion.settings import AtlasSettings

ATLAS = Format("CardiacMotion atlas", "atlas.json", 2)
ARRAYS = "atlas.npz"
_LISTS = ("subjects", "groups", "modalities", "warnings")


def atlas_index(atlas: Atlas) -> dict[str, Any]:
    return {name: list(getattr(atlas, name)) for name in _LISTS} | {
        "strain_kind": atlas.strain_kind,
        "settings": asdict(atlas.settings),
        "validation": atlas.validation,
        "held_out_columns": list(atlas.held_out),
    }


def atlas_arrays(atlas: Atlas) -> dict[str, ArrayLike | None]:
    arrays = {"membership": atlas.membership, "peaks": atlas.peaks}
    arrays |= {f"aligned_{name}": values for name, values in vars(atlas.aligned).items()}
    arrays |= {f"held_out_{n}": values for n, values in enumerate(atlas.held_out.values())}
    stored: dict[str, ArrayLike | None] = dict(arrays)
    for (kind, group), modes in atlas.modes.items():
        key = f"{kind}_{(None, *atlas.groups).index(group)}"
        stored |= {f"{key}_factor_{n}": factor for n, factor in enumerate(modes.factors)}
        stored |= {f"{key}_patterns": modes.patterns, f"{key}_explained": modes.explained}
    return stored


def atlas_text(atlas: Atlas) -> str:
    return pack_text(ATLAS.head | atlas_index(atlas), atlas_arrays(atlas))


def atlas_from_text(text: str | None, role: str = "the scene's atlas") -> Atlas:
    index, archive = unpack_text(text, role)
    return _atlas(ATLAS.checked(index, role), archive, role)


def load_atlas(folder: Path) -> Atlas:
    role = "the atlas"
    return _atlas(ATLAS.read_index(folder, role), folder / ARRAYS, role)


def _atlas(index: dict[str, Any], archive: Path | BytesIO, role: str) -> Atlas:
    with reading_archive(archive, role) as arrays:
        subjects, groups, modalities, warnings = (tuple(map(str, index[name])) for name in _LISTS)
        if len(subjects) != len(arrays["membership"]) or len(groups) != arrays["membership"].max() + 1:
            raise ValueError
        modes = {
            (kind, group): Modes(
                tuple(arrays[f"{kind}_{place}_factor_{n}"] for n in range(4 if kind == "four-way" else 3)),
                arrays[f"{kind}_{place}_patterns"],
                float(arrays[f"{kind}_{place}_explained"]),
            )
            for kind in KINDS
            for place, group in enumerate((None, *groups))
        }
        absent = {"aligned_ejection": np.full(len(subjects), np.nan)} if index["format_version"] == 1 else {}
        aligned = (
            absent[name] if name in absent else arrays[name] for name in (f"aligned_{f.name}" for f in fields(Aligned))
        )
        return Atlas(
            settings=AtlasSettings(**index["settings"]),
            subjects=subjects,
            groups=groups,
            membership=arrays["membership"],
            aligned=Aligned(*aligned),
            peaks=arrays["peaks"],
            modes=modes,
            validation=dict(index["validation"]),
            held_out={name: arrays[f"held_out_{n}"] for n, name in enumerate(index["held_out_columns"])},
            # The first release called cine "tracked cine" when it came from `track`.
            modalities=tuple(sorted({name.removeprefix("tracked ") for name in modalities})),
            strain_kind=index["strain_kind"],
            warnings=warnings,
        )
