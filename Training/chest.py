"""A random chest, as the tissue at any point. It is drawn more widely than real chests vary, and does not move.

The cavity's tip is the origin, z runs to the base, x is anterior and y is towards the septum. Lengths are in mm.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from cardiacmotion.arrays import Array
from cardiacmotion.imaging.kernels import compiled
from cardiacmotion.segmentation.network import AORTA, ATRIUM, CAVITY, RIGHT_VENTRICLE, WALL

TISSUES = 20
(
    AIR, LUNG, LEFT_BLOOD, RIGHT_BLOOD, VESSEL_BLOOD, MYOCARDIUM, TRABECULA, SPONGE, THIN_WALL, VALVE, FAT,
    PERICARDIUM, FLUID, LIVER, CHEST_MUSCLE, BODY_FAT, BONE, GUT_WALL, GUT, ORGAN,
) = range(TISSUES)  # fmt: skip
_smooth = ndimage.gaussian_filter(np.random.default_rng(0).standard_normal((64, 64, 64)), 1.5, mode="wrap")
NOISE = (_smooth / _smooth.std()).astype(np.float32)


class Chest(NamedTuple):
    place: float
    """In `NOISE`, which gives every irregularity."""
    length: float
    radius: float
    widest: float
    """The level, from 0 at the tip to 1 at the base."""
    bluntness: float
    narrowing: float
    oval: float
    flat_septum: float
    bend_x: float
    bend_y: float
    warp: float
    thickness: float
    unevenness: float
    septal_gain: float
    apical_gain: float
    scar: float
    tilt_x: float
    tilt_y: float
    trabeculae: float
    sponge: float
    """The depth of a lining whose trabeculae are too fine to see one by one."""
    grain: float
    packing: float
    papillary: float
    papillary_place: float
    right_width: float
    right_depth: float
    right_length: float
    right_shift: float
    right_skew: float
    right_wall: float
    aorta: float
    outflow: float
    atrium: float
    atrial_wall: float
    leaflet_drop: float
    leaflet_gap: float
    fat: float
    effusion: float
    pericardium: float
    diaphragm: float
    diaphragm_tilt: float
    chest_gap: float
    chest_wall: float
    stomach: float
    stomach_wall: float
    clutter: float
    """The share of the lung that is filled with other organs."""

    @classmethod
    def random(cls, random: np.random.Generator) -> "Chest":
        between, normal = random.uniform, random.normal
        squeezed = random.random() < 0.25
        radius = between(9, 25) if squeezed else between(18, 38)
        thickness = between(9, 20) if squeezed else np.clip(7.3 * np.exp(normal(0, 0.35)), 3.5, 20)
        length = between(35, 60) + between(1.1, 1.6) * radius + 8 * squeezed
        outer, overloaded = radius + thickness, random.random() < 0.2
        values = {
            "place": between(0, 4096),
            "length": length,
            "radius": radius,
            "widest": between(0.5, 0.8),
            "bluntness": between(1.6, 2.8),
            "narrowing": between(0, 0.3),
            "oval": normal(0, 0.06),
            "flat_septum": between(0, 0.8) if overloaded else 0.3 * random.random() ** 3,
            "bend_x": normal(0, 5),
            "bend_y": normal(0, 7),
            "warp": between(0.3, 1.7),
            "thickness": thickness,
            "unevenness": between(0.03, 0.2),
            "septal_gain": between(-0.1, 0.3) + 0.7 * random.random() ** 6,
            "apical_gain": between(0.4, 1.1),
            "scar": between(0.3, 0.65) * (random.random() < 0.2),
            "tilt_x": normal(0, 0.1),
            "tilt_y": normal(-0.03, 0.1),
            "trabeculae": between(0.08, 0.4) * radius * (random.random() < 0.92),
            "sponge": between(0.5, 3) * (random.random() < 0.65),
            "grain": between(0.6, 1.4),
            "packing": between(-0.5, 0.7) + 0.5 * squeezed,
            "papillary": between(2, 6.5),
            "papillary_place": between(0.5, 0.9),
            "right_width": outer * (between(1.1, 2) if overloaded else between(0.85, 1.45)),
            "right_depth": between(35, 70) if overloaded else between(8, 42),
            "right_length": length * (between(0.9, 1.2) if overloaded else between(0.7, 1.05)),
            "right_shift": outer * normal(-0.05, 0.2),
            "right_skew": between(-0.2, 0.5),
            "right_wall": between(1.0, 3.0) + 3 * squeezed * random.random(),
            "aorta": between(10, 17),
            "outflow": between(0, 16),
            "atrium": between(17, 32),
            "atrial_wall": between(0.8, 2.6),
            "leaflet_drop": between(1, 10) + 16 * random.random() ** 3,
            "leaflet_gap": between(0, 0.75) * (random.random() < 0.45),
            "fat": between(-1, 3) + 10 * random.random() ** 3,
            "effusion": between(2, 14) * (random.random() < 0.08),
            "pericardium": between(0, 2),
            "diaphragm": outer + between(-8, 8) + 30 * random.random() ** 5,
            "diaphragm_tilt": normal(0.1, 0.3),
            "chest_gap": between(-10, 16),
            "chest_wall": between(18, 60),
            "stomach": between(12, 36),
            "stomach_wall": between(1.5, 9),
            "clutter": random.random() ** 8,
        }
        return cls(**{name: float(value) for name, value in values.items()})


@compiled
def noise(table: Array, place: float, x: float, y: float, z: float, cell: float) -> float:
    """Smooth, with unit variance, and waves about nine cells long."""
    x, y, z = x / cell + place + 6400, y / cell + place / 64 + 6400, z / cell + 0.37 * place + 6400
    i, j, k = int(x), int(y), int(z)
    a, b, c, total = x - i, y - j, z - k, 0.0
    for m in range(2):
        for n in range(2):
            row = table[(i + m) & 63, (j + n) & 63]
            total += (a if m else 1 - a) * (b if n else 1 - b) * ((1 - c) * row[k & 63] + c * row[(k + 1) & 63])
    return total


@compiled
def _ellipsoid(x: float, y: float, z: float, a: float, b: float, c: float) -> float:
    """The signed distance, to first order: (q - 1) / |grad q|, where q = |(x/a, y/b, z/c)|."""
    q = math.sqrt((x / a) ** 2 + (y / b) ** 2 + (z / c) ** 2) + 1e-6
    return (q - 1) * q / (math.sqrt((x / a**2) ** 2 + (y / b**2) ** 2 + (z / c**2) ** 2) + 1e-9)


@compiled
def _tube(x: float, y: float, z: float, lean_x: float, lean_y: float) -> float:
    """The distance from a ray that leaves the origin along (lean_x, lean_y, 1)."""
    way = max((x * lean_x + y * lean_y + z) / (lean_x**2 + lean_y**2 + 1), 0.0)
    return math.sqrt((x - way * lean_x) ** 2 + (y - way * lean_y) ** 2 + (z - way) ** 2)


@compiled
def _blend(a: float, b: float, reach: float) -> float:
    """The lesser of two distances, with the groove between their shapes filled."""
    return min(a, b) - max(reach - abs(a - b), 0.0) ** 2 / (4 * reach)


@compiled
def _left_ventricle(h: Chest, table: Array, x: float, y: float, z: float) -> tuple[float, float, float]:
    """The distance outside the endocardium, the wall's thickness there, and the cavity's radius at that level."""
    level, across = z / h.length, math.hypot(x, y * (1 + h.flat_septum * (y > 0))) + 1e-6
    radius = h.radius * (1 - h.narrowing * min(max(level - h.widest, 0.0) / (1 - h.widest), 1.1) ** 2)
    down = max(1 - level / h.widest, 1e-6)
    power = down**h.bluntness
    q = math.sqrt((across / radius) ** 2 + power)
    distance = (q - 1) * q / math.hypot(across / radius**2, h.bluntness / 2 * power / (down * h.widest * h.length))
    rim = h.radius / max(across, 0.5 * h.radius)
    wave = noise(table, h.place + 11, rim * x, rim * y, z, 9.0)
    thickness = h.thickness * (1 + h.unevenness * wave) * (1 + h.septal_gain * max(y / across, 0.0) ** 2)
    thickness *= (1 + (h.apical_gain - 1) * min(max(1 - level / 0.35, 0.0), 1.0)) * min(
        3.2 - 2.5 * min(level, 1.0), 1.0
    )
    return distance, max(thickness * (1 - h.scar * min(max(2 * wave - 0.5, 0.0), 1.0)), 2.2), radius


@compiled
def _in_cavity(h: Chest, table: Array, x: float, y: float, z: float, depth: float, radius: float) -> int:
    level, across = z / h.length, math.hypot(x, y) + 1e-6
    reach = h.trabeculae * min(max(2.2 - 2.4 * level, 0.0), 1.3) * (1 - max(y / across, 0.0) * min(2 * level, 1.0))
    rough = noise(table, h.place + 23, x, y, 0.22 * z, h.grain)
    if depth < reach and rough + h.packing > 1.6 * depth / reach - 0.2:
        return TRABECULA
    if depth < h.sponge * (1.3 - level + 0.3 * rough):
        return SPONGE
    size = h.papillary * min((0.78 - level) / 0.2, (level - 0.15) / 0.15, 1.0)
    foot = radius * min(h.papillary_place + 0.7 * (0.5 - level), 0.92) * math.sqrt(max(min(level / h.widest, 1.0), 0.0))
    if size > 0 and min(math.hypot(x - 0.55 * foot, y + 0.83 * foot), math.hypot(x + 0.9 * foot, y + 0.4 * foot)) < (
        size * (1 + 0.3 * rough)
    ):
        return TRABECULA
    return LEFT_BLOOD


@compiled
def _on_leaflet(h: Chest, way: float, above: float, radius: float) -> bool:
    """`way` runs from the valve's middle to its ring."""
    slope = h.leaflet_drop / (1 - h.leaflet_gap)
    return way > h.leaflet_gap and abs(above + slope * (1 - way)) < 0.8 * math.hypot(1, slope / radius)


