"""From segmented surfaces to tracks."""

import numpy as np
from scipy.spatial import KDTree

from cardiacmotion.anatomy.mesh import between_cells
from cardiacmotion.arrays import Array, length, perpendicular
from cardiacmotion.flow.features import describe
from cardiacmotion.flow.network import Network, build_network
from cardiacmotion.flow.sampling import MovingSurface, sample_nodes
from cardiacmotion.flow.solvers import solve_lp, solve_matching
from cardiacmotion.imaging.cycle import Cycle
from cardiacmotion.imaging.scales import Scale
from cardiacmotion.registration.tracks import Tracks
from cardiacmotion.settings import TrackSettings

FEWEST_TRACKS = 0.25
SURE_SHARE = 0.5


def track_surface(
    surface: MovingSurface, speckle: Scale, clarity: Array, cycle: Cycle, settings: TrackSettings
) -> Tracks:
    wall = surface.predicted.basis.wall
    projections = sample_nodes(surface, speckle, settings.surface_points)
    order = np.roll(np.arange(cycle.frames), -cycle.reference * cycle.closed)  # a loop starts on the outlined frame
    points = np.stack([surface.inside_wall(frame, projections[frame]) for frame in range(cycle.frames)])
    features = describe(settings.feature, speckle, points, wall.axes.directions_lps)
    network = build_network(projections[order], features[order], settings.neighbours)
    constraints = "balance" if settings.constraints == "loop" and not cycle.closed else settings.constraints
    paths = best_paths(network, constraints, settings.edge_threshold)
    paths = paths[:, paths[np.flatnonzero(order == cycle.reference)[0]] >= 0]

    closes = constraints == "loop"
    walked = _walk(projections[order], features[order], paths if closes else paths[:-1])
    if closes:  # a cycle can wind several times before it closes: share out the gap
        walked -= np.linspace(0, 1, len(walked))[:, None, None] * (walked[-1] - walked[0])
    walked, alive = walked[np.argsort(order)], paths[np.argsort(order)] >= 0
    home = walked[cycle.reference]
    clear = between_cells(clarity[..., None], wall, *wall.ellipsoid.coordinates(home))[:, 0] ** 2
    frames = []
    for frame in range(cycle.frames):
        carried, normals, confidence = surface.at(frame, home)
        # Taken in the tangent plane, or the scatter of tracks over a curved wall would shrink it.
        slid = perpendicular(surface.at(frame, walked[frame])[0] - carried, normals) * alive[frame, :, None]
        frames.append((carried + slid, normals, confidence, alive[frame] * clear * speckle.visibility(carried)))
    return Tracks(*map(np.stack, zip(*frames, strict=True)))


def _walk(projections: Array, features: Array, paths: Array) -> Array:
    """The projections along each path, with its doubtful steps replaced by its neighbours' sure ones.

    The flow must carry on where a speckle has died, so about a third of its steps jump to another.
    """
    nodes, described = projections.reshape(-1, 3), features.reshape(-1, features.shape[-1])
    walked = [nodes[paths[0]]]
    for before, after in zip(paths, paths[1:], strict=False):
        steps = (nodes[after] - nodes[before]) * (after >= 0)[:, None]
        unlike = np.where(after >= 0, length(described[after] - described[before]), np.inf)
        sure = unlike < np.quantile(unlike, SURE_SHARE * np.mean(after >= 0), method="lower")
        if sure.sum() >= 8:
            near = KDTree(nodes[before[sure]]).query(walked[-1], 8)[1]
            steps = np.where(sure[:, None], steps, steps[sure][near].mean(axis=1))
        walked.append(walked[-1] + steps)
    return np.stack(walked)


def best_paths(network: Network, constraints: str, threshold: float) -> Array:
    """(frames + 1, tracks): each track's node on every frame and back on the first, or -1 once it has ended.

    Edges under the threshold are dropped (section 3.1.3). If few whole tracks survive that, it is lowered.
    """
    if constraints != "loop":
        network = network.without_loop()
    for bar in (threshold, threshold / 2, 0):
        kept = network.keep(network.weights >= bar)
        flow = kept.keep(
            solve_lp(kept, constraints) if constraints in ("out", "in") else solve_matching(kept, constraints == "loop")
        )
        successors = np.full(network.size + 1, -1)
        successors[flow.sources] = flow.targets
        paths = [np.arange(network.width)]
        for _ in range(network.frames):
            paths.append(successors[paths[-1]])
        if np.mean(paths[-2] >= 0) >= FEWEST_TRACKS:
            break
    return np.stack(paths)[:, paths[1] >= 0]
