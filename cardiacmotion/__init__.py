"""Left-ventricle motion and strain from 4D echo and cine MR."""

__version__ = "0.1.0"
