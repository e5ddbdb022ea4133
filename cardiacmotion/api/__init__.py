"""The public calls. Each takes files or the engine's objects, and returns an object with `save`."""
