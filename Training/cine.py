"""Bright-blood slices of random chests, with their labels: mostly cine MR across the long axis, and some CT."""

import numpy as np
from scipy import ndimage
from scipy.spatial.transform import Rotation

from cardiacmotion.arrays import Array
from cardiacmotion.segmentation.network import CAVITY, CLASSES, SIDE, WALL
from Training import chest as c

PIXEL_RANGE_MM = (1.05, 3.0)
SUBSAMPLES = np.array(
    [[-0.375, -0.125, -0.375], [-0.125, 0.375, -0.125], [0.125, -0.375, 0.125], [0.375, 0.125, 0.375]]
)
"""Of a voxel: across the slice, and along its two axes."""
LONG_AXIS_SHARE, CT_SHARE, NO_HEART_SHARE = 0.1, 0.06, 0.05
_PIXELS = np.pad(np.moveaxis(np.indices((SIDE, SIDE)), 0, -1) - (SIDE - 1) / 2, ((0, 0), (0, 0), (1, 0)))


def random_slice(random: np.random.Generator) -> tuple[Array, Array]:
    """The image, and each class's share of each pixel (classes, rows, columns)."""
    chest, kind = c.Chest.random(random), random.random()
    pixel_mm = PIXEL_RANGE_MM[0] * np.divide(*PIXEL_RANGE_MM[::-1]) ** random.random() ** 1.8
    thickness_mm, long_axis = random.uniform(4, 11), kind < LONG_AXIS_SHARE
    turn = Rotation.from_euler("xy", random.normal(0, random.choice([4, 4, 4, 14]), 2), degrees=True)
    spin, level_mm = random.uniform(0, 360), random.uniform(-16, chest.length + 22)
    directions = Rotation.from_euler("z", spin, degrees=True).as_matrix()[[2, 0, 1]] @ turn.as_matrix()
    if long_axis:
        directions = Rotation.from_euler("x", random.uniform(0, 360), degrees=True).as_matrix() @ directions[[1, 0, 2]]
        level_mm, pixel_mm = 0.6 * chest.length, max(pixel_mm, 1.5)
    centre = np.array([0, 0, level_mm]) + random.normal(0, random.choice([5, 5, 20]) * pixel_mm, 2) @ directions[1:]
    if kind > 1 - NO_HEART_SHARE:
        centre, chest = centre + random.normal([-110, 0, 0], 30), chest._replace(clutter=random.random())
    steps = directions * [[thickness_mm], [pixel_mm], [pixel_mm]]
    tissues, labels, rings = c.tissues_at(chest, centre + _PIXELS @ steps + (SUBSAMPLES @ steps)[:, None, None])
    if not long_axis:
        labels = _whole_slice(labels, rings)
    shares = (labels == np.arange(CLASSES)[:, None, None, None]).mean(axis=1, dtype=np.float32)
    return acquired(tissues, pixel_mm, random), shares


def _whole_slice(labels: Array, rings: Array) -> Array:
    """As experts draw a stack, the valve takes a layer in or out whole, and where it tapers the middle counts."""
    below = ((labels == CAVITY) | (labels == WALL)).sum(axis=(1, 2)) > (rings > 0).sum(axis=(1, 2)) / 2
    middle = rings[[1, 1, 2, 2]]
    rest = np.where((labels == CAVITY) | (labels == WALL), 0, labels)
    return np.where(below[:, None, None] & (middle > 0), middle, rest)


