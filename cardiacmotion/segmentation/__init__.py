"""Carries the one outline through the cycle (Huang et al. 2014, as Parajuli et al. use it)."""
