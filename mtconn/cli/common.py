"""What every command shares: its parser's frame, common options, and the one error handler."""

import argparse
import errno
import functools
import gc
import inspect
import json
import logging
import os
import signal
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import fields
from typing import Any

from mtconn import __version__
from mtconn.errors import MtconnError, printable
from mtconn.io.outputs import write_file
from mtconn.text.bitext import Bitext

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_WRONG_PATH = (errno.ENOENT, errno.EISDIR, errno.ENOTDIR, errno.ELOOP, errno.ENAMETOOLONG)


def make_parser(name: str, description: str, example: str) -> argparse.ArgumentParser:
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
        name = error.filename or f"temporary files in {tempfile.gettempdir()} (TMPDIR)"
        return f"{name}: {error.strerror}; free some space, or choose another place"
    place = f"{error.filename}: " if error.filename else ""
    mend = "; check the path" if error.errno in _WRONG_PATH else ""
    return f"{place}{error.strerror}{mend}"


def comma_list(text: str) -> tuple[str, ...]:
    return tuple(item.strip().lower() for item in text.split(",") if item.strip())


def options_for(function: Callable[..., object], args: argparse.Namespace) -> dict[str, Any]:
    """The arguments that are named like one of a function's optional parameters."""
    parameters = inspect.signature(function).parameters.values()
    return {
        each.name: getattr(args, each.name)
        for each in parameters
        if each.default is not each.empty and each.name in args
    }


def add_streams(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", nargs="?", default="-", help="default: standard input")
    parser.add_argument("-o", "--output", default="-", metavar="FILE", help="default: standard output")


def add_target(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--target",
        metavar="CODE|FILE",
        help="target language, or a lexicon file (default: the model's, the text's, or fr)",
    )


def add_languages(parser: argparse.ArgumentParser, help: str, required: bool = False) -> None:
    parser.add_argument("--languages", nargs=2, required=required, metavar=("SOURCE", "TARGET"), help=help)


def add_workers(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("speed")
    group.add_argument("--jobs", type=int, default=1, metavar="N", help="processes (default: 1)")
    group.add_argument("--scheduler", metavar="ADDRESS", help="run on the Dask cluster at this address")


def add_timeout(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--timeout", type=float, metavar="SECONDS", help="give up on a decoder after this silence")


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="write the report as JSON")


def add_baseline(parser: argparse.ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--translator", metavar="CMD", help="for pt-plus: the baseline decoder's command")
    source.add_argument("--translations", metavar="FILE", help="for pt-plus: its output, line for line")


def show(report: object, as_json: bool = False) -> None:
    with write_file("-") as stream:
        for piece in _as_json(report) if as_json else [str(report)]:
            stream.write(printable(piece).encode())
        stream.write(b"\n")


def _as_json(report: object) -> Iterator[str]:
    """The JSON of `dataclasses.asdict`, piece by piece, since a report may list every line."""

    def fields_of(value: Any) -> dict[str, object]:
        return {field.name: getattr(value, field.name) for field in fields(value)}

    return json.JSONEncoder(ensure_ascii=False, indent=2, default=fields_of).iterencode(report)


def add_bitext(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "source_file",
        metavar="SOURCE",
        help="the source text; or, with no TARGET, both sides: TSV, CSV, `source ||| target` or TMX",
    )
    _add_omissible(parser, "target_file", "[TARGET]", "its translation, line for line")
    parser.add_argument("--alignment", metavar="FILE", help="word links between them (0-0 1-2)")
    parser.add_argument("--raw", action="store_true", help="both sides are plain text, even if they do not look it")
    parser.add_argument("--columns", nargs=2, metavar=("SOURCE", "TARGET"), help="of a table: headers, or numbers")


def bitext_of(args: argparse.Namespace) -> Bitext:
    return Bitext(args.source_file, args.target_file, args.alignment, args.raw, args.columns)


def add_folder(parser: argparse.ArgumentParser, help: str) -> None:
    _add_omissible(parser, "folder", "OUT_DIR", help)


def parse_with_folder(parser: argparse.ArgumentParser) -> argparse.Namespace:
    args = parser.parse_args()
    if args.folder is None:
        args.target_file, args.folder = None, args.target_file
    if args.folder is None:
        parser.error("the following arguments are required: OUT_DIR")
    return args


def _add_omissible(parser: argparse.ArgumentParser, name: str, metavar: str, help: str) -> None:
    # With nargs="?", argparse would give up on the argument as soon as an option stands before it.
    parser.add_argument(name, metavar=metavar, help=help).required = False
