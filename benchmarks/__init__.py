"""Measurements of speed, memory and statistical coverage."""
