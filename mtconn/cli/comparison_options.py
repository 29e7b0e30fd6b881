"""The options of every command that compares translations."""

import argparse

from mtconn.errors import MtconnError
from mtconn.evaluation.comparison import Comparison


def add_comparison(parser: argparse.ArgumentParser, systems: str | int, about: str, reference: str = "needed") -> None:
    """Options that `comparison_of` reads, besides a `--model`.

    `systems` is argparse's count of files after the baseline. `reference` is `needed`, `optional` or `unused`.
    """
    parser.add_argument("--source", required=True, action=_Once, metavar="FILE", help="the text that was translated")
    parser.add_argument("baseline", metavar="BASELINE", help="the baseline system's output")
    parser.add_argument("systems", nargs=systems, default=[], metavar="SYSTEM", help=about)
    parser.add_argument(
        "--target", default="fr", metavar="CODE|FILE", help="target language (default: fr), or a lexicon file"
    )
    parser.add_argument(
        "--languages", nargs=2, metavar=("SOURCE", "TARGET"), help="both language codes, where no model gives them"
    )
    parser.add_argument(
        "--alignment", action="append", default=[], metavar="FILE", help="links to an output: once for each, in order"
    )
    if reference == "unused":
        parser.set_defaults(reference=[], reference_alignment=None, align=False)
        return
    parser.add_argument(
        "--reference",
        required=reference == "needed",
        action="append",
        default=[],
        metavar="FILE",
        help="a reference translation; repeat it for several",
    )
    parser.add_argument("--reference-alignment", action=_Once, metavar="FILE", help="links to the first reference")
    parser.add_argument("--align", action="store_true", help="learn the word links that are not given")


def add_model(parser: argparse.ArgumentParser) -> None:
    """The option that names the model which the system's input was tagged with."""
    parser.add_argument(
        "--model", metavar="NAME|PATH", help="a model or rewritten folder: its languages, words and lexicon are used"
    )


def comparison_of(args: argparse.Namespace) -> Comparison:
    """The comparison that the options describe."""
    return Comparison(
        args.source,
        args.reference[0] if args.reference else None,
        [args.baseline, *args.systems],
        target=args.target,
        reference_alignment=args.reference_alignment,
        alignments=args.alignment,
        more_references=args.reference[1:],
        model=args.model,
        languages=args.languages,
        align=args.align,
    )


class _Once(argparse.Action):
    """A file that may be named only once. argparse would keep the last and drop the others in silence."""

    def __call__(
        self, parser: argparse.ArgumentParser, namespace: argparse.Namespace, value: object, flag: str | None = None
    ) -> None:
        if getattr(namespace, self.dest) not in (None, value):
            raise MtconnError(f"{flag} is given twice; give it once")
        setattr(namespace, self.dest, value)