@compiled
def _around_heart(h: Chest, table: Array, x: float, y: float, z: float) -> int:
    outer, slow = h.radius + h.thickness, noise(table, h.place + 31, x, y, z, 16.0)
    forward = 0.42 * x + 0.66 * y - 0.62 * z
    reach = max(0.62 * h.thickness + 5, 0.66 * (outer + h.right_depth) - 0.27 * h.length)
    into_wall = forward - reach - h.chest_gap + (x * x + y * y + z * z - forward**2) / 420 + 2 * slow
    if into_wall > 0:
        layer = noise(table, h.place + 37, 0.3 * x, 0.3 * y, into_wall, 2.0)
        if into_wall > h.chest_wall:
            return AIR
        if into_wall > 0.55 * h.chest_wall or layer > 0.6:
            return BODY_FAT
        return BONE if 3 < into_wall < 13 and noise(table, h.place + 41, x, y, z, 4.0) > 0.6 else CHEST_MUSCLE
    aorta = math.hypot(x + 0.5 * outer + 0.1 * y, 0.7 * (z - h.length - 25) - 0.7 * (y + outer) + 14) - 0.8 * h.aorta
    if aorta < 1.8:
        return VESSEL_BLOOD if aorta < 0 else THIN_WALL
    below = -x - h.diaphragm * min(0.6 + max(z, 0.0) / 80, 1.0) + h.diaphragm_tilt * y - y * y / 500 + 3 * slow
    if below < 0 and noise(table, h.place + 43, x, y, z, 12.0) > 4 * h.clutter - 2.2:
        return VESSEL_BLOOD if noise(table, h.place + 47, x, y, 0.4 * z, 1.4) > 2.4 else LUNG
    if 0 < below < 2.5:
        return CHEST_MUSCLE
    wave = noise(table, h.place + 53, x, y, z, 6.0)
    gut = _ellipsoid(
        x + h.diaphragm * min(0.5 + max(z, 0.0) / 60, 1.0) + h.stomach + 8,
        y + 25,
        z - 0.3 * h.length,
        h.stomach,
        h.stomach + 6,
        65,
    )
    gut += 2.5 * wave
    if gut < 0:
        folds = noise(table, h.place + 67, x, y, 0.3 * z, 1.6 * h.grain)
        return GUT_WALL if gut > -h.stomach_wall * (1 + 0.3 * folds) else GUT if wave + slow + folds > -1.3 else AIR
    if gut > 4 and y + 25 * slow > -5:
        return VESSEL_BLOOD if noise(table, h.place + 59, x, y, z, 2.5) > 2.1 else LIVER
    return GUT if wave > 1.1 else GUT_WALL if wave > 0.65 else BODY_FAT if wave > -0.5 else ORGAN


