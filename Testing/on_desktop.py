"""Runs the modules' own test classes inside a Slicer desktop. `make test-slicer` starts it."""

import sys
import traceback

import slicer

if __name__ == "__main__":
    try:
        for name in ("CardiacFlowTracking", "PolyaffineAtlas"):
            slicer.util.getModuleWidget(name)
            slicer.selfTests[name]()
    except Exception:
        traceback.print_exc()
        sys.exit(1)
    sys.exit(0)
