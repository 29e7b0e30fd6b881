"""Running an experiment to its end: routing, scoring and the table of results."""

import json
import logging
from dataclasses import asdict
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from moses_scripts.experiment.commands import MosesCommands
from moses_scripts.experiment.config import (
    BASELINE,
    CONDITIONS,
    CONFIGURED,
    GOLD,
    LEARNT,
    ROUTED,
    TUNE,
    Config,
    read_config,
)
from moses_scripts.experiment.product import make_system
from moses_scripts.experiment.steps import Call, Steps
from moses_scripts.experiment.systems import GOLD_SAMPLE, Experiment
from mtconn.classifier.storage import DEFAULT_MODEL
from mtconn.errors import MtconnError
from mtconn.evaluation.comparison import Comparison
from mtconn.evaluation.scores import EvaluationReport, SystemReport, evaluate
from mtconn.evaluation.tuning import METRICS, tune
from mtconn.io.display import table
from mtconn.io.lines import StrPath, read_lines, read_parallel
from mtconn.io.outputs import write_lines, write_parallel
from mtconn.tagging.routing import combine
from mtconn.tagging.stream import Tagging

log = logging.getLogger(__name__)
_DECODED = ("output", "alignment")
_DEFAULT_WEIGHTS = "default"
# With fewer tuning lines, another sample of them would give other weights.
_AMPLE_TUNING_LINES = 500
_COLUMNS = ("mean", "sense errors", "Δ +/−", "word match", "tags")
_NOTES = (
    "BLEU is on detokenised text, and mean is its mean over 1,000 bootstrap resamples.",
    "Sense errors and Δ (better/worse than the baseline) use the lexicon or the model's own; "
    "for tags made with it, the gain is partly circular.",
    "Word match counts connectives translated by the reference's own word, and uses no lexicon. "
    "Tags are those that reached the translation.",
    "results.json has every score, with its significance.",
)


class ResultRow(NamedTuple):
    """A row of the table. A `routable` system reads the configured model's tags, one for each connective."""

    name: str
    title: str
    weights: str
    decoded: Path
    routable: bool


class _Scoring(NamedTuple):
    """What says which words to score, and which of their translations mean the same."""

    languages: tuple[str, str]
    target: Path | None
    model: Path | None

    def compare(self, folder: Path, systems: list[str]) -> Comparison:
        return Comparison(
            folder / "source",
            folder / "target",
            [folder / f"{system}.output" for system in systems],
            target=self.target,
            reference_alignment=folder / "alignment",
            alignments=[folder / f"{system}.alignment" for system in systems],
            model=self.model,
            languages=self.languages,
        )


def run_experiment(config_file: StrPath, *, dry_run: bool = False) -> str:
    """Run every step that is not up to date, and return the table. A dry run only prints those steps."""
    config = read_config(config_file)
    if ROUTED in config.conditions and not any(_is_routable(name, config) for name in config.conditions):
        raise MtconnError(f"{config_file}: routed needs a tagged condition too, such as reweight")
    moses = MosesCommands(config.threads)
    steps = Steps(config.work, dry_run)
    steps.protect([config_file, *config.files])
    with steps.locked():
        experiment = Experiment(config, moses, steps)
        results = _results(experiment)
        system = make_system(experiment)
        if dry_run:
            return f"The results will be in {results}, and the system in {system}"
        log.info("to translate with the system, run: mtconn-translate %s", system)
        return "\n".join(read_lines(results / "results.md"))


def _results(experiment: Experiment) -> Path:
    config = experiment.config
    held_out = experiment.held_out
    systems = _systems(experiment)
    model = config.model
    if LEARNT in config.conditions and not model and not config.lexicon:
        model = experiment.tagger(LEARNT).file
    scoring = _Scoring(config.languages, config.lexicon, model)
    routed = ROUTED in config.conditions
    inputs = [held_out, *(system.decoded for system in systems), *experiment.tagger(CONFIGURED).inputs]
    score = Call(_score, (held_out, list(config.held_out), systems, scoring, routed))
    return experiment.steps.run("results", inputs, score)


def _systems(experiment: Experiment) -> list[ResultRow]:
    config = experiment.config
    baselines_weights = _DEFAULT_WEIGHTS if experiment.tuning_failed(BASELINE) else "baseline's"
    systems = []
    for name in config.conditions:
        if name == ROUTED:
            continue
        condition = CONDITIONS[name]
        title = condition.title.format(model=config.model.stem if config.model else DEFAULT_MODEL)
        if condition.labels == GOLD and not config.gold_labels:
            title = f"corpus, sample of {GOLD_SAMPLE} spotted labels"
        routable = _is_routable(name, config)
        decoded = experiment.decoded(name, own_weights=False)
        systems.append(ResultRow(name, title, baselines_weights, decoded, routable))
        if condition.labels:
            decoded = experiment.decoded(name, own_weights=True)
            weights = f"{baselines_weights} (tuning kept them)" if experiment.tuning_failed(name) else "own"
            systems.append(ResultRow(f"{name}-tuned", title, weights, decoded, routable))
    return systems


