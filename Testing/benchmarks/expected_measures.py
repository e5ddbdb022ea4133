"""The derived measures against simulated hearts. The truth is from their lattices, by none of the product's code."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from cases import GIVEN, Case
from public import needs
from running import table
from scipy.interpolate import CubicSpline
from scoring import ANGLES, LAYERS, LEVELS

import cardiacmotion
from cardiacmotion.io.markups import read_point_list
from cardiacmotion.simulation.cine import Cine, simulate_cine
from cardiacmotion.simulation.echo import Echo, simulate_echo
from cardiacmotion.simulation.heart import LIFELIKE, Heart, _ease
from cardiacmotion.simulation.study import BEAT_MS
from cardiacmotion.strain.beat import Beat
from cardiacmotion.strain.figures import FIGURES
from cardiacmotion.strain.rates import rates_per_s
from cardiacmotion.strain.timing import mechanical_dispersion_ms, times_to_shortest_ms
from cardiacmotion.study.result import beat_of
from cardiacmotion.study.tables import result_tables

PHASES = np.arange(160) / 160
GIVEN_BEAT_MS = 880.0
RINGS = {"basal": slice(0, 6), "mid": slice(6, 12), "apical": slice(12, 16), "16_segment": slice(0, 16)}
WAVES = ("systolic", "early_diastolic", "late_diastolic")
FLOWS = ("peak_ejection_rate_ml_per_s", "early_filling_rate_ml_per_s", "atrial_filling_rate_ml_per_s")


@dataclass(frozen=True)
class Varied(Heart):
    """A heart with another pattern of filling, or of long-axis shortening."""

    atrial_share: float = 0.22
    early_ends: float = 0.45
    atrial_starts: float = 0.7
    """Both are shares of diastole."""
    basal_loss: float = 0.0
    """How much of its shortening the wall lacks above the apical third, as in amyloidosis."""

    def activation(self, phase):
        phase = np.asarray(phase) % 1
        filling = (phase - self.systole) / (1 - self.systole)
        early, atrial = (
            _ease(filling / self.early_ends),
            _ease((filling - self.atrial_starts) / (1 - self.atrial_starts)),
        )
        return _ease(phase / self.systole) - (1 - self.atrial_share) * early - self.atrial_share * atrial

    def _slide(self, angle, z):
        usual, above_mm = super()._slide(angle, z), 4 * np.logaddexp(0, (z - 0.35 * self.length_mm) / 4)

        def at(phase):
            turn, rise = usual(phase)
            return turn, rise + 1.25 * self.basal_loss * self.shortening * self.activation(phase) * above_mm

        return at


NORMAL = Varied(70, 22, 9, **LIFELIKE)
FRAMES = (12, 16, 20, 30, 50)
HEARTS = {
    "slow relaxation": replace(NORMAL, atrial_share=0.5, early_ends=0.65),
    "fused waves": replace(NORMAL, systole=0.5, atrial_share=0.4, early_ends=0.85, atrial_starts=0.35),
    "no atrial wave": replace(NORMAL, atrial_share=0.0),
    "apical sparing": replace(NORMAL, ejection=0.5, shortening=0.24, basal_loss=0.9),
    "a late lateral wall": replace(NORMAL, ejection=0.4, shortening=0.11, lateral_delay=0.14),
}


def simulated(heart, modality, frames):
    if modality == "echo":
        return simulate_echo(heart, Echo(frames, voxel_mm=1.4, seed=frames))
    return simulate_cine(heart, Cine(frames, 1.8, seed=frames, long_axes=("2ch", "4ch") * (modality == "cine")))


def true_measures(points, apex, base, edv_ml, beat_ms):
    """The figures by name, and each segment's thickness and peak rates, from a lattice at each of `PHASES`."""
    turned = np.roll(points, -1, axis=3)
    centres = (points + turned)[:, :, 1:] / 4 + (points + turned)[:, :, :-1] / 4
    around, along = (
        (turned - points)[:, :, 1:] / 2 + (turned - points)[:, :, :-1] / 2,
        np.diff(points + turned, axis=2) / 2,
    )
    normals = np.cross(around, along)
    areas = np.linalg.norm(normals[:, 1], axis=-1)
    thickness = np.abs(((centres[:, 2] - centres[:, 0]) * normals[:, 1]).sum(axis=-1)) / areas
    lines = np.linalg.norm([along, around], axis=-1)
    layers = 100 * (lines / lines[:, :1] - 1)
    strain = np.stack(
        [*np.einsum("l,ctl...->ct...", np.array([1, 4, 1]) / 6, layers), 100 * (thickness / thickness[0] - 1)]
    )

    length_mm = np.linalg.norm(base - apex)
    level, degrees = (centres[0, 1] - apex) @ (base - apex) / length_mm**2, 12 + 12 * np.arange(ANGLES)
    sixth, quarter = (degrees + 30) // 60 % 6, (degrees + 45) // 90 % 4
    segments = np.select([level > 2 / 3, level > 1 / 3, level > 0], [sixth, 6 + sixth, 12 + quarter], 16)
    by_length = lines[0, 0, 1].mean(axis=1, keepdims=True) * areas[0] / areas[0].mean(axis=1, keepdims=True)
    weights = np.array([*(areas[0] * (segments == n) for n in range(16)), by_length * (segments < 16)])

    def means(cells):
        return np.einsum("...la,sla->...s", cells, weights) / weights.sum(axis=(1, 2))

    rim = points[:, 0, 0].mean(axis=1)[:, None, None]
    cavity = ((centres[:, 0] - rim) * normals[:, 0]).sum(axis=(1, 2, 3))
    cavity, curves, lining = edv_ml * cavity / cavity[0], means(strain), means(layers[:, :, 0])[..., 16]
    es, thick = cavity.argmin(), means(thickness)
    pause = es + round(0.69 * (len(PHASES) - es))

    def peaks(values):
        rates = (np.roll(values, -1, axis=0) - values) * len(PHASES) * 1000 / beat_ms
        return np.array([rates[:es].min(axis=0), rates[es:pause].max(axis=0), rates[pause:].max(axis=0)])

    found = {
        "sv_ml": edv_ml - cavity[es],
        "cardiac_output_l_per_min": (edv_ml - cavity[es]) * 60 / beat_ms,
        "gls_endocardial_percent": lining[0, es],
        "gcs_endocardial_percent": lining[1, es],
        "gls_peak_percent": curves[0, :, 16].min(),
        "gls_endocardial_peak_percent": lining[0].min(),
        "apical_sparing_ratio": sparing(curves[0, es]),
        "wall_thickness_ed_mm": thick[0, 16],
        "wall_thickness_es_mm": thick[es, 16],
        "wall_thickening_percent": 100 * (thick[es, 16] / thick[0, 16] - 1),
        "sphericity_index": 6000 * edv_ml / np.pi / length_mm**3,
        "peak_filling_rate_ml_per_s": peaks(cavity)[1:].max(),
        **dict(zip(FLOWS, np.abs(peaks(cavity)), strict=True)),
        "mechanical_dispersion_ms": PHASES[curves[0, :, :16].argmin(axis=0)].std(ddof=1) * beat_ms,
        "segment thickness": thick[[0, es], :16],
        "segment rates": peaks(curves[0, :, :16] / 100),
    }
    for name, sign, curve in zip(("ls", "cs", "rs"), (1, 1, -1), curves, strict=True):
        found |= {f"{name}_{ring}_percent": curve[es, part].mean() for ring, part in RINGS.items()}
        rates = sign * peaks(sign * curve[:, 16] / 100)
        found |= {f"{name}_rate_{wave}_per_s": rate for wave, rate in zip(WAVES, rates, strict=True)}
    return found


