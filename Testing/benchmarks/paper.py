"""The echo paper's tables, and what each stage adds, on our simulations of its families."""

from unittest.mock import patch

import numpy as np
from shared import ERROR_TITLES, errors, scorer, simulated, table

import cardiacmotion
from cardiacmotion.flow import pipeline, tracking
from cardiacmotion.motion import recipes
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
            truth, found = tracked(studies["rca"], refine=False, **{setting: choice})
            miss = np.linalg.norm(found - truth, axis=-1)
            rows.append([f"`{choice}`", spread(miss[1:]), spread(miss[round(0.375 * echo.frames)]), spread(miss[-1])])
        table(f"{title}, `--no-refine`", [setting, "all frames, mm", "end-systole", "last frame"], rows)

    for title, refine in (("`--no-refine`", False), ("default", True)):
        curves = {
            name: [scorer()["segment_strains"](p) for p in tracked(study, refine=refine)]
            for name, study in studies.items()
        }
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


def stages():
    def prediction_only(wall, tracks, cycle, recipe, start):
        return start

    def no_slide(feet, features, paths):
        return np.stack([feet.reshape(-1, 3)[paths[0]]] * len(paths))

    variants = {
        "prediction": (False, patch.object(pipeline, "fit_tracks", prediction_only)),
        "+ segmentation": (False, patch.object(tracking, "_walk", no_slide)),
        "+ flow network (`--no-refine`)": (False, patch.dict({})),
        "+ refinement (default)": (True, patch.dict({})),
        "refinement from the prediction, without tracks": (
            True,
            patch.object(pipeline, "fit_tracks", _widened(pipeline.fit_tracks)),
        ),
    }
    rows = []
    for name in ("echo-normal", "echo-infarct"):
        truth = np.load(simulated(name)[0].parent / "true-points.npy")
        for title, (refine, change) in variants.items():
            weights = (0, 0) if "without" in title else recipes.ECHO.tracks_with_image
            with change, patch.dict(vars(recipes.ECHO), tracks_with_image=weights):
                found = cardiacmotion.track(*simulated(name), refine=refine).trajectories(truth[0])
            rows.append([name, title, *errors(truth, found)])
    table("What each stage adds", ["case", "stages", *ERROR_TITLES], rows)


def _widened(fit_tracks):
    def start_only(wall, tracks, cycle, recipe, start):
        fitted = fit_tracks(wall, tracks, cycle, recipe, start)
        return type(fitted)(fitted.basis, fitted.basis.widen(start.coefficients))

    return start_only
