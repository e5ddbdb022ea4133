"""Everything that one outline says about a ventricle."""

from dataclasses import dataclass, replace

from cardiacmotion.anatomy.apical import revolved_wall
from cardiacmotion.anatomy.axes import Axes, find_axes
from cardiacmotion.anatomy.breath_holds import align_landmarks, align_outline
from cardiacmotion.anatomy.landmarks import Landmarks
from cardiacmotion.anatomy.mesh import WallMesh, build_mesh
from cardiacmotion.anatomy.outline import Outline
from cardiacmotion.anatomy.wall import Wall, fill_undrawn_slices, fit_wall
from cardiacmotion.imaging.grid import Grid
from cardiacmotion.imaging.shifts import SliceShifts


@dataclass(frozen=True, eq=False)
class Ventricle:
    """The outlined frame's anatomy, with its slices in line."""

    outline: Outline
    axes: Axes
    mesh: WallMesh
    shifts: SliceShifts
    """Of the view that it was outlined on."""

    @property
    def grid(self) -> Grid:
        """That view's."""
        return self.shifts.grid

    def wall(self) -> Wall:
        """The smooth surfaces of its outline."""
        return (revolved_wall if self.grid.is_plane else fit_wall)(self.outline, self.axes)

    def scaled(self, factor: float) -> "Ventricle":
        mesh = replace(self.mesh, nodes_lps=self.mesh.nodes_lps * factor)
        return Ventricle(self.outline.scaled(factor), self.axes.scaled(factor), mesh, self.shifts.scaled(factor))


def model_ventricle(
    outline: Outline, landmarks: Landmarks | None, shifts: SliceShifts
) -> tuple[Ventricle, Wall, list[str]]:
    """The ventricle, its smooth wall, and notes on what had to be mended."""
    notes = []
    if shifts.count:
        outline = align_outline(outline, shifts)
        landmarks = landmarks and align_landmarks(landmarks, shifts)
    axes = find_axes(outline, landmarks)
    if landmarks is not None and not len(landmarks.insertions):
        notes.append("The septum's insertions are not known. Give all four landmarks to get the segments.")
    elif landmarks is not None and not axes.oriented:
        notes.append(
            "The two insertions lie nearly opposite each other, so the septum could be on either side. "
            "Draw the right ventricle in the outline to get the segments."
        )
    if axes.oriented and landmarks is None:
        notes.append("The segments are numbered from the right-ventricle label and the patient's axes.")
    wall = fit_wall(outline, axes)
    filled, gaps = fill_undrawn_slices(wall)
    if gaps:
        notes.append(f"The wall is not drawn on {gaps} of the inner slices, and was interpolated there.")
        wall = fit_wall(filled, axes)
    return Ventricle(wall.outline, axes, build_mesh(wall), shifts), wall, notes
