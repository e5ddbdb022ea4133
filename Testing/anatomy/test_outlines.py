"""One outline, drawn or saved in many ways, gives one result."""

from dataclasses import replace

import nrrd
import numpy as np
import pytest
import vtk
from scipy import ndimage
from vtk.util.numpy_support import numpy_to_vtk, vtk_to_numpy

import cardiacmotion
from cardiacmotion.anatomy.outline import find_ventricle
from cardiacmotion.anatomy.segments import segments_at
from cardiacmotion.anatomy.ventricle import model_ventricle
from cardiacmotion.api.inputs import read_subject
from cardiacmotion.imaging.grid import Grid, Volume
from cardiacmotion.imaging.sequence import ImageSequence
from cardiacmotion.imaging.shifts import SliceShifts
from cardiacmotion.io.reading import read_drawn
from cardiacmotion.io.writing import write_volume
from cardiacmotion.settings import Settings
from Testing.studies import CINE_SYSTOLE, dice, figures, out_of_line


def relabelled(labels):
    return Volume(np.array([0, 500.0, 7.0])[labels.voxels], labels.grid)


def cropped(labels):
    return labels.crop(labels.grid.box_around(labels.nonzero_lps()))


def finer(labels):
    steps = labels.grid.steps_lps / [[1], [3], [3]]
    grid = Grid(
        (labels.grid.shape[0], *np.multiply(labels.grid.shape[1:], 3).tolist()),
        steps,
        labels.grid.origin_lps - steps[1:].sum(0),
    )
    return Volume(labels.at(grid.points_lps()), grid)


def untidy(labels):
    voxels = labels.voxels.copy()
    middle = tuple(np.argwhere(voxels == 1).mean(axis=0).astype(int))
    voxels[middle], voxels[0, :2, :2], voxels[3, -3:, -3:] = 0, 1, 2
    beside = ndimage.binary_dilation(labels.voxels == 2, np.ones((1, 7, 7))) & (labels.voxels == 0)
    voxels[:, :15][beside[:, :15]] = 3
    return Volume(voxels, labels.grid)


@pytest.mark.parametrize("change", [relabelled, cropped, finer, untidy])
def test_the_same_outline_in_another_form(pair, pair_result, change):
    assert figures(cardiacmotion.fit(pair[0], change(pair[1]), pair[2])) == pytest.approx(figures(pair_result), abs=1)


def test_a_layered_segmentation_with_a_filled_epicardium(pair, pair_result, tmp_path):
    labels = pair[1]
    header = {"space": "LPS", "space origin": labels.grid.origin_lps, "kinds": ["list", "domain", "domain", "domain"]}
    header["space directions"] = np.vstack([np.full(3, np.nan), labels.grid.steps_lps[::-1]])
    for layer in range(2):
        header |= {
            f"Segment{layer}_ID": f"s{layer}",
            f"Segment{layer}_Layer": str(layer),
            f"Segment{layer}_LabelValue": "1",
        }
    nrrd.write(str(tmp_path / "a.seg.nrrd"), np.stack([labels.voxels.T > 0, labels.voxels.T == 1]).astype("u1"), header)
    assert figures(cardiacmotion.fit(pair[0], tmp_path / "a.seg.nrrd", pair[2])) == pytest.approx(
        figures(pair_result), abs=0.05
    )


def test_a_mask_for_each_part(pair, pair_result, tmp_path):
    for label in (1, 2):
        write_volume(tmp_path / f"{label}.nrrd", Volume(255 * (pair[1].voxels == label).astype("u1"), pair[1].grid))
    assert figures(cardiacmotion.fit(pair[0], tmp_path.iterdir(), pair[2])) == pytest.approx(
        figures(pair_result), abs=0.05
    )


@pytest.mark.parametrize(
    ("suffix", "writer", "ras"),
    [
        ("stl", "STL", False),
        ("stl", "STL", True),
        ("vtk", "PolyData", True),
        ("ply", "PLY", False),
        ("vtp", "XMLPolyData", False),
    ],
)
def test_closed_surfaces(pair, pair_result, tmp_path, suffix, writer, ras):
    labels = pair[1]
    for name, mask in (("endo", labels.voxels == 1), ("epi", labels.voxels > 0)):
        image = vtk.vtkImageData(dimensions=mask.shape[::-1])
        image.GetPointData().SetScalars(numpy_to_vtk(mask.astype("f4").ravel(), deep=True))
        contour = vtk.vtkFlyingEdges3D()
        contour.SetValue(0, 0.5)
        surface = contour(image)
        points = vtk_to_numpy(surface.GetPoints().GetData())
        points[:] = labels.grid.to_lps(points[:, ::-1]) * ([-1, -1, 1] if ras else 1)
        file = getattr(vtk, f"vtk{writer}Writer")(file_name=str(tmp_path / f"{name}.{suffix}"), input_data=surface)
        if ras:
            file.SetHeader("3D Slicer output. SPACE=RAS")
        file.Write()
    assert figures(cardiacmotion.fit(pair[0], tmp_path.iterdir(), pair[2])) == pytest.approx(
        figures(pair_result), abs=0.5
    )


