"""Every setting, declared once. The command line and the manual are made from these fields."""

import math
import re
import typing
from dataclasses import Field, dataclass, field, fields, replace
from numbers import Integral, Real
from typing import Any, Self

from cardiacmotion.errors import InputError

MODALITIES = ("echo", "cine", "ct")
APICAL_VIEWS = ("2ch", "3ch", "4ch")


def _setting(
    default: Any, meaning: str, choices: tuple[str, ...] = (), within: tuple[float, float] | None = None
) -> Any:
    return field(default=default, metadata={"meaning": meaning, "choices": choices, "within": within})


@dataclass(frozen=True)
class Checked:
    """Settings whose types, choices and ranges are checked when they are made."""

    def __post_init__(self) -> None:
        for setting in fields(self):
            value = getattr(self, setting.name)
            if value is not None or setting.default is not None:
                object.__setattr__(self, setting.name, _checked(setting, value))


@dataclass(frozen=True)
class Settings(Checked):
    """What every tracker takes."""

    reference_frame: int | None = _setting(
        None,
        "the frame that is outlined, counting from 0; by default the one that the inputs show, or else 0",
    )
    modality: str | None = _setting(None, "what the images are; by default from the header or the pixels", MODALITIES)
    view: str | None = _setting(None, "the sequence is one apical plane: a 2D clip of this view", APICAL_VIEWS)
    display: str | None = _setting(
        None,
        "of that plane, turned apex up: usual has the septum, inferior or inferolateral wall on the left; "
        "by default as echo is usually shown, if a four-chamber image agrees",
        ("usual", "mirrored"),
    )
    exclude_slices: str | None = _setting(
        None, "slices of a stack to leave out, as for an artefact: their numbers from 0, with commas between"
    )
    refine: bool = _setting(True, "refine the paper's motion against the images")
    check: bool = _setting(True, "refuse an outline, landmarks or an order of frames that the images contradict")
    ed_frame: int | None = _setting(None, "end-diastole; by default the frame with the largest cavity")
    es_frame: int | None = _setting(None, "end-systole; by default the frame with the smallest cavity")
    frame_time_ms: float | None = _setting(
        None, "time from one frame to the next, in ms; by default the header's, or unknown", within=(0.1, 2000)
    )
    body_surface_m2: float | None = _setting(None, "body surface area in m², to index volumes", within=(0.001, 4))
    strain: str = _setting("engineering", "the definition of strain", ("engineering", "green-lagrange"))
    layer: str = _setting("wall", "where strain is read", ("wall", "endocardial", "mid-wall", "epicardial"))
    beats: str = _setting(
        "one", "of a clip with several beats: analyse the outlined one, or each for their spread", ("one", "each")
    )

    @property
    def excluded(self) -> tuple[int, ...]:
        return tuple(sorted({int(number) for number in re.findall(r"\d+", self.exclude_slices or "")}))

    def counted_from(self, first: int) -> Self:
        """With frame numbers that start at a later frame of the clip."""
        names = ("reference_frame", "ed_frame", "es_frame")
        return replace(self, **{name: getattr(self, name) - first for name in names if getattr(self, name) is not None})

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.ed_frame is not None and self.ed_frame == self.es_frame:
            raise InputError("end-diastole and end-systole cannot be the same frame")
        if self.view and not self.refine:
            raise InputError("--no-refine runs a paper's method alone, and neither works on one plane; leave it out")
        if not re.fullmatch(r"[0-9,; ]{0,500}", self.exclude_slices or ""):
            raise InputError("the excluded slices must be whole numbers with commas between, such as 0,7")
        if self.display and not self.view:
            raise InputError("--display is for one plane, and needs --view")


@dataclass(frozen=True)
class TrackSettings(Settings):
    """Flow network tracking."""

    feature: str = _setting(
        "correlation",
        "how surface points are compared; autoencoder needs torch",
        ("correlation", "gradient-histogram", "shape-context", "autoencoder"),
    )
    constraints: str = _setting(
        "loop", "the flow's constraints; each includes those before it", ("out", "in", "balance", "loop")
    )
    neighbours: int = _setting(4, "candidate matches kept for each point, by feature distance (NK)", within=(1, 12))
    edge_threshold: float = _setting(0.3, "edges of lower weight are dropped (P_th)", within=(0, 1))
    surface_points: int = _setting(1000, "points sampled on each surface in each frame", within=(50, 5000))


