"""The commands that write tags or labels: mtconn-tag, mtconn-route, mtconn-corpus and mtconn-spot."""

import argparse
import sys
from dataclasses import replace

from mtconn.classifier.storage import DEFAULT_MODEL
from mtconn.cli import common
from mtconn.cli.common import bitext_of, command, make_parser, options_for
from mtconn.lexicon.spotting import spot_corpus
from mtconn.tagging.corpus import CORPUS_FORMATS, build_corpus
from mtconn.tagging.formats import FORMATS
from mtconn.tagging.routing import combine, route
from mtconn.tagging.stream import Tagging, tag_file


@command
def tag_command() -> None:
    parser = make_parser(
        "mtconn-tag",
        "Label connectives with their sense. Reads tokenised or plain text; writes one line for each line.",
        "mtconn-tag --model tagged/ < input.tok.en | moses -f tagged/moses.ini",
    )
    common.add_streams(parser)
    _add_tagging(parser, FORMATS)
    common.add_workers(parser)
    args = parser.parse_args()
    tag_file(args.input, args.output, Tagging(**options_for(Tagging, args)), **options_for(tag_file, args))


@command
def route_command() -> None:
    parser = make_parser(
        "mtconn-route",
        "Translate each sentence with the tagged system if all its labels are confident enough,\n"
        "and with the baseline otherwise. Translations come out in the order of the input.",
        'mtconn-route --model tagged/ --baseline "moses -f model/moses.ini" --tagged "moses -f tagged/moses.ini" '
        "< input.tok.en",
    )
    common.add_streams(parser)
    parser.add_argument("--baseline", required=True, metavar="CMD", help="the baseline decoder's shell command")
    parser.add_argument("--tagged", required=True, metavar="CMD", help="the tagged decoder's shell command")
    parser.add_argument(
        "--combine",
        action="store_true",
        help="--baseline and --tagged are finished output files, the second from --threshold 0 input",
    )
    parser.add_argument("--log", metavar="FILE", help="write each decision as a line of JSON")
    _add_tagging(parser, ("suffix", "factor", "xml", "lattice"))
    common.add_timeout(parser)
    args = parser.parse_args()
    tagging = Tagging(**options_for(Tagging, args))
    if args.combine:
        combine(args.input, args.output, args.baseline, args.tagged, tagging, log=args.log)
    else:
        route(args.input, args.output, args.baseline, args.tagged, tagging, log=args.log, timeout=args.timeout)


@command
def corpus_command() -> None:
    parser = make_parser(
        "mtconn-corpus",
        "Build a tagged corpus for training or tuning Moses: the files source, target and alignment,\n"
        "in step, in a new folder. Labels come from a classifier, unless --gold or --spot is given.",
        "mtconn-corpus train.en train.fr tagged/ --alignment aligned.grow-diag-final-and",
    )
    common.add_bitext(parser)
    common.add_folder(parser, "a new or empty folder")
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--gold", metavar="FILE", help="a label file; pairs with an unlabelled connective go")
    source.add_argument("--spot", action="store_true", help="read the labels off the target side")
    parser.add_argument("--tuning", action="store_true", help="a tuning set: add no back-off pairs")
    _add_tagging(parser, CORPUS_FORMATS, raw=False)
    common.add_workers(parser)
    args = common.parse_with_folder(parser)
    tagging = replace(Tagging(**options_for(Tagging, args)), raw=False)
    summary = build_corpus(bitext_of(args), args.folder, tagging, **options_for(build_corpus, args))
    print(summary, file=sys.stderr)


@command
def spot_command() -> None:
    parser = make_parser(
        "mtconn-spot",
        "Label connectives with the sense of their translation in a parallel corpus.\n"
        "Writes a label file, and a table of translations on standard error.\n"
        "The lexicon (--target) names the words and both languages.\n"
        "Without --alignment, the lines that hold a connective are aligned here.",
        "mtconn-spot --raw corpus.en corpus.fr --output labels.tsv",
    )
    common.add_bitext(parser)
    common.add_target(parser)
    parser.add_argument("-o", "--output", default="-", metavar="FILE", help="label file (default: stdout)")
    parser.add_argument("--counted-lexicon", metavar="FILE", help="write the lexicon with this corpus's counts")
    args = parser.parse_args()
    report = spot_corpus(bitext_of(args), args.output, target=args.target, counted_lexicon=args.counted_lexicon)
    print(report, file=sys.stderr)


def _add_tagging(parser: argparse.ArgumentParser, formats: tuple[str, ...], raw: bool = True) -> None:
    group = parser.add_argument_group("tagging")
    group.add_argument(
        "--model",
        default=DEFAULT_MODEL,
        metavar="NAME|PATH",
        help="eu (default), en, eu-wide, pt, pt-full, pt-plus, pdtb100, zh, a model file or a rewritten folder",
    )
    group.add_argument("--format", choices=formats, default="suffix", help="default: suffix")
    limit = group.add_mutually_exclusive_group()
    limit.add_argument("--threshold", type=float, metavar="P", help="least probability of a tag (default: the model's)")
    limit.add_argument("--thresholds", metavar="FILE", help="one for each connective, from mtconn-tune")
    group.add_argument("--all-labels", action="store_true", help="write every sense, not only the known tags")
    group.add_argument("--context", action="store_true", help="read the line before too; a blank line resets this")
    group.add_argument("--factor-delimiter", default="|", metavar="MARKS", help="as in moses.ini (default: |)")
    if raw:
        group.add_argument("--raw", action="store_true", help="the input is plain text: prepare it for the model")
        group.add_argument("--truecase-model", metavar="FILE", help="truecase too; implies --raw")
        group.add_argument("--keep-text", action="store_true", help="add tags to plain text and change nothing else")
    common.add_target(parser)
    common.add_baseline(parser)
