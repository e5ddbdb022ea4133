"""DICOM cine stacks and 3D echo. Only geometry, times and pixels are kept from the files."""
