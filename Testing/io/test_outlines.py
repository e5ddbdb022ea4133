"""Outlines as DICOM, and as the segmenters that people have write them."""

import nibabel
import numpy as np
import pytest
from contourpy import contour_generator
from pydicom import uid

from cardiacmotion import InputError
from cardiacmotion.anatomy.axes import find_axes
from cardiacmotion.anatomy.outline import find_ventricle
from cardiacmotion.api.inputs import as_labels
from cardiacmotion.imaging.grid import USUAL_APEX_LPS, Grid, Volume
from cardiacmotion.io.dicom.contours import filled_contours
from cardiacmotion.io.reading import read_sequence
from Testing.io.dicom_files import dataset, functional_groups, macro, write_cine
from Testing.studies import affine_of

TO_SEPTUM = np.cross([0, 0, 1], USUAL_APEX_LPS) / -np.linalg.norm(USUAL_APEX_LPS[:2])
GRID = Grid(
    (9, 45, 57), np.array([10 * USUAL_APEX_LPS, 2 * np.cross(USUAL_APEX_LPS, TO_SEPTUM), 2 * TO_SEPTUM]), np.ones(3)
)
CAVITY, WALL, RIGHT, LIVER, ATRIUM = 1, 2, 3, 4, 5


def chest():
    """The liver touches more of the wall than the right ventricle does."""
    k, j, i = np.indices(GRID.shape)
    radius = np.hypot(j - 22, i - 22) + 0.2 * np.maximum(k - 1, 0) ** 2
    beside = (radius < 21) & (i - 22 > 0.6 * np.abs(j - 22))
    parts = np.select([radius < 11, radius < 16, beside, radius < 19], [CAVITY, WALL, RIGHT, LIVER])
    return np.select([k == 0, k == 8], [ATRIUM * (radius < 10), 0], parts).astype(np.uint8)


CHEST = chest()
HEART = CHEST * (CHEST <= RIGHT)
NAMES = {CAVITY: "heart_ventricle_left", WALL: "heart_myocardium", RIGHT: "heart_ventricle_right"}
NAMES |= {LIVER: "liver", ATRIUM: "heart_atrium_left"}


def outline_of(given):
    return find_ventricle(as_labels(given, "the outline", GRID)[None], GRID)


def same(given):
    found, true = outline_of(given), outline_of(Volume(HEART, GRID))
    assert np.array_equal(found.labels_on(GRID).voxels, HEART * (HEART < RIGHT))
    axes, true_axes = find_axes(found, None), find_axes(true, None)
    assert axes.oriented
    assert axes.directions_lps == pytest.approx(true_axes.directions_lps, abs=1e-3)


def nifti(path, voxels, names=None):
    image = nibabel.Nifti1Image(voxels.astype(np.uint8).T, affine_of(GRID))
    if names:
        labels = "".join(
            f'<Label Key="{value}" Red="1.0"><![CDATA[{name}]]></Label>\n' for value, name in names.items()
        )
        image.header.extensions.append(nibabel.nifti1.Nifti1Extension(0, f"<LabelTable>{labels}</LabelTable>".encode()))
    nibabel.save(image, path)
    return path


@pytest.mark.parametrize(
    "values", [[0, 1, 2, 3, 0, 0], [0, 3, 2, 1, 0, 0], [0, 3, 1, 5, 0, 2], [0, 46, 44, 48, 5, 45]], ids=str
)
def test_label_values_with_no_names(tmp_path, values):
    """Of ukbb_cardiac and M&Ms, nnU-Net on ACDC, heartchambers_highres, and TotalSegmentator's first version."""
    same(nifti(tmp_path / "labels.nii", np.take(values, CHEST)))


def test_names_in_a_header_a_folder_or_a_segmentation(tmp_path):
    same(nifti(tmp_path / "all.nii.gz", CHEST, NAMES))
    (folder := tmp_path / "masks").mkdir()
    masks = [nifti(folder / f"{name}.nii.gz", value == CHEST) for value, name in NAMES.items()]
    same(folder)
    same(masks)
    same(Volume(CHEST, GRID, {1: "left ventricle of heart", 2: "myocardium", 3: "RV", 4: "Segment_4", 5: "LA"}))
    assert as_labels(tmp_path / "all.nii.gz", "the regions", GRID, ventricle=False)[None].voxels.max() == ATRIUM
    masks[1].unlink()
    assert np.array_equal(as_labels(folder, "the outline", GRID)[None].voxels, CHEST == CAVITY)
    for given in (masks[2], masks[2:3] + masks[3:] * 2):
        with pytest.raises(InputError, match="has the right ventricle, and not the left"):
            outline_of(given)


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        ({1: "heart", 2: "liver", 3: "spleen"}, "heartchambers_highres"),
        ({1: "RV endo", 2: "RV myocardium", 3: "aorta"}, "not the left ventricle"),
        ({1: "endo ES", 2: "endo ED", 3: "epi ED"}, "both end-diastole and end-systole"),
    ],
)
def test_names_that_are_refused(names, cause):
    with pytest.raises(InputError, match=cause):
        outline_of(Volume(HEART, GRID, names))


