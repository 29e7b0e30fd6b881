"""mtconn-rewrite"""

import sys

from mtconn.cli.common import add_target, command, make_parser, positive
from phrase_table_tools.phrase_table import METHODS
from phrase_table_tools.rewriting import rewrite_model, rewrite_table


@command
def main() -> None:
    parser = make_parser(
        "mtconn-rewrite",
        "Give a trained Moses system entries for tagged connectives, without retraining.\n"
        "Writes a new folder with a phrase table, a reordering table and a moses.ini.",
        "mtconn-rewrite model/moses.ini tagged-model/",
    )
    parser.add_argument("source", metavar="MOSES_INI", help="with --table, a phrase table")
    parser.add_argument("output", metavar="OUT_DIR", help="a new or empty folder; with --table, a file")
    add_target(parser)
    parser.add_argument(
        "--method",
        choices=METHODS,
        default="reweight",
        help="reweight (default) adds rescored copies; paper relabels entries and gives them probability 1",
    )
    parser.add_argument(
        "--probability-column", type=positive, metavar="N", help="which score is p(e|f) (default: 3 of 4 or 5)"
    )
    scope = parser.add_mutually_exclusive_group()
    scope.add_argument("--table", action="store_true", help="rewrite one phrase table alone")
    scope.add_argument("--lattice", action="store_true", help="write a moses.ini for --format lattice")
    args = parser.parse_args()
    options = {"target": args.target, "method": args.method, "probability_column": args.probability_column}
    if args.table:
        summary = rewrite_table(args.source, args.output, **options)
    else:
        summary = rewrite_model(args.source, args.output, lattice=args.lattice, **options)
    print(summary, file=sys.stderr)
