"""mtconn-spot"""

import sys

from mtconn.cli.common import add_target, command, make_parser
from mtconn.cli.corpus_options import add_bitext, bitext_of
from mtconn.spotting.corpus import spot_corpus


@command
def main() -> None:
    parser = make_parser(
        "mtconn-spot",
        "Label connectives with the sense of their translation in a parallel corpus.\n"
        "Writes a label file, and a table of translations on standard error.\n"
        "The lexicon (--target) names the words and both languages.\n"
        "Without --alignment, the lines that hold a connective are aligned here.",
        "mtconn-spot --raw corpus.en corpus.fr --output labels.tsv",
    )
    add_bitext(parser)
    add_target(parser)
    parser.add_argument("-o", "--output", default="-", metavar="FILE", help="label file (default: stdout)")
    parser.add_argument("--counted-lexicon", metavar="FILE", help="write the lexicon with this corpus's counts")
    args = parser.parse_args()
    report = spot_corpus(bitext_of(args), args.output, target=args.target, counted_lexicon=args.counted_lexicon)
    print(report, file=sys.stderr)