def sparing(segments):
    return segments[12:16].mean() / (segments[:6].mean() + segments[6:12].mean())


def analysed(heart, modality, frames):
    study = simulated(heart, modality, frames)
    method = cardiacmotion.track if modality == "echo" else cardiacmotion.fit
    return method(study.sequence, study.labels(), study.landmarks())


@cache
def own(heart, modality, frames=24):
    """The result and the truth."""
    points, marks = np.stack([heart.move(heart.lattice(), phase) for phase in PHASES]), heart.landmarks()
    edv_ml = 2 / 3 * np.pi * heart.radius_mm**2 * heart.length_mm / 1000
    return analysed(heart, modality, frames), true_measures(points, marks["apex"], marks["base"], edv_ml, BEAT_MS)


def given(name, **options):
    """The same. Between their frames, the true points are interpolated."""
    case = Case.named(name)
    points, marks = case.true_points.reshape(-1, LAYERS, LEVELS, ANGLES, 3), dict(read_point_list(case.inputs[2]))
    course = CubicSpline(np.linspace(0, 1, len(points) + 1), [*points, points[0]], bc_type="periodic")
    truth = true_measures(course(PHASES), marks["apex"], marks["base"], case.true_figures["edv_ml"], GIVEN_BEAT_MS)
    return case.analysed(**options), truth


def figure(result, name):
    return np.array(result.summary[name], float)[()]


