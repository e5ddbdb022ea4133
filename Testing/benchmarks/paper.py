"""The echo paper's tables, and what each stage adds, on our simulations of its families."""

from contextlib import ExitStack
from unittest.mock import patch

import numpy as np
from cases import Case
from public import needs
from running import table
from scoring import ERROR_TITLES, errors, regional_strains

import cardiacmotion
from cardiacmotion.flow import tracking
from cardiacmotion.imaging import scales
from cardiacmotion.registration import fitting, parameters
from cardiacmotion.registration.fitting import Fit
from cardiacmotion.simulation.echo import Echo, simulate_echo
from cardiacmotion.simulation.heart import Heart

FAMILIES = {
    "normal": ["normal"],
    "ischaemic": ["lad-proximal", "rca", "lcx"],
    "dilated": ["dilated", "bundle-branch-block"],
}


def tracked(study, **settings):
    truth = study.true_points()
    result = cardiacmotion.track(study.sequence, study.labels(), study.landmarks(), **settings)
    return truth, result.trajectories(truth[0])


def spread(values):
    """The median and the interquartile range, as in the paper."""
    low, middle, high = np.percentile(values, [25, 50, 75])
    return f"{middle:.2f} ± {high - low:.2f}"


def run():
    echo = Echo(frames=16, voxel_mm=1.2, seed=7)
    studies = {name: simulate_echo(Heart.of_family(name), echo) for names in FAMILIES.values() for name in names}
    for title, setting, choices in (
        ("Table 5: constraints", "constraints", ("out", "in", "balance", "loop")),
        ("Table 6: features", "feature", ("shape-context", "gradient-histogram", "correlation", "autoencoder")),
    ):
        rows = []
        for choice in choices:
            with patch.object(tracking, "SURE_SHARE", 0):  # no step is mended, so the network's own are measured
                truth, found = tracked(studies["rca"], refine=False, **{setting: choice})
            miss = np.linalg.norm(found - truth, axis=-1)
            rows.append([f"`{choice}`", spread(miss[1:]), spread(miss[round(0.375 * echo.frames)]), spread(miss[-1])])
        table(f"{title}, `--no-refine`", [setting, "all frames, mm", "end-systole", "last frame"], rows)

    for title, refine in (("`--no-refine`", False), ("default", True)):
        curves = {name: [regional_strains(p) for p in tracked(study, refine=refine)] for name, study in studies.items()}
        rows = []
        for group, names in (FAMILIES | {"all": list(studies)}).items():
            true, found = (np.concatenate([curves[name][n] for name in names], axis=2) for n in (0, 1))
            alike = [
                [np.corrcoef(*pair)[0, 1] for pair in zip(a.T, b.T, strict=True)]
                for a, b in zip(true, found, strict=True)
            ]
            measures = {
                "8: absolute difference": np.abs(found - true)[:, 1:],
                "9: difference": (found - true)[:, 1:],
                "10: correlation": alike,
            }
            rows += [[name, group, *map(spread, values)] for name, values in measures.items()]
        table(
            f"Tables 8 to 10, {title}",
            ["table", "hearts", *ERROR_TITLES[1:]],
            sorted(rows, key=lambda row: int(row[0].split(":")[0])),
        )


@needs("simulated")
def stages():
    def no_slide(projections, features, paths):
        return np.stack([projections.reshape(-1, 3)[paths[0]]] * len(paths))

    no_tracks = patch.object(Fit, "follow", lambda self, tracks, start: start)
    no_pull = patch.dict(vars(parameters.ECHO.weights), tracks_across=0, tracks_along=0)
    variants = {
        "prediction": (False, no_tracks),
        "+ segmentation": (False, patch.object(tracking, "_walk", no_slide)),
        "+ flow network (`--no-refine`)": (False,),
        "+ refinement (default)": (True,),
        "default, without the flow network": (True, patch.object(tracking, "_walk", no_slide)),
        "default, without that or segmentation": (True, no_tracks, no_pull),
        "default, leaving the clutter in": (True, patch.object(scales, "find_clutter", lambda *_: None)),
        "default, with a beam of no width": (True, patch.object(fitting, "speckle_depths", lambda *_: None)),
    }
    rows = []
    for name in ("echo-normal", "echo-infarct", "echo-poor"):
        case = Case.named(name)
        for title, (refine, *changes) in variants.items():
            with ExitStack() as stack:
                for change in changes:
                    stack.enter_context(change)
                found = cardiacmotion.track(*case.inputs, refine=refine).trajectories(case.true_points[0])
            rows.append([name, title, *errors(case.true_points, found)])
    table("What each stage adds", ["case", "stages", *ERROR_TITLES], rows)
