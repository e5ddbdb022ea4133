"""Chooses the method that starts the fit, and the frame that it starts from."""

from cardiacmotion.anatomy.mesh import WallMesh, build_mesh
from cardiacmotion.anatomy.outline import CAVITY, WALL
from cardiacmotion.anatomy.wall import Wall
from cardiacmotion.imaging.cycle import find_cycle
from cardiacmotion.imaging.scales import ScaleSpace
from cardiacmotion.imaging.view import Exam
from cardiacmotion.parallel import threaded_map
from cardiacmotion.polyaffine.pipeline import fit_regions
from cardiacmotion.polyaffine.transform import Polyaffine
from cardiacmotion.progress import Progress
from cardiacmotion.registration.constraints import ContourPoints
from cardiacmotion.registration.estimate import Estimate
from cardiacmotion.registration.fitting import Fit
from cardiacmotion.segmentation.hinges import track_hinges
from cardiacmotion.settings import Settings, TrackSettings
from cardiacmotion.study.end_diastole import from_end_diastole


def prepare_fit(exam: Exam, wall: Wall, reference: int, contours: ContourPoints | None = None) -> Fit:
    """`exam` has its slices in line."""
    cavity, muscle = map(wall.outline.points_lps, (CAVITY, WALL))
    images = threaded_map(lambda view: ScaleSpace(view, exam.modality, reference, cavity, muscle), exam.views)
    cycle, planes = find_cycle(images[0].outlines().frames, reference), exam.views[1:]
    if exam.outlined.kind == "plane" and exam.modality.name == "cine" and exam.modality.bright_blood:
        planes = exam.views
    return Fit(wall, images, cycle, track_hinges(wall, planes, cycle) if planes else None, contours)


def estimate_motion(
    fit: Fit, exam: Exam, mesh: WallMesh, settings: Settings, progress: Progress
) -> tuple[Estimate, Polyaffine | None]:
    """The motion, and the polyaffine transformation too if that is all the motion is."""
    if fit.views[0].grid.is_plane:
        # Neither paper's method applies: the flow network needs surfaces, and PolyLogDemons all 17 regions.
        progress("Fitting the wall in its plane", 0.1)
        return fit.estimate(fit.refine(fit.searched)), None
    if settings.refine and not fit.views[0].textured and not (fit.contours and fit.contours.outlined.any()):

        def track(wall: Wall, frame: int, share: Progress) -> Estimate:
            return _by_method(prepare_fit(exam, wall, frame), build_mesh(wall), settings, share)[0]

        if estimate := from_end_diastole(fit, exam, track, progress):
            return estimate, None
    return _by_method(fit, mesh, settings, progress)


def _by_method(fit: Fit, mesh: WallMesh, settings: Settings, progress: Progress) -> tuple[Estimate, Polyaffine | None]:
    if isinstance(settings, TrackSettings):
        from cardiacmotion.flow.pipeline import track_wall

        return track_wall(fit, mesh, settings, progress), None
    return fit_regions(fit, mesh, settings, progress)
