"""The arguments that name a parallel corpus, for every command that reads one."""

import argparse

from mtconn.alignment.bitext import Bitext


def add_bitext(parser: argparse.ArgumentParser, raw: bool = True) -> None:
    """Add SOURCE, [TARGET], --alignment and perhaps --raw, which `bitext_of` reads."""
    parser.add_argument(
        "source_file",
        metavar="SOURCE",
        help="the source text, tokenised; or, with no TARGET, both sides: TSV, `source ||| target` or TMX",
    )
    _add_omissible(parser, "target_file", "[TARGET]", "its translation, line for line")
    parser.add_argument("--alignment", metavar="FILE", help="word links between them (0-0 1-2)")
    if raw:
        parser.add_argument("--raw", action="store_true", help="both sides are plain text: tokenise them")
    parser.set_defaults(raw=False)


def bitext_of(args: argparse.Namespace) -> Bitext:
    """The corpus that the arguments name."""
    return Bitext(args.source_file, args.target_file, args.alignment, args.raw)


def add_folder(parser: argparse.ArgumentParser, help: str) -> None:
    """Add OUT_DIR after the corpus. Read the command line with `parse_with_folder`."""
    _add_omissible(parser, "folder", "OUT_DIR", help)


def parse_with_folder(parser: argparse.ArgumentParser) -> argparse.Namespace:
    """The arguments, where the last of two or three names is the folder."""
    args = parser.parse_args()
    if args.folder is None:
        args.target_file, args.folder = None, args.target_file
    if args.folder is None:
        parser.error("the following arguments are required: OUT_DIR")
    return args


def _add_omissible(parser: argparse.ArgumentParser, name: str, metavar: str, help: str) -> None:
    # With nargs="?", argparse would give up on the argument as soon as an option stands before it.
    parser.add_argument(name, metavar=metavar, help=help).required = False
