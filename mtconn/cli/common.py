"""What every command shares: its parser's frame, common options, and the one error handler."""

import argparse
import errno
import functools
import gc
import logging
import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from mtconn import __version__
from mtconn.errors import MtconnError, printable, temporary_files

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_WRONG_PATH = (errno.ENOENT, errno.EISDIR, errno.ENOTDIR, errno.ELOOP, errno.ENAMETOOLONG)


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
        # Text makes many short-lived objects and few cycles, so the collector need seldom run.
        gc.set_threshold(100_000)
        try:
            with _exiting_on_signals():
                run()
        except BrokenPipeError:
            return 128 + signal.SIGPIPE
        except (MtconnError, OSError, MemoryError) as error:
            problem = _explain(error)
        else:
            return 0
        # Outside the handler, whose traceback would keep all the memory in use.
        print(f"{name}: error: {problem}".replace("\n", "\\n"), file=sys.stderr)
        return 1

    return main


@contextmanager
def _exiting_on_signals() -> Iterator[None]:
    """Make a signal an exception, so that children are stopped and drafts removed. A second does not disturb that."""
    usual = {ending: signal.getsignal(ending) for ending in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)}
    received: list[int] = []

    def leave(number: int, _frame: object) -> None:
        received.append(number)
        if len(received) == 1:
            sys.exit(128 + number)

    for ending, handler in usual.items():
        if handler != signal.SIG_IGN:
            signal.signal(ending, leave)
    try:
        yield
    finally:
        if not received:
            for ending, handler in usual.items():
                signal.signal(ending, handler)


def _explain(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "out of memory; free some, or use fewer --jobs or a smaller input"
    if not isinstance(error, OSError) or not error.strerror:
        return str(error)
    if error.errno in _NO_ROOM:
        # Outputs name themselves, so a write that does not was to a temporary file.
        return f"{error.filename or temporary_files()}: {error.strerror}; free some space, or choose another place"
    place = f"{error.filename}: " if error.filename else ""
    mend = "; check the path" if error.errno in _WRONG_PATH else ""
    return f"{place}{error.strerror}{mend}"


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


def seconds(text: str) -> float:
    """An argument that is a length of time."""
    if not float(text) > 0:
        raise argparse.ArgumentTypeError(f"{text} is not above 0")
    return float(text)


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


def add_workers(parser: argparse.ArgumentParser) -> None:
    """The options that spread the work."""
    group = parser.add_argument_group("speed")
    group.add_argument("--jobs", type=positive, default=1, metavar="N", help="processes (default: 1)")
    group.add_argument("--scheduler", metavar="ADDRESS", help="run on the Dask cluster at this address")


def add_timeout(parser: argparse.ArgumentParser) -> None:
    """The option that limits the wait for a decoder."""
    parser.add_argument(
        "--timeout", type=seconds, metavar="SECONDS", help="give up on a decoder that is silent for so long"
    )


def add_json(parser: argparse.ArgumentParser) -> None:
    """The option that `show` reads."""
    parser.add_argument("--json", action="store_true", help="write the report as JSON")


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
    from mtconn.files.writing import write_file

    with write_file("-") as stream:
        for piece in _as_json(report) if as_json else [str(report)]:
            stream.write(printable(piece).encode())
        stream.write(b"\n")


def _as_json(report: object) -> Iterator[str]:
    """The JSON of `dataclasses.asdict`, piece by piece, since a report may list every line."""
    import dataclasses
    import json

    def fields_of(value: Any) -> dict[str, object]:
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}

    return json.JSONEncoder(ensure_ascii=False, indent=2, default=fields_of).iterencode(report)