def test_a_slice_whose_wall_is_not_drawn_is_filled(pair, pair_result):
    voxels = pair[1].voxels.copy()
    voxels[6][voxels[6] == 2] = 0
    result = cardiacmotion.fit(pair[0], Volume(voxels, pair[1].grid), pair[2])
    assert result.summary["mass_g"] == pytest.approx(pair_result.summary["mass_g"], rel=0.02)
    assert any("interpolated" in note for note in result.warnings)


def test_a_missing_apex_is_left_out(pair):
    voxels = pair[1].voxels.copy()
    voxels[: np.flatnonzero((voxels == 1).any(axis=(1, 2)))[1]] = 0
    result = cardiacmotion.fit(pair[0], Volume(voxels, pair[1].grid), pair[2])
    assert np.isnan(result.measures.segments[17]).all()
    assert np.isfinite(result.measures.segments.strain[:, :12]).all()
    assert "not in the outline" in result.summary["left_out"]["segment 17"]


def test_without_landmarks_there_are_global_values_only(pair, pair_result):
    result = cardiacmotion.fit(*pair[:2])
    assert result.measures.segments.names == ("global",)
    assert "landmarks" in result.summary["left_out"]["segments"]
    assert figures(result)[:3] == pytest.approx(figures(pair_result)[:3], abs=1)


def test_slices_shifted_by_breath_holds(cine, pair, pair_result):
    labels = replace(pair[1], voxels=out_of_line(pair[1].voxels))
    result = cardiacmotion.fit(ImageSequence(out_of_line(pair[0].voxels), pair[0].grid), labels, pair[2])
    assert result.ventricle.shifts.count == 2
    assert figures(result) == pytest.approx(figures(pair_result), abs=1)
    assert np.array_equal(result.labels.voxels[0], labels.voxels)
    assert dice(result.labels.voxels[1] == 2, out_of_line(cine.labels(CINE_SYSTOLE).voxels) == 2) > 0.88


def test_the_mesh_lies_on_the_true_wall_and_is_numbered_from_the_landmarks(cine):
    ventricle, _, _ = model_ventricle(
        find_ventricle(cine.labels(), cine.grid), cine.landmarks(), SliceShifts.none(cine.grid)
    )
    nodes = cine.pose.to_heart(ventricle.mesh.nodes_lps[:, 10:])
    for depth, layer in ((0, nodes[0]), (1, nodes[2])):
        true = np.sqrt(cine.heart.radius_squared(np.arctan2(layer[..., 1], layer[..., 0]), layer[..., 2], depth))
        assert np.abs(np.hypot(layer[..., 0], layer[..., 1]) - true).mean() < 0.3
    places = (
        [(60 * n, 50) for n in range(6)]
        + [(60 * n, 30) for n in range(6)]
        + [(90 * n, 10) for n in range(4)]
        + [(0, -3)]
    )
    points = np.array([(20 * np.cos(np.radians(a)), 20 * np.sin(np.radians(a)), z) for a, z in places])
    assert segments_at(ventricle.axes, cine.pose.to_lps(points)).tolist() == list(range(1, 18))


def test_an_inner_slice_that_is_not_drawn_is_interpolated(pair, pair_result):
    voxels = pair[1].voxels.copy()
    voxels[int(np.median(np.nonzero(voxels)[0]))] = 0
    result = cardiacmotion.fit(pair[0], Volume(voxels, pair[1].grid), pair[2])
    assert figures(result) == pytest.approx(figures(pair_result), abs=1)
    assert any("interpolated" in note for note in result.warnings)


def test_landmarks_outrank_an_apex_that_is_as_wide_as_the_base(pair):
    drawn = np.flatnonzero((pair[1].voxels == 1).any(axis=(1, 2)))
    widest = np.full(pair[1].grid.shape[0], (pair[1].voxels == 1).sum(axis=(1, 2)).argmax())
    tube = pair[1].voxels[widest] * np.isin(np.arange(len(widest)), drawn)[:, None, None]
    images = ImageSequence(pair[0].voxels[:, widest], pair[0].grid)
    axes = read_subject(images, Volume(tube, pair[1].grid), pair[2], Settings()).ventricle.axes
    assert axes.directions_lps[2] @ (pair[2].base - pair[2].apex) > 0


def test_segment_names_keep_their_accents(pair, tmp_path):
    path = tmp_path / "a.seg.nrrd"
    header = {"space": "LPS", "space origin": np.zeros(3), "space directions": np.eye(3)}
    header |= {"Segment0_ID": "a", "Segment0_Name": "NAME", "Segment0_LabelValue": "2", "Segment0_Layer": "0"}
    nrrd.write(str(path), pair[1].voxels.T.astype("u1"), header)
    path.write_bytes(path.read_bytes().replace(b"NAME", "Nécrose 心".encode(), 1))
    assert read_drawn(path, "the regions")[None].names == {1: "Nécrose 心"}
