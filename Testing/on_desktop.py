"""Runs the modules' own test classes inside a Slicer desktop. `make test-slicer` starts it."""

import sys
import traceback

import slicer

if __name__ == "__main__":
    try:
        for name, last_part in (("CardiacFlowTracking", "markers"), ("PolyaffineAtlas", "atlas")):
            widget = slicer.util.getModuleWidget(name)
            assert hasattr(widget, last_part), f"{name}'s panel failed to set up"  # Slicer only prints why
            slicer.selfTests[name]()
            widget.view.refresh()
    except Exception:
        traceback.print_exc()
        sys.exit(1)
    sys.exit(0)