@compiled
def _tissue(h: Chest, table: Array, x: float, y: float, z: float) -> tuple[int, int, int]:
    """The tissue, its label, and the label that it would have if the ventricle ran on past its valve."""
    bow = (z / h.length - 0.5) ** 2 * 2 if z < 1.2 * h.length else 0.98
    x, y = (
        x * (1 + h.oval) + h.bend_x * bow + h.warp * noise(table, h.place, x, y, z, 10.0),
        y * (1 - h.oval) + h.bend_y * bow + h.warp * noise(table, h.place + 5, x, y, z, 10.0),
    )
    distance, thickness, radius = _left_ventricle(h, table, x, y, z)
    above, outer = z - h.length - h.tilt_x * x - h.tilt_y * y, h.radius + h.thickness
    if distance > 100:
        return _around_heart(h, table, x, y, z), 0, 0
    aorta = _tube(x - 0.3 * radius, y - 0.42 * radius, above + h.outflow - h.aorta / 2, 0.25, 0.55) - h.aorta
    aorta = max(aorta, -above - h.outflow - 6)
    ring = CAVITY if distance < 0 or (aorta < 0 and distance < 4) else WALL if distance < thickness else 0
    if above < 0 and ring == CAVITY:
        if aorta > -3 and _on_leaflet(h, 1 + distance / radius, above, radius):
            return VALVE, CAVITY, ring
        return _in_cavity(h, table, x, y, z, -distance, radius) if distance < 0 else LEFT_BLOOD, CAVITY, ring
    if aorta < 0 and above > -5:
        return VALVE if abs(above - 6) < 0.6 else LEFT_BLOOD, AORTA, ring
    if above < 0 and ring == WALL:
        return MYOCARDIUM, WALL, ring
    wave = noise(table, h.place + 17, x, y, z, 8.0)
    atrium = _ellipsoid(x + 4, y + 3, above - 0.7 * h.atrium, h.atrium, 0.9 * h.atrium, 1.1 * h.atrium) + 2 * wave
    atrium = max(_blend(atrium, distance + 0.6 * above, 6.0), -above)
    if min(aorta, atrium) < h.atrial_wall and above > -5:
        inside = atrium < 0 and aorta > h.atrial_wall
        return LEFT_BLOOD if inside else THIN_WALL, ATRIUM if inside else 0, ring
    side, top = x - h.right_shift, z - 0.92 * h.length
    depth = (0.75 * outer + h.right_depth) * (1 - h.right_skew * min(max(side / h.right_width, -1.0), 1.0) / 2)
    right = _ellipsoid(side, y - 0.35 * outer if y > 0.35 * outer else 3 * (y - 0.35 * outer), top,
                       h.right_width, depth, h.right_length if top < 0 else 60.0)  # fmt: skip
    outflow = _tube(x - 0.85 * outer, y - 0.9 * outer, z - 0.8 * h.length, 0.5, -0.5) - 0.85 * h.aorta
    right = _blend(right, outflow, 12.0) + 1.5 * wave
    groove = max(5 - abs(above - 3), 0.0) * (outflow > 6)
    septum = max(above, 0.0) * 0.3 + distance - thickness if above < 12 else 9.0
    if right + groove < h.right_wall and septum > 0 and (above < 0 or min(aorta, atrium) > 2.5):
        label = RIGHT_VENTRICLE if above < 3 or outflow < 0 else 0
        if right + groove > 0 or (above > 8 and abs(outflow - 3) < 2):
            return THIN_WALL, 0, ring
        if abs(above - 2) < 0.7 and outflow > 3:
            return VALVE, label, ring
        rough = noise(table, h.place + 29, x, y, 0.35 * z, 1.2 * h.grain) + 0.5 * h.packing
        return TRABECULA if rough > 0.2 + 1.3 * z / h.length - right / 9 else RIGHT_BLOOD, label, ring
    heart = _blend(max(distance - thickness, above), min(right - h.right_wall, min(aorta, atrium) - 2), 14.0)
    fat = h.fat * (1 + 0.6 * wave) + max(1 - abs(above) / 12, 0.0) * 4
    if heart < max(fat, 0.0):
        return VESSEL_BLOOD if noise(table, h.place + 61, x, y, 0.2 * z, 1.2) > 2.2 else FAT, 0, ring
    fluid = max(fat, 0.0) + h.effusion * max(1 + 0.7 * wave, 0.0)
    if heart < fluid + h.pericardium:
        return FLUID if heart < fluid else PERICARDIUM, 0, ring
    if heart < fluid + h.pericardium + 0.6 * fat - 2 * wave - 1:
        return BODY_FAT, 0, ring
    return _around_heart(h, table, x, y, z), 0, ring


@compiled
def _look_up(h: Chest, table: Array, points: Array) -> Array:
    found = np.empty((3, len(points)), np.uint8)
    for n in range(len(points)):
        found[0, n], found[1, n], found[2, n] = _tissue(h, table, points[n, 0], points[n, 1], points[n, 2])
    return found


def tissues_at(chest: Chest, points: Array) -> Array:
    """(3, ...): what `_tissue` gives, for points (..., 3)."""
    return _look_up(chest, NOISE, points.reshape(-1, 3)).reshape(3, *points.shape[:-1])


def waves(random: np.random.Generator, shape: tuple[int, int], cells: tuple[float, float]) -> Array:
    """A random piece of `NOISE` as an image, with so many pixels to a cell along each axis."""
    return _waves(NOISE, random.uniform(0, 4096), *shape, *map(float, cells))


@compiled
def _waves(table: Array, place: float, rows: int, columns: int, down: float, along: float) -> Array:
    image = np.empty((rows, columns), np.float32)
    for j in range(rows):
        for i in range(columns):
            image[j, i] = noise(table, place, j / down, i / along, 0.0, 1.0)
    return image
