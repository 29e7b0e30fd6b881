"""From a trained Moses system, or one of its phrase tables, to one that knows mtconn's tags."""

import logging
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mtconn.arguments import check_count
from mtconn.errors import MtconnError
from mtconn.files.places import STANDARD_OUTPUT, descriptor_of, is_stream, real_path
from mtconn.files.reading import StrPath
from mtconn.files.writing import protect_inputs, write_folder
from mtconn.processes.workers import Workers
from phrase_table_tools.binarising import Binariser
from phrase_table_tools.columns import Columns, check_columns
from phrase_table_tools.factors import Factors
from phrase_table_tools.folder import NewFolder
from phrase_table_tools.lattices import read_lattices
from phrase_table_tools.moses_ini import MosesIni
from phrase_table_tools.paths import check_readable
from phrase_table_tools.phrase_table import PhraseTable
from phrase_table_tools.plan import Plan, files_read
from phrase_table_tools.steps import draft_tables, read_layout
from phrase_table_tools.summary import RewriteSummary
from phrase_table_tools.table_file import TableFile

log = logging.getLogger(__name__)


def rewrite_table(
    source: StrPath,
    output: StrPath,
    *,
    target: StrPath = "fr",
    method: str = "reweight",
    probability_column: int | None = None,
    model: StrPath | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
) -> RewriteSummary:
    """Add tagged entries to one phrase table: for what `model` can write, or else for the default tags.

    `target` names a lexicon; its default stands for the model's own. `probability_column` is the 1-based place of
    p(e|f). The result is the same on any number of `jobs`, and on the Dask cluster at `scheduler`.
    """
    if probability_column is not None:
        check_count("probability_column", probability_column)
    workers = Workers(jobs, scheduler)
    plan = Plan.make(model, target, method)
    protect_inputs([output], [source, *files_read(model, target)])
    with _scratch(_folder_beside(output)) as scratch:
        file = TableFile(source, 2, scratch)
        layout = read_layout(file, probability_column, Factors(), Factors())
        table = PhraseTable(file, layout, plan.rules, scratch)
        draft_tables([table], [[table]], plan, workers)
        summary = RewriteSummary(table.write(output))
    _advise(plan, "--threshold 0")
    return summary


def rewrite_model(
    moses_ini: StrPath,
    folder: StrPath,
    *,
    target: StrPath = "fr",
    method: str = "reweight",
    probability_column: Columns = None,
    lattice: bool = False,
    model: StrPath | None = None,
    binarise: bool = False,
    moses: StrPath | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
) -> RewriteSummary:
    """Write a new folder that Moses runs as it is, and that the tagger takes as its model. See `rewrite_table`.

    `probability_column` can also map the names of tables to places. With `lattice`, the result reads
    `mtconn-tag --format lattice`. `binarise` runs the tools of the Moses at `moses`, MOSES_ROOT or on PATH.
    """
    check_columns(probability_column)
    if moses and not binarise:
        raise MtconnError("--moses only says where the tools for --binarise are; add --binarise, or leave it out")
    workers = Workers(jobs, scheduler)
    final = real_path(folder)
    check_readable(final)
    plan = Plan.make(model, target, method)
    ini = MosesIni(moses_ini)
    if lattice:
        read_lattices(ini)
    # The folder must be new or empty, so no input is in danger.
    with write_folder(final) as draft, _scratch(draft) as scratch:
        new_folder = NewFolder(ini, plan, probability_column, draft, final, scratch)
        summary = new_folder.fill(workers, Binariser(moses) if binarise else None)
    _advise(plan, f"--model {folder}")
    return summary


def _advise(plan: Plan, tagger_option: str) -> None:
    if plan.rules.moved:
        log.info("the paper's method takes entries from untagged words; use mtconn-tag %s", tagger_option)


def _folder_beside(output: StrPath) -> Path | None:
    """None for a stream such as /dev/stdout, beside which nothing can be written."""
    if descriptor_of(output, STANDARD_OUTPUT) is not None or is_stream(output):
        return None
    folder = real_path(output).parent
    return folder if folder.is_dir() else None


@contextmanager
def _scratch(parent: Path | None) -> Iterator[Path]:
    """Temporary files can be as large as the table, so they go beside the output where that is possible."""
    with tempfile.TemporaryDirectory(prefix=".mtconn-", dir=parent) as name:
        yield Path(name)
