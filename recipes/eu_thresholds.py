"""Set eu's thresholds with real Moses: eu_thresholds.py WORK_DIR FULL_INI TUNED_INI MODEL

The tuning set alone is too small for six thresholds, so the held-out lines of Europarl 2007 join it.
A line whose tags are all sure is tagged under any likely threshold, and is left out.
"""

import sys
from itertools import chain, islice
from pathlib import Path

from benchmarks.common import DATA, MODEL
from moses_scripts.steps import Steps
from mtconn import Comparison, Tagger, Tagging, tag_file, tune
from mtconn.files.reading import read_parallel
from mtconn.files.writing import write_parallel
from mtconn.text.preparation import tokeniser
from phrase_table_tools import rewrite_model
from recipes.eu_labels import HELD_OUT_LINES
from recipes.translate import system_for, translate

SURE = 0.85
LANGUAGES = ("en", "fr")


def write_tuning_text(source: Path, reference: Path, tagger: Tagger) -> None:
    english, french = (tokeniser(name, str(MODEL / f"truecase-model.{name}.gz")) for name in LANGUAGES)
    rows = islice(read_parallel(*(DATA / f"en-fr/europarl-2007.{name}.gz" for name in LANGUAGES)), HELD_OUT_LINES)
    held_out = ((english(one), french(other.replace("’", "'"))) for one, other in rows if tagger.has_candidate(one))
    pairs = chain(read_parallel(MODEL / "tune.en", MODEL / "tune.fr"), held_out)
    write_parallel([source, reference], (pair for pair in pairs if is_unsure(tagger, pair[0])))


def is_unsure(tagger: Tagger, line: str) -> bool:
    return any(decision.tag_confidence < SURE for decision in tagger.label(line))


def main(work: Path, full: Path, tuned: Path, model: Path) -> None:
    source, reference, tagged = (work / name for name in ("en", "fr", "tagged"))
    write_tuning_text(source, reference, Tagger(model))
    tag_file(source, tagged, Tagging(model, threshold=0))
    steps = Steps(work, dry_run=False)
    baseline = system_for(steps, source, full, tuned)
    if not (rewritten := baseline.with_name("rewritten")).exists():
        rewrite_model(baseline, rewritten)
    outputs = [translate(steps, "before", source, baseline), translate(steps, "after", tagged, rewritten / "moses.ini")]
    thresholds = Path(__file__).with_name("eu-thresholds.tsv")
    print(tune(Comparison(source, reference, outputs), thresholds, model=model, metric="act", plot=work / "act.png"))


if __name__ == "__main__":
    main(*(Path(name).resolve() for name in sys.argv[1:]))
