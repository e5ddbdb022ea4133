"""Sequences, grids, readers and writers. All positions are LPS millimetres."""
