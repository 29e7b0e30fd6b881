"""mtconn-diff"""

import os
import sys

from mtconn.cli.common import add_json, command, make_parser, show
from mtconn.cli.comparison_options import add_comparison, add_model, comparison_of
from mtconn.evaluation.changes import diff_translations
from mtconn.evaluation.page import write_page
from mtconn.files.writing import protect_inputs


@command
def main() -> None:
    parser = make_parser(
        "mtconn-diff",
        "List the sentences whose translation changed, with their connectives, tags and changed words.\n"
        "It takes no reference. Files may be tokenised or plain.",
        "mtconn-diff --source input.tok.en baseline.fr output.fr --html changes.html",
    )
    add_comparison(parser, 1, "the output to compare with it", reference="unused")
    add_model(parser)
    add_json(parser)
    parser.add_argument("--html", metavar="FILE", help="write the list as a page with filters")
    args = parser.parse_intermixed_args()
    comparison = comparison_of(args)
    protect_inputs(["-", args.html], comparison.files)
    report = diff_translations(comparison)
    if args.html:
        write_page(args.html, comparison, report)
    if args.json:
        show(report, as_json=True)
    elif not args.html:
        show(report.text(colour=sys.stdout.isatty() and not os.environ.get("NO_COLOR")))
    elif args.html != "-":
        show(report.layout())
