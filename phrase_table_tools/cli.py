"""mtconn-rewrite"""

import argparse
import sys

from mtconn.cli.common import add_target, add_workers, command, make_parser, options_for
from phrase_table_tools.entries import Columns
from phrase_table_tools.plan import METHODS
from phrase_table_tools.rewriting import rewrite_model, rewrite_table

_FOR_A_WHOLE_MODEL = ("rules", "text_tables", "corpus", "lattice", "binarise", "moses")


@command
def rewrite_command() -> None:
    parser = _parser()
    args = parser.parse_args()
    if not args.table:
        summary = rewrite_model(args.source, args.output, **options_for(rewrite_model, args))
    elif given := [name for name in _FOR_A_WHOLE_MODEL if getattr(args, name)]:
        parser.error(f"--{given[0].replace('_', '-')} is for a whole model; leave out --table")
    else:
        summary = rewrite_table(args.source, args.output, **options_for(rewrite_table, args))
    print(summary, file=sys.stderr)


def _parser() -> argparse.ArgumentParser:
    parser = make_parser(
        "mtconn-rewrite",
        "Give a trained Moses system entries for tagged connectives, without retraining.\n"
        "Writes a folder with its tables, a moses.ini, and the model for mtconn-tag --model.",
        "mtconn-rewrite model/moses.ini tagged/\n  mtconn-rewrite model/moses.ini tagged/ --rules rules.csv",
    )
    parser.add_argument("source", metavar="MOSES_INI", help="with --table, a phrase table")
    parser.add_argument("output", metavar="OUT_DIR", help="a new folder, or one that this wrote; with --table, a file")
    parser.add_argument("--rules", metavar="FILE", help="a sheet of house rules (default: those that OUT_DIR has)")
    parser.add_argument("--table", action="store_true", help="rewrite one phrase table alone")
    parser.add_argument("--overlay", action="store_true", help="write only the tagged entries, to load beside yours")
    parser.add_argument("--text-tables", metavar="MOSES_INI", help="for a binarised model: the one it was made from")
    parser.add_argument("--corpus", metavar="FILE", help="or else: source text, whose phrases its tables are asked for")
    parser.add_argument("--model", metavar="NAME|PATH", help="add the tags of this model")
    add_target(parser)
    parser.add_argument(
        "--method",
        choices=METHODS,
        default="reweight",
        help="reweight (default) adds rescored copies; paper gives them probability 1",
    )
    parser.add_argument(
        "--probability-column",
        type=columns,
        metavar="N|TABLE=N,...",
        help="which score is p(e|f) (default: 3 of 4 or 5); TABLE is a name in moses.ini",
    )
    parser.add_argument("--lattice", action="store_true", help="write a moses.ini for mtconn-tag --format lattice")
    parser.add_argument("--binarise", action="store_true", help="finish with Moses's tools, so that it starts at once")
    parser.add_argument(
        "--moses", metavar="PATH", help="Moses, which checks the folder (default: MOSES_ROOT, then PATH)"
    )
    add_workers(parser)
    return parser


def columns(text: str) -> Columns:
    """An argument such as `2` or `TranslationModel0=2,TranslationModel1=1`."""
    if "=" not in text:
        return int(text)
    by_table = {}
    for item in text.split(","):
        name, _, column = item.partition("=")
        by_table[name.strip()] = int(column)
    return by_table
