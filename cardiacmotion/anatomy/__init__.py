"""The ventricle on the outlined frame: its axes, coordinates, AHA segments and wall mesh."""
