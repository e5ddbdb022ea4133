"""Grids, views and modalities, and sampling them at any scale. All positions are LPS millimetres."""
