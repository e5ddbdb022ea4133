"""Trains the two networks that find the heart, on random simulated chests. It is not part of the installed package."""
