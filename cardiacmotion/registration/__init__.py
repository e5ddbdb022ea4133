"""The one fit: a basis of wall motions, a sum of energies over views and frames, and its solver."""
