"""mtconn-eval"""

from mtconn.cli.common import add_json, command, make_parser, show
from mtconn.cli.comparison_options import add_comparison, comparison_of
from mtconn.evaluation.page import write_page
from mtconn.evaluation.report import evaluate


@command
def main() -> None:
    parser = make_parser(
        "mtconn-eval",
        "Score translations with BLEU, ACT and automatic ΔConnectives. Files may be tokenised or plain.",
        "mtconn-eval --source input.tok.en --reference ref.fr baseline.fr output.fr",
    )
    add_comparison(parser, "*", "outputs to compare with it")
    add_json(parser)
    parser.add_argument("--html", metavar="FILE", help="also write a page with every changed sentence")
    args = parser.parse_intermixed_args()
    comparison = comparison_of(args)
    report = evaluate(comparison)
    if args.html:
        write_page(args.html, comparison, report)
    show(report, args.json)
