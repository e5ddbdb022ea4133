"""Left-ventricle motion and strain from 4D echo and cine MR.

```python
result = cardiacmotion.track("echo.seq.nrrd", "outline.seg.nrrd", "landmarks.mrk.json")
result.save("result")
cardiacmotion.load("result").summary["gls_percent"]
```
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from cardiacmotion.errors import InputError

if TYPE_CHECKING:
    from cardiacmotion.commands.loading import load
    from cardiacmotion.commands.markers import markers
    from cardiacmotion.commands.trackers import fit, track

__version__ = "0.1.0"
__all__ = ["InputError", "fit", "load", "markers", "track"]

_MODULES = {"fit": "trackers", "load": "loading", "markers": "markers", "track": "trackers"}


def __getattr__(name: str) -> Any:
    """Import on first use, so that the package opens at once and without its dependencies."""
    if name not in _MODULES:
        raise AttributeError(f"module 'cardiacmotion' has no attribute {name!r}")
    return getattr(import_module(f"cardiacmotion.commands.{_MODULES[name]}"), name)
