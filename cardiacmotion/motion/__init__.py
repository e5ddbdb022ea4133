"""A displacement field through the beat, and what it carries. Nothing here estimates it."""
