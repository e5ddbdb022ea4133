"""Apical echo planes of random chests, with their labels. The probe is at the top, and the sector fills the height."""

import numpy as np
from scipy import ndimage
from scipy.spatial.transform import Rotation

from cardiacmotion.arrays import Array
from cardiacmotion.segmentation.network import ATRIUM, CLASSES, SIDE, WALL
from Training import chest as c

RANGES, BEAMS = 128, 72
NO_HEART_SHARE, CONTRAST_SHARE = 0.05, 0.07


def random_plane(random: np.random.Generator) -> tuple[Array, Array]:
    """The image, and each class's share of each pixel (classes, rows, columns)."""
    between, chest = random.uniform, c.Chest.random(random)
    # Echo's wall is drawn behind the trabeculae, and a foreshortened ventricle is blunt.
    chest = chest._replace(
        thickness=min(chest.thickness, 14) * 0.55 + between(4.5, 7.5),
        apical_gain=between(0.7, 1.15),
        bluntness=between(1.8, 3.2),
        radius=chest.radius * between(0.78, 1),
        unevenness=chest.unevenness / 2,
        scar=chest.scar / 2,
        right_depth=min(chest.right_depth, 45) * between(0.7, 1.1),
        flat_septum=min(chest.flat_septum, 0.3),
    )
    near_mm, half_rad = between(13, 27) + 16 * random.random() ** 3, np.radians(between(30, 47))
    depth_mm = near_mm + chest.length + between(0, 1) ** 1.3 * 75 + 4
    four_chambers = random.random() < 0.55
    degrees = random.normal(100, 14) if four_chambers else between(0, 180)
    if random.random() < (0.85 if four_chambers else 0.3):  # the plane passes behind the aorta
        chest = chest._replace(aorta=0.5, outflow=0.0)
    lean = Rotation.from_euler("xy", random.normal([0, 0], [9, 3.5]), degrees=True)
    directions = (Rotation.from_euler("z", degrees - 90, degrees=True) * lean).as_matrix().T[[2, 1]]
    probe = np.array([0, 0, 0.1 * chest.length]) - (near_mm + 0.1 * chest.length) * directions[0]
    probe += random.normal(0, 5) * directions[1] + random.normal(0, 2, 3)
    if random.random() < NO_HEART_SHARE:
        probe, chest = probe + random.normal([-130, 0, 0], 25), chest._replace(clutter=random.random())
    ranges, angles = (np.arange(RANGES)[:, None] + 0.5) * depth_mm / RANGES, np.linspace(-half_rad, half_rad, BEAMS)
    beams = np.stack([ranges * np.cos(angles), ranges * np.sin(angles)], axis=-1)
    polar = _echoes(c.tissues_at(chest, probe + beams @ directions), ranges, near_mm, random)

    top_mm = between(0, 8) * (random.random() < 0.4)
    pixel_mm = (depth_mm * between(0.9, 1.04) - top_mm) / SIDE
    down, along = np.indices((SIDE, SIDE)) * pixel_mm
    down, along = down + top_mm + 0.1, along - pixel_mm * (SIDE / 2 + random.normal(0, 2))
    index = [
        np.hypot(down, along) * RANGES / depth_mm - 0.5,
        (np.arctan2(along, down) / half_rad + 1) * (BEAMS - 1) / 2,
    ]
    image = ndimage.map_coordinates(polar, index, order=1)
    if random.random() < 0.25:  # a volume's box cuts the sector's sides
        image *= np.abs(along) < between(46, 70)
    labels = c.tissues_at(chest, probe + np.stack([down, along], axis=-1) @ directions)[1]
    return image, (labels == np.arange(CLASSES)[:, None, None]).astype(np.float32)


