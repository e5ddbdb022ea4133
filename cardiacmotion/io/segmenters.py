"""Which of a segmenter's labels belong to the ventricles, by their names.

Names only thin the labels out. Which of the rest is the cavity is then seen from their shapes, so the values of
ukbb_cardiac and M&Ms (1 cavity, 2 wall, 3 right ventricle) and of nnU-Net on ACDC (3, 2, 1) need no table.
"""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy import ndimage

from cardiacmotion.errors import InputError
from cardiacmotion.imaging.grid import Volume
from cardiacmotion.io.containers import files_in, is_dicom, stem_of
from cardiacmotion.io.folders import SYSTEM_FILES

CAVITY, WALL, RIGHT, OTHER = "cavity", "wall", "right ventricle", "other"
PARTS = {
    OTHER: r"^(la|ra|pa)$|^(?!.*(\blv\b|left ventric)).*"
    r"(atri(um|a)|aort|arter|\bvein|cava\b|\b(lung|liver|stomach|spleen|rib|vertebra))",
    RIGHT: r"^(?!.*\b(lv|left)\b).*(\brv(c|bp|m)?\b|right ventric|ventricle right)",
    WALL: r"\b(lv)?(myo|epi)(card\w*)?\b|\b(wall|mlv|lvm)\b",
    CAVITY: r"\b(lv)?endo(card\w*)?\b|\b(lv|lvc|lvbp|cavity|blood ?pool)\b|left ventric|ventricle left",
}
"""The first that matches a name's words."""
TOTALSEGMENTATOR_1 = {44: "heart_myocardium", 46: "heart_ventricle_left", 48: "heart_ventricle_right"}
"""Among the 104 classes of its first version. Later versions have vertebrae at these values."""
MASK_SUFFIXES = (".nii", ".nii.gz", ".nrrd", ".mha", ".mhd")


def ventricle_labels(names: Mapping[int, str], role: str) -> list[int]:
    """Those to keep. A label of unknown meaning is kept as long as it could be one of the three that count."""
    words = {value: _words(name) for value, name in names.items()}
    parts = {value: _part(text) for value, text in words.items()}
    found = set(parts.values())
    ours = " ".join(words[value] for value, part in parts.items() if part in (CAVITY, WALL))
    if re.search(r"\bed\b|diastol", ours) and re.search(r"\bes\b|systol", ours):
        raise InputError(f"{role} has labels of both end-diastole and end-systole; give a file for each")
    if not found & {CAVITY, WALL}:
        if "heart" in words.values() and OTHER in found:
            raise InputError(
                f"{role} has the whole heart as one label; run TotalSegmentator with --task heartchambers_highres"
            )
        if names and None not in found:
            has = "the right ventricle" if RIGHT in found else "other organs"
            raise InputError(f"by its names, {role} has {has}, and not the left ventricle")
    complete = found >= {CAVITY, WALL, RIGHT}
    lone = sum(part in (CAVITY, WALL, None) for part in parts.values()) == 1  # then a neighbour would pass for a wall
    dropped = {OTHER, *[None] * complete, *[RIGHT] * lone}
    return [value for value, part in parts.items() if part not in dropped]


def ventricles_of(labels: Volume, role: str) -> Volume:
    """Without the labels that are something else, by their names."""
    names = labels.names or (TOTALSEGMENTATOR_1 if _is_totalsegmentator_1(labels) else {})
    if not names:
        return labels
    present = [int(value) for value in np.unique(labels.voxels) if value > 0 and value % 1 == 0]
    kept = ventricle_labels({value: names.get(value, "") for value in present}, role)
    return labels if kept == present else replace(labels, voxels=labels.voxels * np.isin(labels.voxels, kept))


def ventricle_files(paths: list[Path], role: str) -> list[Path]:
    """Of a folder of masks, or all the files of one, those that are named for the ventricles."""
    if folder := len(paths) == 1 and paths[0].is_dir():
        files = [path for path in files_in(paths[0]) if not SYSTEM_FILES.fullmatch(path.name)]
        paths = [path for path in files if path.parent == paths[0] and path.name.lower().endswith(MASK_SUFFIXES)]
        if not paths and len(dicom := list(filter(is_dicom, files))) == 1:
            return dicom
    elif len(paths) <= 3 and not all(stem_of(path).startswith(("heart_myo", "heart_ventricle_")) for path in paths):
        return paths
    kept = [paths[number] for number in ventricle_labels(dict(enumerate(map(stem_of, paths))), role)]
    if not folder:
        return kept
    parts = {path: part for path in kept if (part := _part(_words(stem_of(path))))}
    if CAVITY not in parts.values() or len(set(parts.values())) < len(parts):
        raise InputError(
            f"the folder of {role} does not have one mask named for each part, as heart_ventricle_left and "
            "heart_myocardium are; give the files themselves"
        )
    return list(parts if WALL in parts.values() else (path for path in parts if parts[path] == CAVITY))


def _words(name: str) -> str:
    return " ".join(re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", name).lower()))


def _part(words: str) -> str | None:
    return next((part for part, pattern in PARTS.items() if re.search(pattern, words)), None)


def _is_totalsegmentator_1(labels: Volume) -> bool:
    """Whether its value for the wall lines its value for the cavity."""
    wall, cavity, _ = TOTALSEGMENTATOR_1
    if not (blood := labels.voxels == cavity).any():
        return False
    box = tuple(slice(max(part.start - 1, 0), part.stop + 1) for part in ndimage.find_objects(blood.view(np.uint8))[0])
    around = labels.voxels[box][ndimage.binary_dilation(blood[box]) & ~blood[box]]
    return len(around) > 0 and bool((around == wall).mean() > 0.4)
