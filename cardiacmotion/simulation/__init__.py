"""A beating ventricle whose motion is known exactly. No tracker imports this package."""
