"""Flow network tracking (Parajuli et al.): surface points matched through the whole cycle at once."""
