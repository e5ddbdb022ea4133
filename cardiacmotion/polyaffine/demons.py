"""PolyLogDemons: log-domain demons, projected onto the polyaffine model at every step (McLeod et al., II-A)."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy import linalg

from cardiacmotion.anatomy.wall import Wall
from cardiacmotion.arrays import Array, dot
from cardiacmotion.imaging.cycle import Cycle
from cardiacmotion.imaging.interpolation import sample_gradients
from cardiacmotion.imaging.scales import ScaleSpace
from cardiacmotion.parallel import threaded_map
from cardiacmotion.polyaffine.penalties import incompressibility, neighbour_similarity, shear, weighted_normal
from cardiacmotion.polyaffine.regions import Regions
from cardiacmotion.polyaffine.transform import STEPS, Polyaffine, VelocityField
from cardiacmotion.registration.sampling import WallLines
from cardiacmotion.registration.sliding import Sliding

FEW_FRAMES = 6
SAMPLES_ON_LINE = 8
EPICARDIAL_BAND_MM = 2.0
"""Either side of the epicardium, within which its prior acts."""


@dataclass(frozen=True, kw_only=True)
class DemonsParameters:
    """Lengths are for an adult's ventricle, and scale with the heart. Weights are against the images' term."""

    blurs_mm: tuple[float, ...] = (4.4, 2.2, 1.1)
    lines: tuple[int, ...] = (200, 300, 450)
    """Of samples across the wall, at each blur."""
    background_mm: float = 9.0
    inner_margin_mm: float = 3.8
    outer_margin_mm: float = 5.8
    """How far the samples reach beyond the wall."""
    step_mm: float = 10.0
    """The demons' limit on one update."""
    incompressibility: float = 0.0037
    """The paper's alpha."""
    neighbours: float = 0.022
    """The paper's beta."""
    matrix_share: float = 0.2
    """Of the neighbours' term, for their strains against their velocities."""
    shear: float = 0.003
    gradient_prior: float = 1.5
    """The squared gradient, over its mean, at which a sample is half trusted."""
    epicardium: float = 0.1
    """The weight of the epicardial prior."""
    damping: float = 0.005
    """Of each update, in directions that the image does not show."""
    iterations: int = 3
    """At each blur, for a frame that starts from its neighbour."""
    pair_iterations: int = 14
    """The same for a lone pair, which has the whole way to go."""
    exponential_steps: int = STEPS


ROUGH = DemonsParameters(blurs_mm=(4.4, 2.2), iterations=2, exponential_steps=2)
"""Enough to start the fit of a whole exam, whose hinges then place the base."""


def fit_polyaffine(
    wall: Wall, regions: Regions, images: ScaleSpace, cycle: Cycle, demons: DemonsParameters
) -> Polyaffine:
    """Each frame is registered to the outlined one, coarse to fine, starting from its neighbour's velocity."""
    field = VelocityField(regions)
    inside = wall.points_lps(*wall.ellipsoid.scatter(300), np.array([-0.1, 0.4, 0.9])).reshape(-1, 3)
    penalty = (
        demons.incompressibility * incompressibility(regions, inside)
        + demons.neighbours * neighbour_similarity(regions, inside, demons.matrix_share)
        + demons.shear * shear(regions)
    )
    levels = threaded_map(
        lambda n: _Level(wall, regions, images, reference=cycle.reference, level=n, penalty=penalty, demons=demons),
        range(len(demons.blurs_mm)),
    )
    iterations = max(demons.iterations, round(2 * demons.pair_iterations / cycle.frames))
    coefficients = np.zeros((cycle.frames, field.design.shape[1], 3))

    def register(start: Array, frame: int) -> Array:
        for level in levels:
            for _ in range(iterations):
                start = level.step(start, field, frame)
        return start

    def follow(frames: list[int]) -> None:
        current = coefficients[cycle.reference]
        for frame in frames:
            starts = [current]
            if cycle.frames < FEW_FRAMES:  # the neighbour is far, and the wall could settle on the wrong edge
                starts.append(levels[0].best_guess(regions, frame))
            found = [register(start, frame) for start in starts]
            current = min(found, key=lambda fit: levels[1].cost(fit, field, frame)) if len(found) > 1 else found[0]
            coefficients[frame] = current

    threaded_map(follow, cycle.outwards())
    return Polyaffine.from_coefficients(regions, coefficients, cycle.reference)


