"""Polyaffine motion over the 17 segments, and PolyLogDemons, which fits it to images (McLeod et al.)."""