def _echoes(anatomy: Array, ranges_mm: Array, near_mm: float, random: np.random.Generator) -> Array:
    """(ranges, beams) of grey levels from 0 to 1."""
    between, (tissues, labels, _) = random.uniform, anatomy

    def waves(down: float, across: float) -> Array:
        return c.waves(random, (RANGES, BEAMS), (down, across))

    decibels = between(-12, 3) + between(-5, 5, c.TISSUES)
    blood = between(4, 12) if random.random() < CONTRAST_SHARE else between(-32, -12)
    decibels[[c.LEFT_BLOOD, c.RIGHT_BLOOD, c.FLUID]] = blood, blood + between(-2, 3), -25
    decibels[[c.MYOCARDIUM, c.TRABECULA, c.THIN_WALL, c.VALVE]] = 0, between(-10, 1), between(-3, 8), between(-4, 10)
    decibels[c.SPONGE] = (blood + decibels[c.TRABECULA]) / 2
    decibels[[c.PERICARDIUM, c.FAT]] = between(-2, 14), between(-6, 8)
    if random.random() < 0.6:  # nothing is seen through the lung, and its reverberations are shapeless
        decibels[[c.AIR, c.LUNG, c.VESSEL_BLOOD, *range(c.LIVER, c.TISSUES)]] = between(-16, 3)
    level = decibels[tissues].astype(np.float32)
    solid = ~np.isin(tissues, (c.LEFT_BLOOD, c.RIGHT_BLOOD))
    level += solid * (between(0, 4) * waves(9, 5) + between(0, 3) * waves(1.5, 1.2))
    level -= (tissues == c.VALVE) * between(0, 14) * np.maximum(waves(3, 2), 0)
    atrial = ndimage.maximum_filter(labels == ATRIUM, 7)
    level += between(0, 10) * (solid & atrial & ndimage.maximum_filter(labels == WALL, 7))  # the annulus
    # Chords and clutter lie in the cavity, where they are neither a valve nor a wall.
    specks = waves(between(0.7, 2.2), between(0.5, 1.5)) + 0.6 * waves(8, 6) > between(2.1, 4)
    level[specks & ~solid] = between(-6, 6)
    # The free wall lies along the beam, where its fibres send little back.
    sideways = np.linspace(-1, 1, BEAMS)
    level -= (labels == WALL) * between(0, 11) * np.clip(0.5 + 1.5 * sideways * random.choice([-1, -1, -1, 1]), 0, 1)
    amplitude = 10 ** (level / 20)
    amplitude += between(0, 1) * np.abs(np.gradient(amplitude, axis=0))
    amplitude *= 10 ** (-between(0, 9) * np.maximum(waves(60, 5), 0) / 20)  # ribs and lung
    amplitude *= 1 - between(0, 0.9) * np.exp(-ranges_mm / (near_mm + between(0, 40)))
    power = ndimage.gaussian_filter(amplitude**2, (between(0.3, 0.9), between(0.5, 1.8)))
    haze = -3 - 27 * random.random() ** 1.5 + between(0, 4) * waves(between(3, 14), between(4, 12))
    near = between(-8, 12) - ranges_mm * between(0.25, 1.1) + between(0, 3) * waves(0.8, 6)
    power += 10 ** (haze / 10) + 10 ** (near / 10) + between(0, 0.15) * ndimage.gaussian_filter1d(power, 9, axis=1)
    grain = ndimage.gaussian_filter(random.standard_normal((2, RANGES, BEAMS), "f4"), (0, *between(0.3, [0.8, 1.3])))
    speckle = np.log10(np.square(grain).sum(axis=0) / (2 * grain.var()) + 0.02)
    shown = 10 * (np.log10(power) + between(0.1, 1) ** 1.5 * speckle) + between(0, 3.5) * waves(25, 80)
    shown += between(0, 9) * (np.linspace(0, 1, RANGES)[:, None] ** 4) * (random.random() < 0.5)  # gain at depth
    shown -= between(0, 8) * sideways**2
    black = np.percentile(shown, between(0, 1) ** 3 * 25) - between(0, 1) ** 2 * 22
    grey = (shown - black) / (np.percentile(shown, between(95, 100)) - black)
    return np.clip(grey, 0.004, 1) ** between(0.8, 1.8)
