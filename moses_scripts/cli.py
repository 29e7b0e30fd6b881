"""The commands that run Moses or stand in for it: mtconn-translate, mtconn-decode and mtconn-experiment."""

import argparse
import gc

import moses_scripts
from mtconn.cli.common import add_languages, add_streams, add_timeout, command, make_parser, options_for, show


def add_translating(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("translating")
    group.add_argument("--format", choices=("text", "markdown"), help="default: by the file's suffix, or safe for both")
    group.add_argument("--lines", action="store_true", help="one line out for each line in; split no sentences")
    group.add_argument("--moses", metavar="PATH", help="its program or folder (default: MOSES_ROOT, then PATH)")
    group.add_argument("--server", metavar="URL", help="use this running moses --server, such as 127.0.0.1:8080")
    group.add_argument("--truecase-model", metavar="FILE", help="the source's (default: told from the folder)")
    add_timeout(parser)


@command
def translate_command() -> None:
    parser = make_parser(
        "mtconn-translate",
        "Translate plain text or Markdown with a Moses model, rewritten or not, into finished text.\n"
        "Splits sentences, tokenises, cases, tags, decodes, and puts the paragraphs together again.",
        "mtconn-translate tagged/ < document.txt > document.fr",
    )
    parser.add_argument("folder", metavar="FOLDER", help="the folder that holds moses.ini, or that file")
    add_streams(parser)
    add_languages(parser, "their codes (default: told from the folder)")
    add_translating(parser)
    args = parser.parse_intermixed_args()
    translator = moses_scripts.Translator(args.folder, **options_for(moses_scripts.Translator, args))
    translator.translate_file(args.input, args.output, lines=args.lines, format=args.format)
    # At its exit, Python would search all that was loaded for cycles, which shows in the time of one sentence.
    gc.freeze()


@command
def decode_command() -> None:
    parser = make_parser(
        "mtconn-decode",
        "A stand-in for trying mtconn without Moses: NLTK's stack decoder on a text Moses model.\n"
        "It suits a few short sentences, never reorders, and reads only plain or suffix-tagged input.",
        "mtconn-tag --model tagged/ < input.tok.en | mtconn-decode -f tagged/moses.ini",
    )
    parser.add_argument("-f", "--config", required=True, metavar="MOSES_INI")
    add_streams(parser)
    args = parser.parse_args()
    moses_scripts.decode_file(args.config, args.input, args.output)


@command
def experiment_command() -> None:
    parser = make_parser(
        "mtconn-experiment",
        "Train, tune, decode and score every condition with Moses, which MOSES_ROOT names.\n"
        "Run it again to resume, or after changing an input: only what is out of date runs.",
        "MOSES_ROOT=~/mosesdecoder mtconn-experiment experiment.toml",
    )
    parser.add_argument("config", metavar="CONFIG", help="a TOML file")
    parser.add_argument("--dry-run", action="store_true", help="print the steps that would run")
    args = parser.parse_args()
    show(moses_scripts.run_experiment(args.config, dry_run=args.dry_run))
