"""The graph of candidate matches."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from cardiacmotion.arrays import Array, dot


@dataclass(frozen=True, eq=False)
class Network:
    """Directed edges from each frame to the next. Node i of frame t is number `t * width + i`."""

    frames: int
    width: int
    sources: Array
    targets: Array
    weights: Array

    @property
    def size(self) -> int:
        return self.frames * self.width

    def keep(self, chosen: Array) -> "Network":
        return Network(self.frames, self.width, self.sources[chosen], self.targets[chosen], self.weights[chosen])

    def without_loop(self) -> "Network":
        """Without the edges from the last frame to the first."""
        return self.keep(self.targets >= self.width)


def build_network(positions: Array, features: Array, neighbours: int) -> Network:
    """Join each node to the `neighbours` most alike of its nearest in the next frame, with Eq. 9's weights.

    `positions` (frames, nodes, 3) have the predicted motion taken out, so that distance is from where
    a point should be and standing still earns nothing. Each sigma is the root mean square of the
    frame's distances: the paper's standard deviation leaves too few edges above any threshold.
    """
    frames, width = positions.shape[:2]
    rows, powers = np.arange(width)[:, None], dot(features, features)
    targets, weights = [], []
    for frame in range(frames):
        following = (frame + 1) % frames
        apart, near = KDTree(positions[following]).query(positions[frame], np.arange(1, min(2 * neighbours, width) + 1))
        alike = (features[following][near] @ features[frame][..., None])[..., 0]
        unlike = np.sqrt(np.maximum(powers[frame][:, None] + powers[following][near] - 2 * alike, 0))
        weight = np.exp(-sum(d**2 / (2 * np.mean(d**2) + 1e-12) for d in (apart, unlike)))
        best = np.argsort(unlike, axis=1, kind="stable")[:, :neighbours]
        targets.append(following * width + near[rows, best])
        weights.append(weight[rows, best])
    sources = np.repeat(np.arange(frames * width), targets[0].shape[1])
    return Network(frames, width, sources, np.ravel(targets), np.ravel(weights))