def _is_routable(name: str, config: Config) -> bool:
    if name == ROUTED or CONDITIONS[name].format == "lattice":
        return False
    tagger = CONDITIONS[name].tagger
    return tagger == CONFIGURED or (tagger == DEFAULT_MODEL and not config.model)


def _score(
    folder: Path, held_out: Path, sets: list[str], systems: list[ResultRow], scoring: _Scoring, routed: bool
) -> None:
    """Write a folder of translations for each set, `results.md` and `results.json`."""
    for name in sets:
        copies = {held_out / file: folder / name / file for file in ("source", "target", "alignment")}
        _extract(held_out, name, copies)
        for system in systems:
            copies = {system.decoded / kind: folder / name / f"{system.name}.{kind}" for kind in _DECODED}
            _extract(held_out, name, copies)
    tests = [name for name in sets if name != TUNE]
    rows = list(systems)
    if routed:
        rows += [_route(folder, tests, systems, scoring, metric) for metric in METRICS]
    names = [row.name for row in rows]
    reports = {test: evaluate(scoring.compare(folder / test, names)) for test in tests}
    write_lines(folder / "results.md", [*_summary(rows, reports), _tuning_note(folder / TUNE, rows[0]), *_NOTES])
    write_lines(folder / "results.json", [json.dumps({test: asdict(report) for test, report in reports.items()})])


def _extract(held_out: Path, name: str, copies: dict[Path, Path]) -> None:
    """Copy one set's lines of some files that run parallel to the held-out lines."""
    rows = read_parallel(held_out / "set", *copies)
    write_parallel(list(copies.values()), (row[1:] for row in rows if row[0] == name))


def _route(folder: Path, tests: list[str], systems: list[ResultRow], scoring: _Scoring, metric: str) -> ResultRow:
    """The routed system. The tuning set alone picks both the tagged system and its thresholds."""
    name = f"{ROUTED}-{metric}"
    thresholds = folder / f"thresholds-{metric}.tsv"
    model = scoring.model or DEFAULT_MODEL

    def tuning_score(system: ResultRow) -> float:
        comparison = scoring.compare(folder / TUNE, [BASELINE, system.name])
        return tune(comparison, thresholds, model=model, metric=metric).tuning["all"].comb

    best = max((system for system in systems if system.routable), key=tuning_score)
    tuning = scoring.compare(folder / TUNE, [BASELINE, best.name])
    plot = folder / f"thresholds-{metric}.png" if find_spec("matplotlib") else None
    tagging = Tagging(model, thresholds=thresholds, target=scoring.target)
    for test in tests:
        texts = folder / test
        tested = scoring.compare(texts, [BASELINE, best.name])
        report = tune(tuning, thresholds, model=model, metric=metric, test=tested, plot=plot)
        write_lines(texts / f"{name}.md", [str(report)])
        for kind in _DECODED:
            baseline = texts / f"{BASELINE}.{kind}"
            tagged = texts / f"{best.name}.{kind}"
            combine(texts / "source", texts / f"{name}.{kind}", baseline, tagged, tagging)
    return best._replace(name=name, title=f"routed for {metric.upper()}: {best.title}")


def _summary(rows: list[ResultRow], reports: dict[str, EvaluationReport]) -> list[str]:
    header = ["system", "weights"]
    cells: list[list[object]] = [[row.title, row.weights] for row in rows]
    sizes = []
    for test, report in reports.items():
        header += [f"{test} BLEU", *_COLUMNS]
        for row_cells, scored in zip(cells, report.systems, strict=True):
            row_cells += _cells(scored)
        with_sense = report.systems[0].overall.sense_errors.occurrences
        sizes.append(
            f"{test}: {report.lines} lines; the reference shows a sense for {with_sense} of {report.occurrences} "
            "connectives."
        )
    return [table(header, cells), "", *sizes]


def _tuning_note(tuning_set: Path, baseline: ResultRow) -> str:
    size = sum(1 for _ in read_lines(tuning_set / "source"))
    if baseline.weights == _DEFAULT_WEIGHTS:
        return (
            f"The system is not tuned: on {size:,} lines, no weights scored better than Moses's default weights. "
            "Give [tune] more lines, or raise tuning_rounds."
        )
    if size < _AMPLE_TUNING_LINES:
        return f"The weights were tuned on only {size} lines, so they owe much to chance. Give [tune] more."
    return f"The weights were tuned on {size:,} lines."


def _cells(scored: SystemReport) -> list[object]:
    bleu = scored.overall.bleu
    senses = scored.overall.sense_errors
    delta = scored.overall.delta
    words = scored.overall.word_match
    return [
        bleu.score,
        bleu.bootstrap_mean,
        senses.errors if senses.occurrences else None,
        f"{delta.better}/{delta.worse}" if delta else None,
        f"{words.matches} of {words.occurrences}" if words else None,
        scored.leaked_tags,
    ]
