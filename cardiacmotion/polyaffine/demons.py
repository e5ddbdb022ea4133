"""PolyLogDemons: log-domain demons, projected onto the polyaffine model at every step (McLeod et al., II-A)."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy import linalg

from cardiacmotion.anatomy.wall import Wall
from cardiacmotion.arrays import Array, dot
from cardiacmotion.images.interpolation import sample_slopes
from cardiacmotion.images.scales import Scale, ScaleSpace
from cardiacmotion.motion.cycle import Cycle
from cardiacmotion.motion.sliding import Sliding
from cardiacmotion.parallel import threaded_map
from cardiacmotion.polyaffine.penalties import incompressibility, neighbour_similarity, shear, weighted_normal
from cardiacmotion.polyaffine.regions import Regions
from cardiacmotion.polyaffine.transform import Flow, Polyaffine

FEW_FRAMES = 6


@dataclass(frozen=True)
class Demons:
    """Lengths are for an adult's ventricle, and scale with the heart. Weights are against the images' term."""

    blurs_mm: tuple[float, ...] = (4.4, 2.2, 1.1)
    lines: tuple[int, ...] = (200, 300, 450)
    """Of samples across the wall, at each blur."""
    background_mm: float = 9.0
    inner_mm: float = 3.8
    outer_mm: float = 5.8
    """How far the samples reach beyond the wall."""
    step_mm: float = 10.0
    """The demons' limit on one update."""
    incompressibility: float = 0.0037
    """The paper's alpha."""
    neighbours: float = 0.022
    """The paper's beta."""
    matrix_share: float = 0.2
    shear: float = 0.003
    gradient_prior: float = 1.5
    """The squared gradient, over its mean, at which a sample is half trusted."""
    epicardium: float = 0.1
    damping: float = 0.005
    rounds: int = 3
    """At each blur, for a frame that starts from its neighbour."""
    pair_rounds: int = 14
    """The same for a lone pair, which has the whole way to go."""


def fit_polyaffine(wall: Wall, regions: Regions, images: ScaleSpace, cycle: Cycle, demons: Demons) -> Polyaffine:
    """Each frame is registered to the outlined one, coarse to fine, starting from its neighbour's velocity."""
    flow = Flow(regions)
    inside = wall.points_lps(*wall.chart.scatter(300), np.array([-0.1, 0.4, 0.9])).reshape(-1, 3)
    penalty = (
        demons.incompressibility * incompressibility(regions, inside)
        + demons.neighbours * neighbour_similarity(regions, inside, demons.matrix_share)
        + demons.shear * shear(regions)
    )
    levels = [
        _Level(
            wall,
            regions,
            images.at(blur * wall.size, demons.background_mm * blur**0.5 * wall.size),
            cycle.reference,
            lines,
            blur,
            penalty,
            demons,
        )
        for blur, lines in zip(demons.blurs_mm, demons.lines, strict=True)
    ]
    rounds = max(demons.rounds, round(2 * demons.pair_rounds / cycle.frames))
    coefficients = np.zeros((cycle.frames, flow.design.shape[1], 3))

    def register(start: Array, frame: int) -> Array:
        for level in levels:
            for _ in range(rounds):
                start = level.step(start, flow, frame)
        return start

    def follow(frames: list[int]) -> None:
        current = coefficients[cycle.reference]
        for frame in frames:
            starts = [current]
            if cycle.frames < FEW_FRAMES:  # the neighbour is far, and the wall could settle on the wrong edge
                starts.append(levels[0].best_guess(regions, frame))
            found = [register(start, frame) for start in starts]
            current = min(found, key=lambda fit: levels[1].cost(fit, flow, frame)) if len(found) > 1 else found[0]
            coefficients[frame] = current

    threaded_map(follow, cycle.outwards())
    return Polyaffine.from_coefficients(regions, coefficients, cycle.reference)


