"""The options of every command that compares translations."""

import argparse

from mtconn.cli.common import add_target
from mtconn.evaluation.comparison import Comparison


def add_comparison(parser: argparse.ArgumentParser, systems: str | int, about: str) -> None:
    """Options that `comparison_of` reads. `systems` is argparse's count of files after the baseline."""
    parser.add_argument("--source", required=True, metavar="FILE", help="the English text, without tags")
    parser.add_argument("--reference", required=True, metavar="FILE", help="its reference translation")
    parser.add_argument("baseline", metavar="BASELINE", help="the baseline system's output")
    parser.add_argument("systems", nargs=systems, metavar="SYSTEM", help=about)
    parser.add_argument("--reference-alignment", metavar="FILE", help="links from source to reference")
    parser.add_argument(
        "--alignment", action="append", default=[], metavar="FILE", help="links to an output: once for each, in order"
    )
    add_target(parser)


def comparison_of(args: argparse.Namespace) -> Comparison:
    """The comparison that the options describe."""
    return Comparison(
        args.source,
        args.reference,
        [args.baseline, *args.systems],
        target=args.target,
        reference_alignment=args.reference_alignment,
        alignments=args.alignment,
    )