def acquired(tissues: Array, pixel_mm: float, random: np.random.Generator) -> Array:
    """From the tissues (subsamples, rows, columns)."""
    between, shape = random.uniform, tissues.shape[1:]

    def waves(mm: float, stretch: float = 1) -> Array:
        return c.waves(random, shape, (stretch * mm / pixel_mm, mm / pixel_mm))

    ct = random.random() < CT_SHARE
    signals = _hounsfield(random) if ct else _steady_state(random)
    blood = np.isin(np.arange(c.TISSUES), (c.LEFT_BLOOD, c.RIGHT_BLOOD, c.VESSEL_BLOOD))
    mottle = between(0, 0.25, c.TISSUES) * np.where(blood, 0.5, 1)
    mottle[c.GUT] = between(0, 0.6)
    image = (
        signals[tissues] * (1 + mottle.astype("f4")[tissues] * (0.6 * waves(between(0.7, 2)) + 0.6 * waves(5)))
    ).mean(0)
    image += blood[tissues].mean(axis=0) * image * between(0, 0.22) * np.tanh(waves(between(6, 16)))  # inflow
    # Fat and water cancel where they share a voxel, which draws a black line between them.
    image = np.abs(ndimage.gaussian_filter(image, between(0.3, 1.1) / pixel_mm))
    image = ndimage.gaussian_filter(image, between(0.1, 1.0, 2) ** 2 * 1.7 / pixel_mm)
    image *= np.exp(between(0, 0.36) * waves(between(14, 40)))
    if random.random() < 0.15:  # an off-resonance band
        image *= 1 - between(0.3, 0.9) * np.exp(-np.square((waves(40) - 1) / 0.1))
    if random.random() < 0.3:  # ghosts of flow and of breathing
        image += between(0, 0.05) * waves(between(0.6, 2), 8) + between(0, 0.12) * np.roll(
            image, random.integers(SIDE), 0
        )
    noise = between(0.05, 0.24) ** 2 * 1.4 / pixel_mm * random.standard_normal((2, *shape), np.float32)
    image = np.hypot(image + noise[0], noise[1])
    image = np.minimum(image, between(0.95, 2.5)) ** np.exp(random.normal(0, 0.18))
    if random.random() < 0.15:  # the edge of the field of view
        edge = random.integers(1, 22)
        image[:edge] = image[edge] if random.random() < 0.6 else 0
    return image


def _steady_state(random: np.random.Generator) -> Array:
    """Each tissue's signal against the blood's, with fat's phase."""
    between, signals = random.uniform, np.zeros(c.TISSUES, np.complex64)
    muscle = between(0.12, 0.36) + 0.3 * random.random() ** 4
    fat = between(0.45, 1.6) * np.exp(1j * np.pi * min(between(0, 1.6), 1) * (random.random() < 0.8))
    given = {
        c.LUNG: between(0, 0.35) * muscle,
        c.LEFT_BLOOD: 1,
        c.RIGHT_BLOOD: between(0.55, 1.15),
        c.VESSEL_BLOOD: between(0.5, 1.2),
        c.MYOCARDIUM: muscle,
        c.TRABECULA: muscle + (1 - muscle) * between(0, 0.65) ** 2,
        c.SPONGE: muscle + (1 - muscle) * between(0.2, 0.65),
        c.THIN_WALL: muscle * between(0.7, 1.5),
        c.VALVE: between(0.3, 0.9),
        c.FAT: fat * between(0.7, 1),
        c.PERICARDIUM: between(0.05, 0.4),
        c.FLUID: between(0.8, 1.7),
        c.LIVER: muscle * between(0.6, 1.6),
        c.CHEST_MUSCLE: muscle * between(0.5, 1.2),
        c.BODY_FAT: fat * between(0.8, 1.3),
        c.BONE: between(0.05, 0.4),
        c.GUT_WALL: between(0.15, 0.5),
        c.GUT: between(0.05, 1.4),
        c.ORGAN: between(0.2, 0.8),
    }
    signals[list(given)] = list(given.values())
    return signals


def _hounsfield(random: np.random.Generator) -> Array:
    """From 0 at -200, where the finder cuts CT off, to 1 for the left heart's blood."""
    blood, units = random.uniform(250, 600), random.uniform(40, 110, c.TISSUES)
    units[[c.AIR, c.LUNG, c.FAT, c.BODY_FAT, c.FLUID, c.BONE]] = -200, -200, -100, -100, 10, 500
    units[[c.LEFT_BLOOD, c.VESSEL_BLOOD, c.RIGHT_BLOOD]] = blood, blood, random.uniform(50, blood)
    units[[c.TRABECULA, c.THIN_WALL, c.SPONGE]] = units[c.MYOCARDIUM] + np.array([0, 0, blood / 3])
    return ((units + 200) / (blood + 200)).astype(np.complex64)
