"""Runs the subjects of a manifest."""
