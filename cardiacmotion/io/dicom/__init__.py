"""DICOM cine stacks and echo. Only geometry, times and pixels are kept from the files."""
