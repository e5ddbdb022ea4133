"""What sort of acquisition an image belongs to, by its header. A cardiac exam has many in the cine's own planes."""

import re
from collections.abc import Callable
from typing import Any

Find = Callable[..., Any]
"""Gives the value of the first of some DICOM keywords that an image has, or None."""
CINE, DERIVED, STRESS, TAGGED = "cine", "derived", "stress cine", "tagged"
FLOW, PHASE, PERFUSION, MAPPING, ENHANCEMENT = "flow", "phase images", "perfusion", "mapping", "late enhancement"
PREPARED, ONE_PHASE = "inversion recovery", "one phase of many beats"
NAMED = {
    PERFUSION: r"perf|first pass",
    MAPPING: r"molli|sasha|\bt ?[12] ?(star |rho )?map|\bmap(s|ping)?\b|\bt ?2 ?star|look locker|\bti scout",
    ENHANCEMENT: r"\b(lge|psir|mde)\b|delayed enh|late (gad|enh)",
}
"""These count only in a name that does not also say cine, as "cine after perfusion" does."""


def kind_of(find: Find) -> str:
    image_type = str(find("FrameType", "ImageType") or "").upper()
    types = set(re.findall(r"[A-Z0-9_]+", image_type))
    name = " ".join(str(find(word) or "") for word in ("SeriesDescription", "SequenceName", "ScanOptions"))
    name = re.sub(r"[^a-z0-9]+", " ", name.lower())
    if find("Modality") in ("CT", "US"):
        return DERIVED if "DERIVED" in types else CINE
    if types & {"P", "PHASE"} or find("ComplexImageComponent") == "PHASE":
        return PHASE
    tagged = find("TaggingDelay", "TagSpacingFirstDimension") or find("Tagging") not in (None, "NONE")
    if tagged or re.search(r"(?<![a-z])tag|spamm|\b(dense|senc)\b", name):
        return TAGGED
    encoded = find("PhaseContrast") == "YES" or types & {"PCA", "VELOCITY", "FLOW_ENCODED"}
    if encoded or re.search(r"(\b|q|4d)flow(?! ?comp)|venc|phase contrast|\bv\d{2,3}(in|rl|ap|fh)\b", name):
        return FLOW
    for kind, words in NAMED.items():
        if re.search(words, f"{name * ('cine' not in name)} {image_type.lower().replace('_', ' ')}"):
            return kind
    inverted = find("InversionRecovery") == "YES" or "IR" in str(find("ScanningSequence"))
    if inverted or (float(find("InversionTime") or 0) > 0 and "cine" not in name):
        return PREPARED
    return DERIVED if "DERIVED" in types else STRESS if re.search(r"stress|dobut", name) else CINE