def misses(result, truth):
    """By label: in the figure's unit, but rates in percent of the truth."""
    found = {}
    for name, entry in FIGURES.items():
        if name in truth and name.endswith("per_s"):
            found[f"{entry.label}, % of it"] = 100 * (figure(result, name) / truth[name] - 1)
        elif name in truth:
            found[f"{entry.label}, {entry.unit}".strip(", ").replace("%", "points")] = (
                figure(result, name) - truth[name]
            )
    thickness, peaks = result_tables(result)["thickness"], result.peaks()
    for phase, true in zip(("ed", "es"), truth["segment thickness"], strict=True):
        found[f"A segment's thickness at {phase.upper()}, mm"] = thickness[f"thickness_{phase}_mm"][:16] - true
    for wave, true in zip(WAVES, truth["segment rates"], strict=True):
        rates = peaks[f"peak_{wave}_rate_per_s"][:16, 2]
        found[f"A segment's {wave.replace('_', ' ')} longitudinal rate, 1/s"] = np.abs(rates) - np.abs(true)
    return found


@needs("simulated")
def accuracy():
    cines = [name for name in GIVEN if name.startswith("cine")]
    groups = {
        "cine with long axes": [misses(*given(name)) for name in cines],
        "a stack alone": [misses(*given(name, long_axis=[])) for name in cines],
        "4D echo": [misses(*given(name)) for name in GIVEN if name not in cines],
    }

    def cell(errors):
        errors = np.ravel(errors)[np.isfinite(errors).ravel()]
        if not len(errors):
            return "left out"
        size = np.abs(errors).mean()
        digits = 2 if size < 0.5 else 1 if size < 5 else 0
        return f"{errors.mean():+.{digits}f} / {size:.{digits}f}"

    rows = [
        [label, *(cell([each[label] for each in group]) for group in groups.values())] for label in groups["4D echo"][0]
    ]
    table("Derived measures on the given simulations: mean error / mean absolute error", ["figure", *groups], rows)


def sampling():
    """With no tracking: the worst loss of each peak rate, wherever the frames fall."""
    windows, rows = ((0, 0.375), (0.375, 0.75), (0.8, 1)), []
    true = np.abs(np.gradient(NORMAL.activation(np.arange(1000) / 1000))) * 1000
    for frames in (8, 10, 12, 14, 16, 20, 30):
        beat, errors = Beat(frames, 0, frames // 3, 1000 * np.arange(frames) / frames, True), []
        for start in np.arange(10) / 10 / frames:
            curve = NORMAL.activation(start + np.arange(frames) / frames)
            rates = np.abs(rates_per_s(curve, beat, np.arange(1000) - 1000 * start))
            parts = (slice(round(1000 * first), round(1000 * last)) for first, last in windows)
            errors.append([100 * (rates[part].max() / true[part].max() - 1) for part in parts])
        rows.append([frames, *np.min(errors, axis=0)])
    table("What the frames alone take from a peak rate at worst, %", ["frames", "systolic", "early", "atrial"], rows)


def frame_rates():
    rows = []
    for modality in ("cine", "echo"):
        for frames in FRAMES:
            result, truth = own(NORMAL, modality, frames)
            curve, es = result.measures.segments["global"][:, 2], result.measures.es_frame
            steps = np.abs(np.roll(curve, -1) - curve) * frames * 10 / BEAT_MS
            plain = [part.max() for part in np.split(steps, [es, round(0.78 * frames)])]
            names = [f"ls_rate_{wave}_per_s" for wave in WAVES]
            ours = [100 * (figure(result, name) / truth[name] - 1) for name in (*FLOWS, *names)]
            others = [100 * (rate / abs(truth[name]) - 1) for rate, name in zip(plain, names, strict=True)]
            rows.append([modality, frames, *(" / ".join(map(whole, three)) for three in (ours[:3], ours[3:], others))])
    head = ["images", "frames", "volume", "longitudinal strain", "the same, from neighbouring frames"]
    table("Error of the systolic / early / atrial peak rates, %", head, rows)


def whole(value):
    return "–" if np.isnan(value) else f"{value:+.0f}"


def patterns():
    """Sparing and dispersion that are left out for the kind of images are shown as they would be, with an asterisk."""
    names, rows = (*FLOWS[1:], "apical_sparing_ratio", "mechanical_dispersion_ms"), []
    for title, heart in HEARTS.items():
        for modality in ("cine", "echo", *["stack"] * bool(heart.basal_loss or heart.lateral_delay)):
            result, truth = own(heart, modality)
            strain, beat = result.measures.segments.strain[:, :16, 2], beat_of(result)
            unchecked = sparing(strain[beat.es]), mechanical_dispersion_ms(times_to_shortest_ms(strain, beat))
            cells = []
            for name, anyway in zip(names, (np.nan, np.nan, *unchecked), strict=True):
                ours, text = figure(result, name), FIGURES[name].text
                shown = f"{text(anyway)}*" if np.isnan(ours) and np.isfinite(anyway) else text(ours)
                cells.append(f"{shown} / {text(truth[name])}")
            rows.append([title, modality, *cells])
    table(
        "Hearts with a pattern: ours / the truth", ["heart", "images", *(FIGURES[name].label for name in names)], rows
    )


def run():
    for part in (accuracy, sampling, frame_rates, patterns):
        part()
