"""The commands that compare translations: mtconn-eval, mtconn-delta and mtconn-tune."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from mtconn.classifier.storage import DEFAULT_MODEL
from mtconn.cli.common import add_json, add_languages, add_target, command, make_parser, options_for, show
from mtconn.errors import MtconnError
from mtconn.evaluation.comparison import Comparison
from mtconn.evaluation.exports import write_page, write_suspects
from mtconn.evaluation.faults import SUSPECT_THRESHOLD
from mtconn.evaluation.judge import DEFAULT_JUDGE, Judge
from mtconn.evaluation.judging import score_judging_sheets, write_judging_sheet
from mtconn.evaluation.scores import EvaluationReport, evaluate
from mtconn.evaluation.suspects import CheckReport, check_connectives
from mtconn.evaluation.tuning import METRICS, tune
from mtconn.io.outputs import protect_inputs


@command
def eval_command() -> None:
    parser = make_parser(
        "mtconn-eval",
        "Score translations with BLEU, chrF, ACT, ΔConnectives and word match. Files may be tokenised or plain.\n"
        "With no reference, list the connectives whose translation does not suit their sense or frame in the source.",
        "mtconn-eval --model tagged/ --source input.tok.en --reference ref.fr baseline.fr output.fr --judge\n"
        "  mtconn-eval --source input.en output.fr --errors suspects.csv",
    )
    add_comparison(parser, "*", "outputs to compare with it", reference="optional")
    parser.add_argument(
        "--threshold",
        type=float,
        metavar="P",
        help=f"with no reference: the least confidence of a suspect (default: {SUSPECT_THRESHOLD})",
    )
    add_judge(parser)
    add_reports(parser, "also write a page with every changed sentence or suspect")
    parser.add_argument("--errors", metavar="FILE", help="also write a table of every suspect connective")
    args = parser.parse_intermixed_args()
    if (args.judge or args.judge_model) and not args.systems:
        parser.error("the judge compares translations; give the baseline's and another")
    if args.reference and args.threshold is not None:
        parser.error("--threshold is for checking with no reference; leave out one of the two")
    comparison = comparison_of(args)
    protect_inputs(["-", args.html, args.errors], comparison.files)
    threshold = SUSPECT_THRESHOLD if args.threshold is None else args.threshold
    judge = judge_for(args, comparison.languages)
    report: EvaluationReport | CheckReport
    if args.reference:
        report = evaluate(comparison, judge=judge)
    else:
        report = check_connectives(comparison, threshold=threshold, judge=judge)
    if args.html:
        write_page(args.html, comparison, report)
    if args.errors:
        write_suspects(args.errors, comparison, report)
    if "-" not in (args.html, args.errors):
        show(report, args.json)


@command
def delta_command() -> None:
    parser = make_parser(
        "mtconn-delta",
        "ΔConnectives by people: write a blind judging sheet, and score the filled ones.",
        "mtconn-delta sample --model tagged/ --source in.en baseline.fr output.fr --sheet sheet.csv --key key.tsv\n"
        "  mtconn-delta score --key key.tsv judge1.csv judge2.csv",
    )
    actions = parser.add_subparsers(dest="action", required=True)
    sample = actions.add_parser("sample", help="write a sheet of pairs that differ, and its key")
    add_comparison(sample, 1, "the output to judge against it", reference="optional")
    sample.add_argument("--sheet", required=True, metavar="FILE.csv", help="for the judges")
    sample.add_argument("--key", required=True, metavar="FILE", help="says which system is which: keep it from them")
    sample.add_argument("--per-connective", type=int, default=20, metavar="N", help="default: 20")
    sample.add_argument("--seed", type=int, default=0, help="default: 0")
    score = actions.add_parser("score", help="score filled sheets")
    score.add_argument("sheets", nargs="+", metavar="SHEET", help="one for each judge")
    score.add_argument("--key", required=True, metavar="FILE", help="the key that was written with the sheet")
    add_json(score)
    args = parser.parse_args()
    if args.action == "score":
        protect_inputs(["-"], [args.key, *args.sheets])
        show(score_judging_sheets(args.sheets, args.key), args.json)
    else:
        options = options_for(write_judging_sheet, args)
        count = write_judging_sheet(comparison_of(args), args.sheet, args.key, **options)
        print(f"{count} items to judge", file=sys.stderr)


@command
def tune_command() -> None:
    parser = make_parser(
        "mtconn-tune",
        "Choose each connective's threshold on tuning data, from one translation by each system.",
        "mtconn-tune --model tagged/ --source tune.en --reference tune.fr baseline.fr tagged.fr -o rules.csv",
    )
    add_comparison(parser, 1, "the tagged system's output, from mtconn-tag --threshold 0")
    parser.add_argument("-o", "--output", required=True, metavar="FILE", help="the sheet of rules to write")
    parser.add_argument("--metric", choices=METRICS, default="bleu", help="what to maximise (default: bleu)")
    parser.add_argument("--plot", metavar="FILE", help="draw score against threshold (.png, .svg or .pdf)")
    parser.add_argument(
        "--test",
        nargs=4,
        metavar=("SOURCE", "REFERENCE", "BASELINE", "TAGGED"),
        help="score the thresholds on test data, with a five-fold paired t-test",
    )
    add_json(parser)
    args = parser.parse_args()
    test = None
    if args.test:
        source, reference, *systems = args.test
        test = Comparison(source, reference, systems, target=args.target, model=args.model, languages=args.languages)
    tuning = comparison_of(args)
    protect_inputs(["-", args.output, args.plot], [*tuning.files, *(args.test or ())])
    report = tune(tuning, args.output, model=args.model or DEFAULT_MODEL, metric=args.metric, test=test, plot=args.plot)
    show(report, args.json)


def add_judge(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("judge (needs the extra of that name)")
    group.add_argument("--judge", action="store_true", help="have a pretrained translator judge each change")
    group.add_argument("--judge-model", metavar="NAME|DIR", help=f"implies --judge (default: {DEFAULT_JUDGE})")


def judge_for(args: argparse.Namespace, languages: Sequence[str | None]) -> Judge | None:
    if not (args.judge or args.judge_model):
        return None
    if not all(languages):
        raise MtconnError("the judge needs to know the languages; give --languages SOURCE TARGET")
    return Judge(list(filter(None, languages)), args.judge_model)


def add_reports(parser: argparse.ArgumentParser, about_page: str) -> None:
    add_json(parser)
    parser.add_argument("--html", metavar="FILE", help=about_page)


def add_comparison(parser: argparse.ArgumentParser, systems: str | int, about: str, reference: str = "needed") -> None:
    """Options that `comparison_of` reads.

    `systems` is argparse's count of files after the baseline. `reference` is `needed`, `optional` or `unused`.
    """
    parser.add_argument("--source", required=True, action=_Once, metavar="FILE", help="the text that was translated")
    baselines = "?" if systems == "?" else None
    parser.add_argument("baseline", nargs=baselines, metavar="BASELINE", help="the baseline system's output")
    parser.add_argument("systems", nargs=systems, default=[], metavar="SYSTEM", help=about)
    add_target(parser)
    parser.add_argument("--model", metavar="NAME|PATH", help="a model or rewritten folder, for its words and languages")
    add_languages(parser, "their codes, where no model gives them")
    parser.add_argument(
        "--alignment",
        dest="alignments",
        action="append",
        default=[],
        metavar="FILE",
        help="links to each output in turn",
    )
    if reference == "unused":
        parser.set_defaults(reference=[])
        return
    parser.add_argument(
        "--reference",
        required=reference == "needed",
        action="append",
        default=[],
        metavar="FILE",
        help="a reference translation; repeat it for several",
    )
    parser.add_argument("--reference-alignment", action=_Once, metavar="FILE", help="links to the first reference")
    parser.add_argument("--align", action="store_true", help="learn the word links that are not given")


def comparison_of(args: argparse.Namespace) -> Comparison:
    references = [name if name == "-" else Path(name) for name in args.reference]
    reference = references if len(references) > 1 else next(iter(references), None)
    return Comparison(args.source, reference, [args.baseline, *args.systems], **options_for(Comparison, args))


class _Once(argparse.Action):
    """A file that may be named only once. argparse would keep the last and drop the others in silence."""

    def __call__(
        self, parser: argparse.ArgumentParser, namespace: argparse.Namespace, value: object, flag: str | None = None
    ) -> None:
        if getattr(namespace, self.dest) not in (None, value):
            raise MtconnError(f"{flag} is given twice; give it once")
        setattr(namespace, self.dest, value)
