"""mtconn-delta"""

import sys

from mtconn.cli.common import add_json, command, make_parser, positive, show
from mtconn.cli.comparison_options import add_comparison, add_model, comparison_of
from mtconn.evaluation.judging import score_judging_sheets, write_judging_sheet
from mtconn.files.writing import protect_inputs


@command
def main() -> None:
    parser = make_parser(
        "mtconn-delta",
        "ΔConnectives by people: write a blind judging sheet, and score the filled ones.",
        "mtconn-delta sample --source in.en baseline.fr output.fr --sheet sheet.csv --key key.tsv\n"
        "  mtconn-delta score --key key.tsv judge1.csv judge2.csv",
    )
    actions = parser.add_subparsers(dest="action", required=True)
    sample = actions.add_parser("sample", help="write a sheet of pairs that differ, and its key")
    add_comparison(sample, 1, "the output to judge against it", reference="optional")
    add_model(sample)
    sample.add_argument("--sheet", required=True, metavar="FILE.csv", help="for the judges")
    sample.add_argument("--key", required=True, metavar="FILE", help="says which system is which: keep it from them")
    sample.add_argument("--per-connective", type=positive, default=20, metavar="N", help="default: 20")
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
        count = write_judging_sheet(
            comparison_of(args), args.sheet, args.key, per_connective=args.per_connective, seed=args.seed
        )
        print(f"{count} items to judge", file=sys.stderr)
