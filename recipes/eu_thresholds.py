"""Set eu's thresholds with real Moses: eu_thresholds.py WORK_DIR FULL_INI TUNED_INI EUROPARL_LABELS NEWS_LABELS

The tuning set alone is too small for six thresholds. The first lines of Europarl 2007 join it:
the Moses system never saw them, and a classifier is trained here without them.
"""

import sys
from itertools import chain, islice
from pathlib import Path

from benchmarks.common import DATA, MODEL
from moses_scripts.steps import Steps
from mtconn import Comparison, LabelledCorpus, Tagger, Tagging, Training, tag_file, tune
from mtconn.files.reading import read_parallel
from mtconn.files.writing import write_parallel
from mtconn.spotting.labels import read_labels, write_labels
from mtconn.text.preparation import tokeniser
from phrase_table_tools import rewrite_model
from recipes.translate import system_for, translate

HELD_OUT_LINES = 80_000
LANGUAGES = ("en", "fr")


def write_tuning_text(source: Path, reference: Path, tagger: Tagger) -> None:
    english, french = (tokeniser(name, str(MODEL / f"truecase-model.{name}.gz")) for name in LANGUAGES)
    rows = islice(read_parallel(*(DATA / f"en-fr/europarl-2007.{name}.gz" for name in LANGUAGES)), HELD_OUT_LINES)
    held_out = ((english(one), french(other.replace("’", "'"))) for one, other in rows if tagger.has_candidate(one))
    write_parallel([source, reference], chain(read_parallel(MODEL / "tune.en", MODEL / "tune.fr"), held_out))


def main(work: Path, full: Path, tuned: Path, europarl: Path, news: Path) -> None:
    labels, model, source, reference, tagged = (work / name for name in ("labels", "eu.mtconn", "en", "fr", "tagged"))
    write_labels(labels, (row for row in read_labels(europarl) if row.line > HELD_OUT_LINES))
    Training(LabelledCorpus([labels]), extra=[news]).save(model)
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
