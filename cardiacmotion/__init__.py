"""Left-ventricle motion and strain from 4D echo and cine MR.

```python
import cardiacmotion

result = cardiacmotion.fit("exam/")
result.save("result")
cardiacmotion.load("result").summary["gls_percent"]
```

Points are in LPS millimetres, and strains in percent. Frames count from 0, in the input's own order. An axis of four
strains is always radial, circumferential, longitudinal, area. In an array, NaN marks what was not measured.

A `result` or an `atlas` can be given as its folder or as the object. A `progress` function is called with a stage's
name and the share of the work that is done, and may raise to stop the work. Each object with a `save` also has
`describe()`, which gives the lines that the command prints.
"""

import logging
from importlib import import_module
from typing import TYPE_CHECKING, Any

from cardiacmotion.errors import InputError as InputError

if TYPE_CHECKING:
    from cardiacmotion.api.atlases import build_atlas as build_atlas
    from cardiacmotion.api.atlases import compare_to_atlas as compare_to_atlas
    from cardiacmotion.api.atlases import simulate_from_atlas as simulate_from_atlas
    from cardiacmotion.api.batches import batch as batch
    from cardiacmotion.api.comparisons import combine as combine
    from cardiacmotion.api.comparisons import compare as compare
    from cardiacmotion.api.comparisons import markers as markers
    from cardiacmotion.api.dicom import to_dicom as to_dicom
    from cardiacmotion.api.loading import load as load
    from cardiacmotion.api.outlines import find_landmarks as find_landmarks
    from cardiacmotion.api.outlines import outline as outline
    from cardiacmotion.api.results import correct as correct
    from cardiacmotion.api.results import fit as fit
    from cardiacmotion.api.results import track as track
    from cardiacmotion.api.series import series as series
    from cardiacmotion.api.statistics import stats as stats

__version__ = "0.8.0"
logging.getLogger(__name__).addHandler(logging.NullHandler())

_MODULES = {
    "batch": "batches",
    "build_atlas": "atlases",
    "combine": "comparisons",
    "compare": "comparisons",
    "compare_to_atlas": "atlases",
    "correct": "results",
    "find_landmarks": "outlines",
    "fit": "results",
    "load": "loading",
    "markers": "comparisons",
    "outline": "outlines",
    "series": "series",
    "simulate_from_atlas": "atlases",
    "stats": "statistics",
    "to_dicom": "dicom",
    "track": "results",
}
__all__ = ["InputError", *_MODULES]


def __getattr__(name: str) -> Any:
    """Import on first use, so that the package opens at once and without its dependencies."""
    if name not in _MODULES:
        raise AttributeError(f"module 'cardiacmotion' has no attribute {name!r}")
    return getattr(import_module(f"cardiacmotion.api.{_MODULES[name]}"), name)
