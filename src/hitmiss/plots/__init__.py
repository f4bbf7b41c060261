"""Plots, drawn with Matplotlib. Each takes `ax=` and returns the axes that it drew on."""

from hitmiss.plots.canvas import save
from hitmiss.plots.fbeta import heatmap, landscape, surface
from hitmiss.plots.harmonic import means
from hitmiss.plots.intervals import compare, labels
from hitmiss.plots.matrix import confusion
from hitmiss.plots.sweeps import curve, threshold

__all__ = [
    "compare",
    "confusion",
    "curve",
    "heatmap",
    "labels",
    "landscape",
    "means",
    "save",
    "surface",
    "threshold",
]
