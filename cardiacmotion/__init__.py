"""Left-ventricle motion and strain from 4D echo and cine MR.

```python
result = cardiacmotion.track("echo.seq.nrrd", "outline.seg.nrrd", "landmarks.mrk.json")
result.save("result")
cardiacmotion.load("result").summary["gls_percent"]
```
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from cardiacmotion.errors import InputError as InputError

if TYPE_CHECKING:
    from cardiacmotion.commands.atlases import build_atlas as build_atlas
    from cardiacmotion.commands.atlases import compare_to_atlas as compare_to_atlas
    from cardiacmotion.commands.batch import batch as batch
    from cardiacmotion.commands.compare import compare as compare
    from cardiacmotion.commands.corrections import correct as correct
    from cardiacmotion.commands.loading import load as load
    from cardiacmotion.commands.markers import markers as markers
    from cardiacmotion.commands.outlines import outline as outline
    from cardiacmotion.commands.synthesis import simulate_from_atlas as simulate_from_atlas
    from cardiacmotion.commands.trackers import fit as fit
    from cardiacmotion.commands.trackers import track as track

__version__ = "0.1.0"

_MODULES = {
    "batch": "batch",
    "build_atlas": "atlases",
    "compare": "compare",
    "compare_to_atlas": "atlases",
    "correct": "corrections",
    "fit": "trackers",
    "load": "loading",
    "markers": "markers",
    "outline": "outlines",
    "simulate_from_atlas": "synthesis",
    "track": "trackers",
}
__all__ = ["InputError", *_MODULES]


def __getattr__(name: str) -> Any:
    """Import on first use, so that the package opens at once and without its dependencies."""
    if name not in _MODULES:
        raise AttributeError(f"module 'cardiacmotion' has no attribute {name!r}")
    return getattr(import_module(f"cardiacmotion.commands.{_MODULES[name]}"), name)
