"""What every command shares: its parser's frame, common options, and the one error handler."""

import argparse
import functools
import gc
import logging
import os
import signal
import sys
from collections.abc import Callable

from mtconn import __version__
from mtconn.errors import MtconnError


def make_parser(name: str, description: str, example: str) -> argparse.ArgumentParser:
    """A parser with `--version` and an example under its help."""
    parser = argparse.ArgumentParser(
        prog=name,
        description=description,
        epilog=f"example:\n  {example}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"{name} {__version__}")
    return parser


def command(run: Callable[[], None]) -> Callable[[], int]:
    """Turn a function into a command whose failures are one line and an exit status."""

    @functools.wraps(run)
    def main() -> int:
        name = os.path.basename(sys.argv[0])  # noqa: PTH119
        logging.basicConfig(format=f"{name}: %(message)s")
        for package in ("mtconn", "phrase_table_tools", "moses_scripts"):
            logging.getLogger(package).setLevel(logging.INFO)
        # As exceptions, so that children are stopped and drafts removed.
        for ending in (signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(ending) != signal.SIG_IGN:
                signal.signal(ending, lambda number, _: sys.exit(128 + number))
        # Text makes many short-lived objects and few cycles, so the collector need seldom run.
        gc.set_threshold(100_000)
        try:
            run()
        except BrokenPipeError:
            return 128 + signal.SIGPIPE
        except KeyboardInterrupt:
            return 128 + signal.SIGINT
        except (MtconnError, OSError) as error:
            print(f"{name}: error: {_explain(error)}", file=sys.stderr)
            return 1
        return 0

    return main


def _explain(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        place = f"{error.filename}: " if error.filename else ""
        mend = "; check the path" if isinstance(error, FileNotFoundError | IsADirectoryError) else ""
        return f"{place}{error.strerror}{mend}"
    return str(error)


def probability(text: str) -> float:
    """An argument between 0 and 1."""
    if not 0 <= float(text) <= 1:
        raise argparse.ArgumentTypeError(f"{text} is not between 0 and 1")
    return float(text)


def positive(text: str) -> int:
    """An argument that counts something."""
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is less than 1")
    return int(text)


def fold_count(text: str) -> int:
    """An argument that counts folds."""
    if int(text) < 2:
        raise argparse.ArgumentTypeError("cross-validation needs at least 2 folds")
    return int(text)


def comma_list(text: str) -> tuple[str, ...]:
    """An argument such as `a,b`."""
    return tuple(item.strip().lower() for item in text.split(",") if item.strip())


def add_streams(parser: argparse.ArgumentParser) -> None:
    """A filter's input and output."""
    parser.add_argument("input", nargs="?", default="-", help="default: standard input")
    parser.add_argument("-o", "--output", default="-", metavar="FILE", help="default: standard output")


def add_target(parser: argparse.ArgumentParser) -> None:
    """The option that picks a lexicon."""
    parser.add_argument(
        "--target", default="fr", metavar="CODE|FILE", help="target language: fr (default), de or a lexicon file"
    )


def add_json(parser: argparse.ArgumentParser) -> None:
    """The option that `show` reads."""
    parser.add_argument("--json", action="store_true", help="write the report as JSON")


def add_bitext(parser: argparse.ArgumentParser, raw: bool = True) -> None:
    """The arguments that name a parallel corpus."""
    parser.add_argument("source_file", metavar="SOURCE", help="English text, tokenised")
    parser.add_argument("target_file", metavar="TARGET", help="its translation, line for line")
    parser.add_argument("--alignment", metavar="FILE", help="word links between them (0-0 1-2)")
    if raw:
        parser.add_argument("--raw", action="store_true", help="both sides are plain text: tokenise them")


def add_baseline(parser: argparse.ArgumentParser) -> None:
    """The options that supply the translation feature."""
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--translator", metavar="CMD", help="for pt-plus: the baseline decoder's command")
    source.add_argument("--translations", metavar="FILE", help="for pt-plus: its output, line for line")


def add_treebank(parser: argparse.ArgumentParser, default_format: str) -> None:
    """The options that describe a labelled corpus."""
    formats = ("labels", "pdtb2", "pdtb3", "conll16", "gum")
    group = parser.add_argument_group("labelled corpus")
    group.add_argument("--format", choices=formats, default=default_format, help=f"default: {default_format}")
    group.add_argument("--text", metavar="DIR", help="the raw texts of pdtb2 and pdtb3 files")
    group.add_argument("--trees", metavar="DIR", help="their Penn Treebank trees")
    group.add_argument("--splits", metavar="FILE", help="a sheet of doc and split (train, dev, test)")


def show(report: object, as_json: bool = False) -> None:
    """Write a report, which is a dataclass, to standard output."""
    import dataclasses
    import json

    from mtconn.files.writing import write_lines

    if as_json and dataclasses.is_dataclass(report) and not isinstance(report, type):
        report = json.dumps(dataclasses.asdict(report), ensure_ascii=False, indent=2)
    write_lines("-", [str(report)])
