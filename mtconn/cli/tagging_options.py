"""The options of every command that tags text."""

import argparse
from dataclasses import fields

from mtconn.classifier.storage import DEFAULT_MODEL
from mtconn.cli import common
from mtconn.tagging.settings import Tagging


def add_tagging(parser: argparse.ArgumentParser, formats: tuple[str, ...], raw: bool = True) -> None:
    """Options that `tagging_of` reads."""
    group = parser.add_argument_group("tagging")
    group.add_argument(
        "--model",
        default=DEFAULT_MODEL,
        metavar="NAME|PATH",
        help="eu (default), eu-wide, pt, pt-full, pt-plus, pdtb100, zh, a model file or a rewritten folder",
    )
    group.add_argument("--format", choices=formats, default="suffix", help="default: suffix")
    limit = group.add_mutually_exclusive_group()
    limit.add_argument(
        "--threshold", type=common.probability, metavar="P", help="least probability of a tag (default: the model's)"
    )
    limit.add_argument("--thresholds", metavar="FILE", help="one for each connective, from mtconn-tune")
    group.add_argument("--all-labels", action="store_true", help="write every sense, not only the known tags")
    group.add_argument("--context", action="store_true", help="read the line before too; a blank line resets this")
    group.add_argument("--factor-delimiter", default="|", metavar="MARKS", help="as in moses.ini (default: |)")
    if raw:
        group.add_argument("--raw", action="store_true", help="the input is plain text: tokenise and escape it")
        group.add_argument("--truecase-model", metavar="FILE", help="truecase too; implies --raw")
        group.add_argument("--keep-text", action="store_true", help="add tags to plain text and change nothing else")
    else:
        parser.set_defaults(raw=False, truecase_model=None, keep_text=False)
    common.add_target(parser)
    common.add_baseline(parser)


def tagging_of(args: argparse.Namespace) -> Tagging:
    """The settings that the options describe."""
    return Tagging(**{setting.name: getattr(args, setting.name) for setting in fields(Tagging)})
