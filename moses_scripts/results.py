"""Running an experiment to its end: routing, scoring and the table of results."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from moses_scripts.conditions import CONDITIONS, ROUTED
from moses_scripts.config import TUNE, read_config
from moses_scripts.experiment import GOLD_SAMPLE, Experiment
from moses_scripts.moses import Moses
from moses_scripts.steps import Call, Steps
from mtconn.errors import MtconnError
from mtconn.evaluation.comparison import Comparison
from mtconn.evaluation.report import NOTES, evaluate
from mtconn.files.display import table
from mtconn.files.reading import StrPath, read_lines, read_parallel
from mtconn.files.writing import write_lines, write_parallel
from mtconn.routing.outcomes import METRICS
from mtconn.routing.router import combine
from mtconn.routing.tuning import tune
from mtconn.tagging.settings import Tagging


class System(NamedTuple):
    """A row of the table. `routable` systems read the default model's tags, one for each connective."""

    name: str
    title: str
    weights: str
    decoded: Path
    routable: bool


def run_experiment(config_file: StrPath, *, dry_run: bool = False) -> str:
    """Run every step that is not up to date, and return the table. A dry run only prints those steps."""
    config = read_config(config_file)
    experiment = Experiment(config, Moses.find(config.threads), Steps(config.work, dry_run))
    systems = list(_systems(experiment))
    routed = ROUTED in config.conditions
    if routed and not any(system.routable for system in systems):
        raise MtconnError(f"{config_file}: routed needs a tagged condition too, such as reweight")
    results = experiment.steps.run(
        "results",
        [experiment.held_out, experiment.lexicon, *(system.decoded for system in systems)],
        Call(_score, (experiment.held_out, list(config.held_out), systems, experiment.lexicon, routed)),
    )
    return f"The results will be in {results}" if dry_run else "\n".join(read_lines(results / "results.md"))


def _systems(experiment: Experiment) -> Iterator[System]:
    for name in experiment.config.conditions:
        if condition := CONDITIONS.get(name):
            sampled = name == "gold" and not experiment.config.gold_labels
            title = f"corpus, sample of {GOLD_SAMPLE} spotted labels" if sampled else condition.title
            routable = condition.tagger == "eu" and condition.format != "lattice"
            yield System(name, title, "baseline's", experiment.decoded(name, own_weights=False), routable)
            if condition.labels:
                yield System(f"{name}-tuned", title, "own", experiment.decoded(name, own_weights=True), routable)


def _score(folder: Path, held_out: Path, sets: list[str], systems: list[System], lexicon: Path, routed: bool) -> None:
    """Write a folder of translations for each set, `results.md` and `results.json`."""
    for name in sets:
        _extract(held_out, name, {held_out / file: folder / name / file for file in ("source", "target", "alignment")})
        for system in systems:
            outputs = _files(folder / name, system.name)
            _extract(held_out, name, {system.decoded / "output": outputs[0], system.decoded / "alignment": outputs[1]})
    tests = [name for name in sets if name != TUNE]
    rows = [*systems, *(_route(folder, tests, systems, lexicon, metric) for metric in METRICS if routed)]
    reports = {name: evaluate(_compare(folder / name, [row.name for row in rows], lexicon)) for name in tests}
    header = ["system", "weights"]
    cells: list[list[object]] = [[row.title, row.weights] for row in rows]
    for name, report in reports.items():
        header += [f"{name} BLEU", "mean", "sense errors", "Δ +/−", "tags"]
        for line, scored in zip(cells, report.systems, strict=True):
            bleu, delta = scored.overall.bleu, scored.overall.delta
            changes = f"{delta.better}/{delta.worse}" if delta else None
            line += [bleu.score, bleu.bootstrap_mean, scored.overall.sense_errors.errors, changes, scored.leaked_tags]
    sizes = [
        f"{name}: {report.lines} lines; the reference shows a sense for "
        f"{report.systems[0].overall.sense_errors.occurrences} of {report.occurrences} connectives."
        for name, report in reports.items()
    ]
    write_lines(folder / "results.md", [table(header, cells), "", *sizes, *NOTES])
    write_lines(folder / "results.json", [json.dumps({name: asdict(report) for name, report in reports.items()})])


def _route(folder: Path, tests: list[str], systems: list[System], lexicon: Path, metric: str) -> System:
    """The routed system. The tuning set alone picks both the tagged system and its thresholds."""
    thresholds, name = folder / f"thresholds-{metric}.tsv", f"{ROUTED}-{metric}"

    def tuning_score(system: System) -> float:
        comparison = _compare(folder / TUNE, ["baseline", system.name], lexicon)
        return tune(comparison, thresholds, metric=metric).tuning["all"].comb

    best = max((system for system in systems if system.routable), key=tuning_score)
    tuning = _compare(folder / TUNE, ["baseline", best.name], lexicon)
    plot = folder / f"thresholds-{metric}.png" if find_spec("matplotlib") else None
    for test in tests:
        tested = _compare(folder / test, ["baseline", best.name], lexicon)
        report = tune(tuning, thresholds, metric=metric, test=tested, plot=plot)
        write_lines(folder / test / f"{name}.md", [str(report)])
        files = zip(*(_files(folder / test, each) for each in (name, "baseline", best.name)), strict=True)
        for output, baseline, tagged in files:
            combine(folder / test / "source", output, baseline, tagged, Tagging(thresholds=thresholds))
    return best._replace(name=name, title=f"routed for {metric.upper()}: {best.title}")


def _extract(held_out: Path, name: str, copies: dict[Path, Path]) -> None:
    rows = read_parallel(held_out / "set", *copies)
    write_parallel(list(copies.values()), (row[1:] for row in rows if row[0] == name))


def _files(folder: Path, system: str) -> tuple[Path, Path]:
    return folder / f"{system}.output", folder / f"{system}.alignment"


def _compare(folder: Path, systems: list[str], lexicon: Path) -> Comparison:
    outputs, alignments = zip(*(_files(folder, system) for system in systems), strict=True)
    return Comparison(
        folder / "source",
        folder / "target",
        outputs,
        target=lexicon,
        reference_alignment=folder / "alignment",
        alignments=alignments,
    )
