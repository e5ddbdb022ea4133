"""Coarse simulations, quick enough for tests."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np

import cardiacmotion
from cardiacmotion.imaging.grid import Grid, Volume
from cardiacmotion.imaging.interpolation import sample_linear
from cardiacmotion.imaging.sequence import ImageSequence
from cardiacmotion.io.markups import write_point_list
from cardiacmotion.io.writing import write_sequence, write_volume
from cardiacmotion.simulation.cine import Cine, simulate_cine
from cardiacmotion.simulation.echo import Echo, simulate_echo
from cardiacmotion.simulation.heart import LIFELIKE, Heart
from Testing.sharing import shared

SMALL = Heart(60, 19, 8)
CINE_SYSTOLE = ECHO_SYSTOLE = 6
FIGURES = ("ef_percent", "gls_percent", "gcs_percent", "grs_percent", "edv_ml", "mass_g")


@shared
def cine(seed=0, frames=16, **changes):
    return simulate_cine(
        replace(SMALL, **changes), Cine(frames, pixel_mm=1.8, slice_mm=7.0, seed=seed, trabeculae_mm=0)
    )


@shared
def exam(breath_hold_mm=1.5, papillary_mm=4, **changes):
    """With trabeculae and three long-axis views. Its long axis shortens half as much as its girth."""
    heart = replace(Heart(70, 22, 9, shortening=0.08, **LIFELIKE), **changes)
    return simulate_cine(
        heart,
        Cine(
            16, 1.6, breath_hold_mm=breath_hold_mm, papillary_mm=papillary_mm, long_axes=("2ch", "3ch", "4ch"), seed=3
        ),
    )


def stack_of(study):
    return replace(study.sequence, long_axes=())


def true_figures(study, result, phase=0.375):
    """GLS and MAPSE of the result's own mesh, moved as the heart moved."""
    mesh = result.ventricle.mesh
    before = study.pose.to_heart(mesh.nodes_lps[:2])
    after, rings = study.heart.move(before, phase), (mesh.segments != 17).all(axis=1)
    first, last = (np.linalg.norm(np.diff(nodes[1], axis=0), axis=-1)[rings].sum() for nodes in (before, after))
    return 100 * (last / first - 1), (before - after)[0, -1, :, 2].mean()


@shared
def echo(dropout=None, territory="rca"):
    return simulate_echo(
        replace(SMALL, territory=territory), Echo(16, voxel_mm=1.2, dropout_degrees=dropout, clutter=0.1)
    )


def pair(study):
    return ImageSequence(study.sequence.voxels[[0, CINE_SYSTOLE]], study.grid), study.labels(), study.landmarks()


def fit(study, **options):
    return cardiacmotion.fit(study.sequence, study.labels(), study.landmarks(), **options)


def track(study, **options):
    return cardiacmotion.track(study.sequence, study.labels(), study.landmarks(), **options)


@shared
def fitted():
    return fit(cine(), points=cine().true_points()[0, 1, ::6, ::5].reshape(-1, 3), body_surface_m2=2.0)


@shared
def whole():
    return fit(exam())


@shared
def tracked():
    return track(echo())


@shared
def pair_result():
    return cardiacmotion.fit(*pair(cine()))


def write(sequence, labels, landmarks, folder):
    folder.mkdir(parents=True)
    paths = [folder / name for name in ("cine.seq.nrrd", "labels.nii.gz", "landmarks.mrk.json")]
    write_sequence(paths[0], sequence)
    write_volume(paths[1], labels)
    write_point_list(paths[2], landmarks.named())
    return paths


def figures(result):
    return np.array([result.summary[name] for name in FIGURES])


def error_mm(result, study, frame):
    truth = study.true_points()
    return np.median(np.linalg.norm(result.trajectories(truth[0])[frame] - truth[frame], axis=-1))


def true_ef(study, frame):
    return 100 * (1 - (study.labels(frame).voxels == 1).sum() / (study.labels().voxels == 1).sum())


def dice(a, b):
    return 2 * (a & b).sum() / (a.sum() + b.sum())


def affine_of(grid):
    """The NIfTI matrix, from indices (i, j, k) to RAS."""
    matrix = np.eye(4)
    matrix[:3] = (np.vstack([grid.steps_lps[::-1], grid.origin_lps]) * [-1, -1, 1]).T
    return matrix


def plane(study, degrees=120, pixel_mm=0.6):
    """A plane through the long axis, apex up, with the wall at some degrees from mid-anterior on its left.

    Gives the clip, and a function from a frame to its true labels.
    """
    left, down = (
        np.array([[np.cos(np.radians(degrees)), np.sin(np.radians(degrees)), 0], [0, 0, 1]]) @ study.pose.directions_lps
    )
    steps = np.stack([np.cross(down, left), pixel_mm * down, -pixel_mm * left])
    grid = Grid((1, round(96 / pixel_mm), round(84 / pixel_mm)), steps, study.pose.apex_lps - 20 * down + 42 * left)
    points = grid.points_lps()
    voxels = np.stack([sample_linear(frame, study.grid.to_index(points)) for frame in study.sequence.voxels])

    def labels(frame=0):
        return Volume(study.heart.labels(study.heart.rest(study.pose.to_heart(points), frame / len(voxels))), grid)

    return ImageSequence(voxels, grid), labels


def out_of_line(voxels):
    """With two slices shifted, as by other breath-holds."""
    voxels = voxels.copy()
    for number, step in ((5, (3, -2)), (7, (-2, 0))):
        voxels[..., number, :, :] = np.roll(voxels[..., number, :, :], step, (-2, -1))
    return voxels


def acdc(data, number):
    """The files of a real patient, at end-diastole and end-systole."""
    folder = data / f"acdc/patient{number:03d}"
    frames, labels = (sorted(folder.glob(f"*_frame??{end}.nii.gz")) for end in ("", "_gt"))
    return SimpleNamespace(frames=frames, labels=labels, landmarks=folder / "landmarks.mrk.json")
