"""Measures of a motion: strain, volumes, twist, timing and tracking quality."""