@dataclass(frozen=True)
class FitSettings(Settings):
    """PolyLogDemons."""


@dataclass(frozen=True)
class AtlasSettings(Checked):
    """Population models."""

    alignment: str = _setting(
        "warp",
        "how end-systole is brought to one phase: a smooth warp, one shift, or the paper's shift for each region",
        ("warp", "shift", "regional", "none"),
    )
    classifier: str = _setting("discriminant", "the classifier; 2dlda is the paper's", ("discriminant", "2dlda"))
    explained_variance: float = _setting(
        0.9, "the share of the variance between subjects that ranks are chosen to keep", within=(0.1, 1)
    )
    spatial_rank: int | None = _setting(None, "spatial modes; by default chosen from the variance", within=(1, 204))
    temporal_rank: int | None = _setting(None, "temporal modes; by default chosen from the variance", within=(1, 30))
    subject_rank: int | None = _setting(
        None, "subject modes, and CP's rank; by default chosen from the variance", within=(1, 50)
    )
    permutations: int = _setting(199, "shuffles of the groups for the permutation test", within=(1, 10_000))
    mix_modalities: bool = _setting(False, "allow echo and cine in one atlas, which may then learn the modality")


@dataclass(frozen=True)
class BatchSettings(Checked):
    """Where a batch runs."""

    scheduler: str | None = _setting(None, "the address of a Dask scheduler whose workers share the batch's files")
    workers: int | None = _setting(None, "a batch's processes; by default as many as the cores and memory allow")


@dataclass(frozen=True)
class StatsSettings(Checked):
    """A cohort's statistics."""

    by: str | None = _setting(None, "the column that gives the groups; by default 'group'")
    reference: str | None = _setting(None, "the group that each other is compared with; by default every pair is")
    figures: str | None = _setting(None, "the figures, with commas between, such as EF,GLS; by default all")
    only: str | None = _setting(None, "the subjects to keep, as COLUMN=VALUE with commas between; by default all")
    test: str = _setting("welch", "Welch's tests of means, or Kruskal-Wallis and Mann-Whitney", ("welch", "rank"))
    correction: str = _setting(
        "holm", "for multiple comparisons: Holm's, or Benjamini and Hochberg's false discovery rate", ("holm", "fdr")
    )
    mix: bool = _setting(False, "allow results that differ in modality, view, strain, layer or long-axis views")


SETTINGS: dict[str, type[Settings]] = {"track": TrackSettings, "fit": FitSettings, "simulate": FitSettings}


def series_numbers(text: str) -> list[int]:
    """From a command line or a manifest.

    >>> series_numbers("7; 8, 12")
    [7, 8, 12]
    """
    if not re.fullmatch(r"[,; ]*([0-9]{1,12}([,; ]+|$))+", text):
        raise InputError("the series must be whole numbers with semicolons between, such as 7;8")
    return [int(number) for number in re.findall(r"\d+", text)]


def value_type(setting: Field[Any]) -> type:
    """`int` for both `int` and `int | None`."""
    return typing.cast(type, next(iter(typing.get_args(setting.type)), setting.type))


def _checked(setting: Field[Any], value: Any) -> Any:
    name, kind = setting.name.replace("_", " "), value_type(setting)
    accepted: Any = Integral if kind is int else Real if kind is float else kind
    if not isinstance(value, accepted):
        raise InputError(f"the {name} must be of type {kind.__name__}, not {value!r}")
    choices, (low, high) = setting.metadata["choices"], setting.metadata["within"] or (-math.inf, math.inf)
    if choices and value not in choices:
        raise InputError(f"the {name} must be one of {', '.join(choices)}, not {value!r}")
    if kind in (int, float) and not low <= value <= high:
        raise InputError(f"the {name} must be from {low:g} to {high:g}, not {value!r}")
    return kind(value)


def listed(text: str | None) -> list[str]:
    return [part.strip() for part in (text or "").split(",") if part.strip()]
