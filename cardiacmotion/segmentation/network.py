"""Two small U-Nets that label a plane, run with numpy. `Training/` made their weights, from simulations alone."""

from functools import cache
from importlib.resources import files
from itertools import combinations
from typing import Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import softmax

from cardiacmotion.anatomy.outline import CAVITY as CAVITY
from cardiacmotion.anatomy.outline import WALL as WALL
from cardiacmotion.arrays import Array
from cardiacmotion.imaging.resampling import gaussian_rows
from cardiacmotion.parallel import threaded_map

RIGHT_VENTRICLE, ATRIUM, AORTA = 3, 4, 5
CLASSES = 6
SIDE = 96
"""Of the images that they were trained on, in pixels. Any multiple of `STRIDE` can be labelled."""
WIDTHS = (16, 32, 64, 96)
"""The channels at each level, each of which halves the image."""
STRIDE = 2 ** len(WIDTHS)
CONTRAST_REACH = 20.0
"""In pixels: over which an image's brightness and contrast are evened out."""
Network = Literal["bright-blood", "echo"]


def standardised(images: Array) -> Array:
    """(I - local mean) / local standard deviation, for (..., rows, columns). Units and shading then do not matter."""
    down, along = (gaussian_rows(np.arange(size), size, CONTRAST_REACH) for size in images.shape[-2:])
    detail = images.astype(np.float32) - down @ images.astype(np.float32) @ along.T
    variance = down @ np.square(detail) @ along.T
    return np.clip(detail / np.sqrt(variance + 0.02 * variance.mean(axis=(-2, -1), keepdims=True) + 1e-30), -4, 4)


def label_planes(network: Network, images: Array, mirrored: tuple[int, ...] = ()) -> Array:
    """(planes, rows, columns, `CLASSES`): the probability of each class, for images (planes, rows, columns).

    It is the mean over the images as they are and `mirrored` along some of their two axes, in every combination.
    """
    weights, flips = _weights(network), [c for n in range(3) for c in combinations(mirrored, n)]

    def label(image: Array) -> Array:
        found = (np.flip(softmax(logits(weights, np.flip(image, axes)), axis=-1), axes) for axes in flips)
        return np.mean(list(found), axis=0)

    return np.stack(threaded_map(label, standardised(images)))


def logits(weights: dict[str, Array], image: Array) -> Array:
    def layer(name: str, features: Array, stride: int = 1) -> Array:
        kernel = weights[name]
        side = len(kernel)
        padded = np.pad(features, ((side // 2,) * 2,) * 2 + ((0, 0),))
        windows = sliding_window_view(padded, kernel.shape[:3])[::stride, ::stride, 0]
        return np.tensordot(windows, kernel, 3) + weights[f"{name}.bias"]

    features, skipped = image[..., None], []
    for level in range(len(WIDTHS)):
        features = np.maximum(layer(f"down.{level}", features, 2), 0)
        skipped.append(features := np.maximum(layer(f"across.{level}", features), 0))
    for level in range(len(WIDTHS) - 1)[::-1]:
        coarse = layer(f"narrow.{level}", features).repeat(2, axis=0).repeat(2, axis=1)
        features = np.maximum(layer(f"up.{level}", coarse + skipped[level]), 0)
    quarters = layer("out", features).reshape(*features.shape[:2], CLASSES, 2, 2)
    return quarters.transpose(0, 3, 1, 4, 2).reshape(*image.shape, CLASSES)


@cache
def _weights(network: Network) -> dict[str, Array]:
    with (files("cardiacmotion.segmentation") / f"{network}.npz").open("rb") as file, np.load(file) as stored:
        return {name: stored[name].astype(np.float32) for name in stored}
