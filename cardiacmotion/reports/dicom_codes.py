"""The codes of figures, units and AHA segments. What the standard has no code for is in a private scheme."""

from pydicom.sr.codedict import codes
from pydicom.sr.coding import Code

from cardiacmotion.anatomy.segments import APEX, NAMES
from cardiacmotion.strain.figures import FIGURES

PRIVATE = "99CARDIACMOTION"
QUALITATIVE_EVALUATIONS = Code("C0034375", "UMLS", "Qualitative Evaluations")
"""TID 1500's heading for findings in words, which pydicom lacks."""
CYCLE_POINT = codes.SCT.CardiovascularCyclePoint._replace(meaning="Cardiac Cycle Point")
PROCEDURES = {"cine": codes.SCT.CardiacMRI, "ct": codes.SCT.CardiacCT, "echo": codes.SCT.Echocardiography}
GLOBAL_STRAINS = {"gls_percent": "longitudinal", "gcs_percent": "circumferential", "grs_percent": "radial"}
LAGRANGIAN = {
    "longitudinal": codes.DCM.LongitudinalLagrangianStrain,
    "circumferential": codes.DCM.CircumferentialLagrangianStrain,
    "radial": codes.DCM.RadialLagrangianStrain,
}
"""Cardiology's Lagrangian strain is engineering strain, and not Green-Lagrange's."""
STANDARD = {
    "ef_percent": codes.SCT.CardiacEjectionFraction,
    "edv_ml": codes.LN.LeftVentricularEDVolume,
    "esv_ml": codes.LN.LeftVentricularESVolume,
    "sv_ml": codes.SCT.StrokeVolume,
    "mass_g": codes.LN.LeftVentricleMass,
    "heart_rate_per_min": codes.LN.HeartRate,
    "cardiac_output_l_per_min": codes.SCT.CardiacOutput,
    "sv_ml_per_m2": codes.SCT.StrokeIndex,
    "cardiac_index_l_per_min_per_m2": codes.SCT.CardiacIndex,
    "wall_thickening_percent": codes.LN.PercentThickening,
    "peak_ejection_rate_ml_per_s": codes.DCM.PeakEjectionRate,
    "peak_filling_rate_ml_per_s": codes.DCM.PeakFillingRate,
    "mechanical_dispersion_ms": codes.DCM.MechanicalDispersion,
}
UCUM = {"": "{ratio}", "beats/min": "/min", "1/s": "/s", "% of cycle": "%"}
"""Of the units that are not UCUM's once they are spelt in ASCII."""


def figure_code(name: str, definition: str) -> Code:
    """`definition` is that of strain."""
    if name in GLOBAL_STRAINS and definition == "engineering":
        return LAGRANGIAN[GLOBAL_STRAINS[name]]
    if name == "gls_peak_percent" and definition == "engineering":
        return codes.DCM.PeakLongitudinalLagrangianStrain
    return STANDARD.get(name) or Code(name, PRIVATE, FIGURES[name].label)


def strain_code(component: str, definition: str) -> Code:
    """Of a segment."""
    if component in LAGRANGIAN and definition == "engineering":
        return LAGRANGIAN[component]
    return Code(f"{component}_percent", PRIVATE, f"{component.capitalize()} strain")


def strain_method(definition: str, layer: str) -> Code:
    return Code(f"{definition}/{layer}", PRIVATE, f"{definition.title()} strain, {layer}")


def unit_code(unit: str) -> Code:
    """Of a `Figure`.

    >>> [unit_code(unit).value for unit in ("ml/m²", "°/cm", "beats/min")]
    ['ml/m2', 'deg/cm', '/min']
    """
    value = UCUM.get(unit) or unit.replace("²", "2").replace("°", "deg")
    return Code(value, "UCUM", value.strip("{}"))


def segment_code(number: int) -> Code:
    """From CID 3717, whose keywords spell the segments' names."""
    keyword = f"LeftVentricle{NAMES[number - 1].title().replace(' ', '')}Segment"
    return getattr(codes.cid3717, "ApexOfLeftVentricle" if number == APEX else keyword)
