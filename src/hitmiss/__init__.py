"""Precision, recall and F-beta for classifiers and entity extractors: the score, how sure it is, what to fix."""

from importlib import import_module
from typing import TYPE_CHECKING

from hitmiss.core.version import __version__ as __version__

if TYPE_CHECKING:
    from hitmiss import plots as plots
    from hitmiss.analysis.intervals import Interval as Interval
    from hitmiss.api.agreement import Agreement as Agreement
    from hitmiss.api.agreement import agreement as agreement
    from hitmiss.api.agreement_files import agreement_files as agreement_files
    from hitmiss.api.areas import ScoreEvaluation as ScoreEvaluation
    from hitmiss.api.areas import evaluate_scores as evaluate_scores
    from hitmiss.api.audit import audit as audit
    from hitmiss.api.audit import suspects as suspects
    from hitmiss.api.comparison import Comparison as Comparison
    from hitmiss.api.comparison import compare as compare
    from hitmiss.api.entry_points import evaluate_labels as evaluate_labels
    from hitmiss.api.entry_points import evaluate_records as evaluate_records
    from hitmiss.api.entry_points import evaluate_sets as evaluate_sets
    from hitmiss.api.entry_points import evaluate_spans as evaluate_spans
    from hitmiss.api.entry_points import evaluate_tags as evaluate_tags
    from hitmiss.api.evaluation import Evaluation as Evaluation
    from hitmiss.api.file_scores import tune_files as tune_files
    from hitmiss.api.files import evaluate_files as evaluate_files
    from hitmiss.api.papers import paper_table as paper_table
    from hitmiss.api.pick_files import pick_files as pick_files
    from hitmiss.api.picking import pick as pick
    from hitmiss.api.ranking import Ranking as Ranking
    from hitmiss.api.ranking import rank as rank
    from hitmiss.api.threshold import Threshold as Threshold
    from hitmiss.api.tune import tune_threshold as tune_threshold
    from hitmiss.core.counts import Counts as Counts
    from hitmiss.core.errors import DataWarning as DataWarning
    from hitmiss.core.errors import InputError as InputError
    from hitmiss.core.errors import Question as Question
    from hitmiss.core.formulas import fbeta as fbeta
    from hitmiss.core.formulas import harmonic_mean as harmonic_mean
    from hitmiss.core.notices import Notice as Notice
    from hitmiss.core.scores import Scores as Scores
    from hitmiss.core.tally import Tally as Tally
    from hitmiss.display.explanations import Explanation as Explanation
    from hitmiss.report.page import write_report as write_report
    from hitmiss.tables import evaluate_frame as evaluate_frame
else:
    # Names load on first use, so that `hitmiss --help` does not wait for NumPy.
    _MODULES = {
        "analysis.intervals": ("Interval",),
        "api.agreement": ("Agreement", "agreement"),
        "api.audit": ("audit", "suspects"),
        "api.agreement_files": ("agreement_files",),
        "api.pick_files": ("pick_files",),
        "api.picking": ("pick",),
        "api.areas": ("ScoreEvaluation", "evaluate_scores"),
        "api.comparison": ("Comparison", "compare"),
        "api.entry_points": tuple(
            f"evaluate_{task}" for task in ("labels", "sets", "tags", "spans", "records")
        ),
        "api.evaluation": ("Evaluation",),
        "api.file_scores": ("tune_files",),
        "api.files": ("evaluate_files",),
        "api.papers": ("paper_table",),
        "api.ranking": ("Ranking", "rank"),
        "api.threshold": ("Threshold",),
        "api.tune": ("tune_threshold",),
        "core.counts": ("Counts",),
        "core.errors": ("DataWarning", "InputError", "Question"),
        "core.formulas": ("fbeta", "harmonic_mean"),
        "core.notices": ("Notice",),
        "core.scores": ("Scores",),
        "core.tally": ("Tally",),
        "display.explanations": ("Explanation",),
        "report.page": ("write_report",),
        "tables": ("evaluate_frame",),
    }
    _HOMES = {name: f"hitmiss.{module}" for module, names in _MODULES.items() for name in names}
    __all__ = ["__version__", *_HOMES]

    def __getattr__(name: str) -> object:
        if name == "plots":
            return import_module("hitmiss.plots")
        if name not in _HOMES:
            raise AttributeError(f"module 'hitmiss' has no attribute {name!r}")
        return globals().setdefault(name, getattr(import_module(_HOMES[name]), name))

    def __dir__() -> list[str]:
        return __all__