def segmentation(path, kind, labels=CHEST, grid=GRID, copies=1):
    """With no frame for an empty slice."""
    numbers = [0] if kind == "LABELMAP" else list(NAMES)
    pages = [(n, k) for n in numbers for k in range(len(labels))[::-1] if n == 0 or (labels[k] == n).any()] * copies
    pixels = np.array([labels[k] if n == 0 else np.where(labels[k] == n, 200, 30) for n, k in pages], np.uint8)
    data = dataset(pixels, "SEG")
    data.SOPClassUID, data.SegmentationType, data.MaximumFractionalValue = uid.SegmentationStorage, kind, 255
    if kind == "BINARY":
        data.BitsAllocated, data.BitsStored, data.HighBit = 1, 1, 0
        data.PixelData = np.packbits(pixels > 99, bitorder="little").tobytes()
    data.SegmentSequence = [macro(SegmentNumber=number, SegmentLabel=name)[0] for number, name in NAMES.items()]
    data.PerFrameFunctionalGroupsSequence = [
        functional_groups(grid, k, SegmentIdentificationSequence=macro(ReferencedSegmentNumber=n)) for n, k in pages
    ]
    data.save_as(path, enforce_file_format=True)
    return path


@pytest.mark.parametrize("kind", ["BINARY", "FRACTIONAL", "LABELMAP"])
def test_a_dicom_segmentation(tmp_path, kind):
    same(segmentation(tmp_path / "seg.dcm", kind))


def test_a_segmentation_on_slices_of_its_own_or_of_several_phases(tmp_path):
    fine = Grid((18, 45, 57), GRID.steps_lps * [[0.5], [1], [1]], GRID.to_lps(np.array([-0.25, 0, 0])))
    found = outline_of(segmentation(tmp_path / "fine.dcm", "BINARY", CHEST.repeat(2, axis=0), fine))
    assert found.volume_ml(CAVITY) == pytest.approx((HEART == CAVITY).sum() * GRID.voxel_ml)
    with pytest.raises(InputError, match="several phases"):
        outline_of(segmentation(tmp_path / "twice.dcm", "BINARY", copies=2))


def test_a_segmentation_is_no_image_nor_an_image_an_outline(tmp_path):
    write_cine(tmp_path, np.stack([CHEST, HEART]), GRID, lambda _: 7)
    path = segmentation(tmp_path / "seg.dcm", "LABELMAP")
    assert "series 7: 9 slices of 2 frames" in read_sequence([tmp_path]).notes[0]
    with pytest.raises(InputError, match="goes with --labels"):
        read_sequence([path])
    with pytest.raises(InputError, match="neither a segmentation"):
        outline_of(tmp_path / "I0-0")


def structure_set(path, masks, grid=GRID):
    data = dataset(CHEST[0], "RTSTRUCT")
    data.SOPClassUID, data.StructureSetROISequence, data.ROIContourSequence = uid.RTStructureSetStorage, [], []
    for number, (name, mask) in enumerate(masks.items(), 1):
        lines = [(k, line) for k, one in enumerate(mask) for line in contour_generator(z=1.0 * one).lines(0.5)]
        points = [grid.to_lps(np.insert(line[:-1, ::-1], 0, k, axis=1)).round(3).ravel().tolist() for k, line in lines]
        contours = [macro(ContourGeometricType="CLOSED_PLANAR", ContourData=one)[0] for one in points]
        data.StructureSetROISequence += macro(ROINumber=number, ROIName=name)
        data.ROIContourSequence += macro(ReferencedROINumber=number, ContourSequence=contours)
    data.save_as(path, enforce_file_format=True)
    return path


def test_a_structure_set_of_rings_or_of_borders(tmp_path):
    same(structure_set(tmp_path / "rings.dcm", {name: value == CHEST for value, name in NAMES.items()}))
    borders = {"LV epi": np.isin(CHEST, [CAVITY, WALL]), "LV endo": CHEST == CAVITY, "RV": CHEST == RIGHT}
    same(structure_set(tmp_path / "borders.dcm", borders))
    turned = Grid(GRID.shape, np.diag([10.0, 2, 2]), GRID.origin_lps)
    with pytest.raises(InputError, match="not parallel to the slices"):
        outline_of(structure_set(tmp_path / "other.dcm", borders, turned))


def test_contours_through_the_centres_of_a_masks_edge_pixels_give_that_mask():
    outer, inner = np.array([[0.0, 0], [0, 6], [6, 6], [6, 0]]), np.array([[1.0, 1], [1, 5], [5, 5], [5, 1]])
    mask, corner = filled_contours([outer + 3, inner + 3], "the outline")
    assert corner.tolist() == [3, 3]
    assert np.array_equal(mask, np.pad(np.zeros((3, 3)), 2, constant_values=1))
