"""mtconn-eval"""

from mtconn.cli.common import add_json, command, make_parser, probability, show
from mtconn.cli.comparison_options import add_comparison, add_model, comparison_of
from mtconn.evaluation.checking import DEFAULT_THRESHOLD, CheckReport, check_connectives
from mtconn.evaluation.page import write_page
from mtconn.evaluation.report import EvaluationReport, evaluate
from mtconn.evaluation.suspects import write_suspects
from mtconn.files.writing import protect_inputs


@command
def main() -> None:
    parser = make_parser(
        "mtconn-eval",
        "Score translations with BLEU, chrF, ACT, ΔConnectives and word match. Files may be tokenised or plain.\n"
        "With no reference, list the connectives whose translation contradicts their sense in the source.",
        "mtconn-eval --source input.tok.en --reference ref.fr baseline.fr output.fr\n"
        "  mtconn-eval --source input.en output.fr --errors suspects.csv",
    )
    add_comparison(parser, "*", "outputs to compare with it", reference="optional")
    add_model(parser)
    parser.add_argument(
        "--threshold",
        type=probability,
        metavar="P",
        help=f"with no reference: the least confidence of a suspect (default: {DEFAULT_THRESHOLD})",
    )
    add_json(parser)
    parser.add_argument("--html", metavar="FILE", help="also write a page with every changed sentence")
    parser.add_argument("--errors", metavar="FILE", help="also write a table of every suspect connective")
    args = parser.parse_intermixed_args()
    if args.reference and args.threshold is not None:
        parser.error("--threshold is for checking with no reference; leave out one of the two")
    comparison = comparison_of(args)
    protect_inputs(["-", args.html, args.errors], comparison.files)
    report: EvaluationReport | CheckReport
    if args.reference:
        report = evaluate(comparison)
    else:
        report = check_connectives(
            comparison, threshold=DEFAULT_THRESHOLD if args.threshold is None else args.threshold
        )
    if args.html:
        write_page(args.html, comparison, report)
    if args.errors:
        write_suspects(args.errors, comparison, report)
    if "-" not in (args.html, args.errors):
        show(report, args.json)
