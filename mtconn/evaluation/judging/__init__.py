"""ΔConnectives by people: a blind sheet with its key, and the score of filled sheets."""

from mtconn.evaluation.judging.scoring import score_judging_sheets
from mtconn.evaluation.judging.sheets import write_judging_sheet

__all__ = ["score_judging_sheets", "write_judging_sheet"]