class _Level:
    """One scale's samples in and beside the wall, with Eq. 5's matrix factorised once for all frames."""

    def __init__(
        self,
        wall: Wall,
        regions: Regions,
        scale: Scale,
        reference: int,
        lines: int,
        blur: float,
        penalty: Array,
        demons: Demons,
    ) -> None:
        feet, normals = wall.chart.scatter(lines)
        drawn = wall.near_outline(wall.points_lps(feet, normals, np.array(0.5)))
        feet, normals = feet[drawn], normals[drawn]
        inner, thickness = wall.heights(feet)
        inward, outward = ((margin + blur / 2) * wall.size for margin in (demons.inner_mm, demons.outer_mm))
        way = (np.arange(8)[:, None] + np.random.default_rng(0).random(len(feet))) / 8
        heights = way * (thickness + inward + outward) - inward
        points = wall.axes.to_lps(feet + (inner + heights)[..., None] * normals)
        seen = scale.visibility(points) > 0.5
        self._points, self._scale, self._step_mm = points[seen], scale, demons.step_mm * wall.size
        outwards = np.broadcast_to(normals @ wall.axes.directions_lps, points.shape)[seen]
        self._sliding = Sliding(scale.grid, outwards, (heights - thickness)[seen])
        self._values, self._slopes = self._read(reference, self._points)
        self._design = regions.design(self._points)

        # The gradient prior, as a structure tensor: an edge is trusted across itself, and not along.
        steepness = dot(self._slopes, self._slopes)
        self._floor = demons.gradient_prior * float(steepness.mean()) + 1e-12
        confidence = steepness / (steepness + self._floor)
        trusted = self._slopes / np.sqrt(steepness + self._floor)[:, None]
        # The epicardial prior: where it shows no edge, the epicardium stays put. It may still slide.
        border = np.exp(-np.square((heights - thickness) / (2 * wall.size)))[seen]
        held = weighted_normal(self._design, outwards * np.sqrt(border * (1 - confidence))[:, None])
        count = max(len(self._points), 1)
        self._penalty = penalty + demons.epicardium * held / count
        damping = demons.damping * np.kron(self._design.T @ self._design, np.eye(3))
        normal = (weighted_normal(self._design, trusted) + damping) / count + self._penalty
        self._inverse = linalg.inv(normal + 1e-7 * np.eye(len(normal)))

    def step(self, coefficients: Array, flow: Flow, frame: int) -> Array:
        """Add the demons' update to the velocity, and project the sum back onto the model (Eq. 5)."""
        values, slopes = self._read(frame, flow.move(coefficients, self._points))
        difference, slopes = self._values - values, (self._slopes + slopes) / 2
        update = (
            slopes * (difference / (dot(slopes, slopes) + self._floor + np.square(difference / self._step_mm)))[:, None]
        )
        pull = (self._design.T @ update).ravel() / max(len(update), 1) - self._penalty @ coefficients.ravel()
        return coefficients + (self._inverse @ pull).reshape(coefficients.shape)

    def cost(self, coefficients: Array, flow: Flow, frame: int) -> float:
        """What the steps lower, roughly."""
        difference = self._values - self._scale.sample(frame, flow.move(coefficients, self._points))
        flat = coefficients.ravel()
        return float(
            np.mean(np.square(difference) / (dot(self._slopes, self._slopes) + self._floor))
            + flat @ self._penalty @ flat
        )

    def best_guess(self, regions: Regions, frame: int) -> Array:
        """The best of some whole-heart shrinkings and sideways shifts, as coefficients."""
        axes, size = regions.axes, regions.size_mm
        guesses = [
            (shrink * np.array([1, 1, 0.6]), size * np.array([x, y, 0]))
            for shrink, x, y in product((-0.36, -0.24, -0.12, 0.0, 0.15, 0.3), *[np.linspace(-0.3, 0.3, 5)] * 2)
        ]
        points = axes.to_heart(self._points)
        moved = axes.to_lps(np.array([points * np.exp(rates) + shift for rates, shift in guesses]))
        rates, shift = guesses[int(np.square(self._scale.sample(frame, moved) - self._values).sum(axis=1).argmin())]
        matrix = axes.directions_lps.T * rates @ axes.directions_lps
        velocities = (axes.to_heart(regions.centres_lps) * rates + shift) @ axes.directions_lps
        return np.concatenate([np.vstack([size * matrix, velocity]) for velocity in velocities])

    def _read(self, frame: int, points_lps: Array) -> tuple[Array, Array]:
        grid = self._scale.grid
        found = sample_slopes(self._scale.frames[frame], grid.to_index(points_lps))
        self._sliding.free(found[:, 1:])
        return found[:, 0], found[:, 1:] @ grid.lps_to_index.T.astype(np.float32)