class _Level:
    """One scale's samples in and beside the wall, with Eq. 5's matrix factorised once for all frames."""

    def __init__(
        self,
        wall: Wall,
        regions: Regions,
        images: ScaleSpace,
        *,
        reference: int,
        level: int,
        penalty: Array,
        demons: DemonsParameters,
    ) -> None:
        blur = demons.blurs_mm[level]
        scale = images.at(blur * wall.size, demons.background_mm * blur**0.5 * wall.size)
        lines = WallLines.spread(wall, demons.lines[level])
        margins_mm = ((margin + blur / 2) * wall.size for margin in (demons.inner_margin_mm, demons.outer_margin_mm))
        depths_mm = lines.sample_depths_mm(SAMPLES_ON_LINE, *margins_mm)
        points = lines.points_lps(depths_mm)
        seen = scale.visibility(points) > 0.5
        self._points, self._scale, self._step_mm = points[seen], scale, demons.step_mm * wall.size
        outwards = np.broadcast_to(lines.normals_lps, points.shape)[seen]
        beyond_mm = (depths_mm - lines.heights_mm[1])[seen]
        self._sliding = Sliding(scale.grid, outwards[:, None], beyond_mm[:, None])
        self._values, self._gradients = self._read(reference, self._points)
        self._design, self._exponential_steps = regions.design(self._points), demons.exponential_steps

        # The gradient prior, as a structure tensor: an edge is trusted across itself, and not along.
        steepness = dot(self._gradients, self._gradients)
        self._floor = demons.gradient_prior * float(steepness.mean()) + 1e-12
        confidence = steepness / (steepness + self._floor)
        trusted = self._gradients / np.sqrt(steepness + self._floor)[:, None]
        # The epicardial prior: where it shows no edge, the epicardium stays put. It may still slide.
        border = np.exp(-np.square(beyond_mm / (EPICARDIAL_BAND_MM * wall.size)))
        held = weighted_normal(self._design, outwards * np.sqrt(border * (1 - confidence))[:, None])
        count = max(len(self._points), 1)
        self._penalty = penalty + demons.epicardium * held / count
        damping = demons.damping * np.kron(self._design.T @ self._design, np.eye(3))
        normal = (weighted_normal(self._design, trusted) + damping) / count + self._penalty
        self._inverse = linalg.inv(normal + 1e-7 * np.eye(len(normal)))

    def step(self, coefficients: Array, field: VelocityField, frame: int) -> Array:
        """Add the demons' update to the velocity, and project the sum back onto the model (Eq. 5)."""
        values, gradients = self._read(frame, field.move(coefficients, self._points, self._exponential_steps))
        difference, gradients = self._values - values, (self._gradients + gradients) / 2
        update = (
            gradients
            * (difference / (dot(gradients, gradients) + self._floor + np.square(difference / self._step_mm)))[:, None]
        )
        pull = (self._design.T @ update).ravel() / max(len(update), 1) - self._penalty @ coefficients.ravel()
        return coefficients + (self._inverse @ pull).reshape(coefficients.shape)

    def cost(self, coefficients: Array, field: VelocityField, frame: int) -> float:
        """What the steps lower, roughly."""
        difference = self._values - self._scale.sample(frame, field.move(coefficients, self._points))
        flat = coefficients.ravel()
        return float(
            np.mean(np.square(difference) / (dot(self._gradients, self._gradients) + self._floor))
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
        found = sample_gradients(self._scale.frames[frame], grid.to_index(points_lps))
        self._sliding.free(found.T[1:, None])
        return found[:, 0], found[:, 1:] @ grid.lps_to_index.T.astype(np.float32)
