"""Intervals, tests, thresholds, mistakes and slices, all from pairs and counts."""
