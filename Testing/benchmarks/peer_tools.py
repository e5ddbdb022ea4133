"""The peers: SimpleITK's demons and elastix, with the crop, mask and pyramid that a careful user would give them.

`peer_tools.py CASE NAME OUT.npy` follows a case's points. Nothing of CardiacMotion is imported, so that the process
can be timed whole. Each tool works in millimetres along the grid's own axes, because elastix misses an oblique mask.
"""

import sys
from pathlib import Path

import numpy as np
import SimpleITK as sitk
from scipy import ndimage

MASK_MM = 4
DEMONS_PYRAMID = {4: 40, 2: 30, 1: 10}
"""Each level's voxel, in multiples of the finest spacing, and its iterations."""
APICAL_PYRAMID = dict.fromkeys((16, 8, 4, 2), 40)


def demons(fixed, moving, spacing, mask=None, pyramid=DEMONS_PYRAMID, smoothing_voxels=1.5):
    """A function that takes indices (n, axes) of the fixed array to those of the moving one. It takes no mask."""
    images, start = [sitk.GetImageFromArray(voxels.astype("f4")) for voxels in (fixed, moving)], []
    for image in images:
        image.SetSpacing(spacing[::-1].tolist())
    for multiple, iterations in pyramid.items():
        voxel_mm = multiple * spacing.min()
        factors = np.maximum(np.rint(voxel_mm / spacing[::-1]), 1).astype(int)
        level = [sitk.BinShrink(image, factors.tolist()) for image in images]
        tool = sitk.FastSymmetricForcesDemonsRegistrationFilter()
        tool.SetNumberOfIterations(iterations)
        tool.SetStandardDeviations(np.maximum(smoothing_voxels * voxel_mm / (factors * spacing[::-1]), 0.5).tolist())
        start = [
            tool.Execute(*level, *(sitk.Resample(f, level[0], useNearestNeighborExtrapolator=True) for f in start))
        ]
    (field,) = start
    shifts_mm = np.moveaxis(sitk.GetArrayFromImage(field), -1, 0)[::-1]

    def move(index):
        on_field = (index * spacing - field.GetOrigin()[::-1]) / field.GetSpacing()[::-1]
        shifts = [ndimage.map_coordinates(part, on_field.T, order=1, mode="nearest") for part in shifts_mm]
        return index + np.column_stack(shifts) / spacing

    return move


def elastix(fixed, moving, spacing, mask):
    """The same from cubic B-splines 10 mm apart, with normalised correlation and bending energy, on three levels."""
    import itk

    images = [
        itk.image_from_array(np.ascontiguousarray(v, t)) for v, t in ((fixed, "f4"), (moving, "f4"), (mask, "u1"))
    ]
    for image in images:
        image.SetSpacing(spacing[::-1].tolist())
    factors = np.maximum(np.rint(np.outer([4, 2, 1], spacing.min() / spacing[::-1])), 1).astype(int)
    parameters = itk.ParameterObject.New()
    parameters.AddParameterMap(parameters.GetDefaultParameterMap("bspline", 3, 10.0))
    for name, values in {
        "Metric": ["AdvancedNormalizedCorrelation", "TransformBendingEnergyPenalty"],
        "ImagePyramidSchedule": factors.ravel(),
        "GridSpacingSchedule": [4, 2, 1],
        "WriteResultImage": ["false"],
    }.items():
        parameters.SetParameter(0, name, [str(value) for value in values])
    tool = itk.ElastixRegistrationMethod.New(*images[:2], fixed_mask=images[2], parameter_object=parameters)
    tool.Update()
    spline = tool.GetCombinationTransform()

    def move(index):
        moved = [tuple(spline.TransformPoint(point)) for point in (index * spacing)[:, ::-1].tolist()]
        return np.array(moved)[:, ::-1] / spacing

    return move


def neighbourhood(heart, spacing, margin_mm):
    """The box within a margin of the heart, and a tighter mask in that box."""
    distance = ndimage.distance_transform_edt(~heart, spacing)
    (box,) = ndimage.find_objects((distance <= margin_mm).view("u1"))
    return box, distance[box] <= MASK_MM


def carry_labels(labels, move):
    """With a function from the other frame's indices to the labelled frame's."""
    origins = move(np.argwhere(np.ones(labels.shape)))
    return ndimage.map_coordinates(labels, origins.T, order=0, mode="nearest").reshape(labels.shape)


def follow(name, frames, heart, spacing, index):
    """(frames, points, 3). A `-reference` peer registers the first frame to each other.

    A `-chain` peer registers each frame to the next, all the way round, and spreads what is left over the cycle.
    """
    tool, scheme = name.split("-")
    register = {"demons": demons, "elastix": elastix}[tool]
    box, mask = neighbourhood(heart, spacing, 12)
    frames, corner = frames[:, *box], [part.start for part in box]
    path = [index - corner]
    if scheme == "reference":
        path += [register(frames[0], frame, spacing, mask)(path[0]) for frame in frames[1:]]
        return np.array(path) + corner
    for now in range(len(frames)):
        path.append(register(frames[now], frames[(now + 1) % len(frames)], spacing, mask)(path[-1]))
    drift = np.multiply.outer(np.linspace(0, 1, len(path)), path[-1] - path[0])
    return (path - drift)[:-1] + corner


def follow_clip(path):
    """(frames, points, 2): a lattice through a 2D clip, from each frame to the next."""
    clip = sitk.ReadImage(path)
    frames, spacing = sitk.GetArrayFromImage(clip), np.array(clip.GetSpacing()[1::-1])
    points = [np.argwhere(np.ones(np.floor_divide(frames.shape[1:], 10))) * 10.0]
    for now, following in zip(frames, frames[1:], strict=False):
        points.append(demons(now, following, spacing, pyramid=APICAL_PYRAMID, smoothing_voxels=1)(points[-1]))
    return np.array(points)


def main(case, name, out):
    if name == "demons-clip":
        return np.save(out, follow_clip(case))
    labels = sitk.ReadImage(case / "labels.nii.gz")
    spacing = np.array(labels.GetSpacing()[::-1])
    steps = np.reshape(labels.GetDirection(), (3, 3)).T[::-1] * spacing[:, None]
    points = np.loadtxt(case / "points.csv", delimiter=",", skiprows=1)
    frames = sitk.GetArrayFromImage(sitk.ReadImage(case / "sequence.nii.gz"))
    index = (points - labels.GetOrigin()) @ np.linalg.inv(steps)
    np.save(out, follow(name, frames, sitk.GetArrayFromImage(labels) > 0, spacing, index) @ steps + labels.GetOrigin())


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], sys.argv[3])
