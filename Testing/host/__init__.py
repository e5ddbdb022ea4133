"""Stands in for the Slicer desktop: real MRML from slicer-core, and real Qt used as PythonQt would allow."""
