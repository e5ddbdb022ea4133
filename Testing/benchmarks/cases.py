"""Simulated studies on disk: our own, which are made on first use, and the given ones."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import SimpleITK as sitk
from public import DATA
from running import OUT
from scoring import ejection, regional_strains

import cardiacmotion
from cardiacmotion.simulation.cine import Cine, simulate_cine
from cardiacmotion.simulation.echo import REAL_WORLD, Echo, simulate_echo
from cardiacmotion.simulation.heart import LIFELIKE, Heart

EXAM = {"long_axes": ("2ch", "3ch", "4ch"), "breath_hold_mm": 1.0}
FRESH = {
    "echo-small": (Heart(58, 17, 7, ejection=0.7, shortening=0.2), Echo(15, voxel_mm=0.8, seed=21)),
    "echo-dilated": (
        Heart(95, 35, 6, ejection=0.25, shortening=0.07, twist_degrees=4),
        Echo(18, voxel_mm=1.2, seed=22),
    ),
    "echo-thick": (Heart(76, 21, 14, ejection=0.62, shortening=0.12), Echo(60, voxel_mm=1.2, seed=23)),
    "echo-fading": (
        Heart(84, 27, 9, ejection=0.5, territory="lad-distal"),
        Echo(20, voxel_mm=1.1, persistence=0.65, noise=0.1, seed=24),
    ),
    "echo-shadowed": (Heart(ejection=0.52), Echo(20, voxel_mm=1.1, clutter=0.12, dropout_degrees=20, seed=25)),
    "echo-cluttered": (
        Heart(86, 26, 10, ejection=0.64, shortening=0.13, **LIFELIKE),
        Echo(11, voxel_mm=1.2, persistence=0.4, seed=29, **REAL_WORLD | {"clutter": 0.3, "near_field": 1.3}),
    ),
    "echo-contrast": (
        Heart(90, 30, 8, ejection=0.4, shortening=0.1, territory="lad-proximal", **LIFELIKE),
        Echo(14, voxel_mm=1.3, persistence=0.7, contrast=True, seed=30, **REAL_WORLD),
    ),
    "echo-stitched": (
        Heart(78, 24, 9, ejection=0.6, **LIFELIKE),
        Echo(
            18,
            voxel_mm=1.3,
            persistence=0.85,
            beats_late=(0.02, -0.04, 0.04, 0),
            beats_apart_mm=(0, -1, 1, 0.5),
            seed=31,
            **REAL_WORLD,
        ),
    ),
    "cine-small": (
        Heart(58, 17, 7, ejection=0.7, shortening=0.2, **LIFELIKE),
        Cine(15, pixel_mm=1.3, slice_mm=7, seed=26, **EXAM),
    ),
    "cine-ischaemic": (
        Heart(88, 29, 9, ejection=0.45, territory="lcx", **LIFELIKE),
        Cine(30, slice_mm=10, seed=27, **EXAM),
    ),
    "cine-thick": (Heart(78, 22, 14, ejection=0.6, shortening=0.07, **LIFELIKE), Cine(25, seed=28, **EXAM)),
}
GIVEN = ("echo-normal", "echo-infarct", "echo-poor", "cine-normal", "cine-infarct", "cine-stiff", "cine-dilated")


@dataclass(frozen=True)
class Case:
    folder: Path

    @classmethod
    def named(cls, name):
        if name in GIVEN:
            return cls(DATA / "simulated" / name)
        if not (OUT / name / "truth.json").exists():
            heart, scan = FRESH[name]
            _write((simulate_echo if isinstance(scan, Echo) else simulate_cine)(heart, scan), OUT / name)
        return cls(OUT / name)

    @property
    def modality(self):
        return self.folder.name[:4]

    @property
    def method(self):
        return {"echo": "track", "cine": "fit"}[self.modality]

    @property
    def inputs(self):
        return [self.folder / name for name in ("sequence.nii.gz", "labels.nii.gz", "landmarks.mrk.json")]

    @property
    def long_axes(self):
        return sorted(self.folder.glob("long-axis-*"))

    def analysed(self, **options):
        return getattr(cardiacmotion, self.method)(*self.inputs, **{"long_axis": self.long_axes} | options)

    @property
    def arguments(self):
        sequence, labels, landmarks = self.inputs
        return [
            self.method,
            sequence,
            "--labels",
            labels,
            "--landmarks",
            landmarks,
            *(part for path in self.long_axes for part in ("--long-axis", path)),
        ]

    @property
    def true_points(self):
        return np.load(self.folder / "true-points.npy")

    @property
    def true_figures(self):
        return json.loads((self.folder / "truth.json").read_text())


def _write(study, folder):
    study.save(folder)
    labels = sitk.ReadImage(folder / "labels.nii.gz")
    frames = [sitk.GetImageFromArray(frame) for frame in study.sequence.voxels]
    for frame in frames:
        frame.CopyInformation(labels)
    sitk.WriteImage(sitk.JoinSeries(frames), folder / "sequence.nii.gz")
    strains = regional_strains(study.true_points()).mean(axis=2)
    es = int(strains[1].argmin())
    figures = {"es_frame": es, "ef_percent": ejection(*(study.labels(frame).voxels == 1 for frame in (0, es)))}
    figures |= dict(zip(("grs_percent", "gcs_percent", "gls_percent"), strains[:, es], strict=True))
    (folder / "truth.json").write_text(json.dumps(figures))
