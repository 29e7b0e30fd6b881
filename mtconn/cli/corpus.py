"""mtconn-corpus"""

import sys

from mtconn.cli.common import add_workers, command, make_parser
from mtconn.cli.corpus_options import add_bitext, add_folder, bitext_of, parse_with_folder
from mtconn.cli.tagging_options import add_tagging, tagging_of
from mtconn.tagging.corpus import FORMATS, build_corpus


@command
def main() -> None:
    parser = make_parser(
        "mtconn-corpus",
        "Build a tagged corpus for training or tuning Moses: the files source, target and alignment,\n"
        "in step, in a new folder. Labels come from a classifier, unless --gold or --spot is given.",
        "mtconn-corpus train.en train.fr tagged/ --alignment aligned.grow-diag-final-and",
    )
    add_bitext(parser, raw=False)
    add_folder(parser, "a new or empty folder")
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--gold", metavar="FILE", help="a label file; pairs with an unlabelled connective go")
    source.add_argument("--spot", action="store_true", help="read the labels off the target side")
    parser.add_argument("--tuning", action="store_true", help="a tuning set: add no back-off pairs")
    add_tagging(parser, FORMATS, raw=False)
    add_workers(parser)
    args = parse_with_folder(parser)
    summary = build_corpus(
        bitext_of(args),
        args.folder,
        tagging_of(args),
        gold=args.gold,
        spot=args.spot,
        tuning=args.tuning,
        jobs=args.jobs,
        scheduler=args.scheduler,
    )
    print(summary, file=sys.stderr)
