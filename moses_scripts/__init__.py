"""Running Moses: training, tuning, decoding and experiments; and a stand-in decoder."""

from moses_scripts.results import run_experiment
from moses_scripts.stand_in import decode_file

__all__ = ["decode_file", "run_experiment"]
