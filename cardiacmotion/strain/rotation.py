"""Twist, and the cavity's volume under each segment."""

import numpy as np

from cardiacmotion.anatomy.mesh import WallMesh, cell_centres, cell_edges
from cardiacmotion.arrays import Array, dot, length, perpendicular, unit


def twist(mid_wall_lps: Array, segments: Array, weights: Array, ed_frame: int) -> tuple[Array, float]:
    """Apical less basal rotation in degrees (frames,), and the distance between those levels in mm.

    `mid_wall_lps` is the mesh's nodes (frames, levels, angles, 3). Its angles run from anterior
    through the septum, which is counter-clockwise seen from the apex, so the sign survives a mirrored header.
    """
    points = cell_centres(mid_wall_lps)
    rings = points.mean(axis=2)
    apical, basal = weights * ((segments > 12) & (segments < 17)), weights * (segments <= 6)
    ends = [np.average(rings, axis=1, weights=part.sum(axis=1)) for part in (apical, basal)]
    axis = unit(ends[1] - ends[0])[:, None, None]
    spokes = perpendicular(points - rings[:, :, None], axis)
    # Seen along each frame's own axis, so that a heart that swings does not seem to twist.
    x = unit(perpendicular(spokes[ed_frame, -1, 0], axis))
    y = np.cross(axis, x)
    y *= np.sign(dot(spokes[ed_frame, -1, spokes.shape[2] // 4], y[ed_frame]))
    places = dot(spokes, x) + 1j * dot(spokes, y)
    turns = np.angle(places * np.conj(places[ed_frame]), deg=True)
    apex, base = ((turns * part).sum(axis=(1, 2)) / part.sum() for part in (apical, basal))
    return apex - base, float(length(ends[1] - ends[0])[ed_frame])


def segment_volumes_ml(endocardium_lps: Array, mesh: WallMesh) -> Array:
    """(frames, 16): the pyramids from the cavity's centre to each segment's endocardium."""
    centres, areas = cell_centres(endocardium_lps), np.cross(*cell_edges(endocardium_lps))
    middle = np.einsum("tla,tlai->ti", length(areas), centres) / length(areas).sum(axis=(1, 2))[:, None]
    pyramids = dot(centres - middle[:, None, None], areas) / 3000
    return np.abs(np.stack([pyramids[:, mesh.segments == number].sum(axis=1) for number in range(1, 17)], axis=1))
