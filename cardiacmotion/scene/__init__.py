"""Slicer's logics and panels, and the child process that does their long work."""
