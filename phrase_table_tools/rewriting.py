"""From a trained Moses system, or one of its phrase tables, to one that knows mtconn's tags."""

import logging
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from mtconn import __version__
from mtconn.classifier.model import Model
from mtconn.classifier.storage import DEFAULT_MODEL, FOLDER_MODEL, FRAMED_MODEL, load_model, model_file, save_model
from mtconn.errors import MtconnError, check_count, describe
from mtconn.io import display
from mtconn.io.lines import StrPath
from mtconn.io.outputs import is_stream, protect_inputs, real_path, write_folder, write_lines
from mtconn.io.workers import Workers
from mtconn.lexicon.house_rules import write_rules
from mtconn.text.tags import frame_of
from phrase_table_tools.entries import Columns, Factors, check_columns
from phrase_table_tools.fallback import add_one_word_entries
from phrase_table_tools.folder import LEXICON_SHEET, RULES_SHEET, SUMMARY, EarlierFolder
from phrase_table_tools.moses_ini import check_readable
from phrase_table_tools.new_system import NewSystem
from phrase_table_tools.phrase_table import PhraseTable
from phrase_table_tools.plan import make_plan
from phrase_table_tools.request import Request
from phrase_table_tools.table_file import TableFile

log = logging.getLogger(__name__)
# All else in a folder stays as it is when only tags or thresholds change.
_ABOUT_THE_MODEL = (FOLDER_MODEL, LEXICON_SHEET, RULES_SHEET, SUMMARY)


@dataclass
class RewriteSummary:
    """How many new entries hold each connective with each tag. One with two tagged words counts under both."""

    added: Counter[tuple[str, str]]

    def __str__(self) -> str:
        counts: dict[str, list[str]] = {}
        for (connective, tag), count in sorted(self.added.items()):
            counts.setdefault(connective, []).append(f"{tag} {count:,}")
        return display.table(["connective", "entries added"], [(word, ", ".join(own)) for word, own in counts.items()])


def rewrite_table(
    source: StrPath,
    output: StrPath,
    *,
    target: StrPath | None = None,
    method: str = "reweight",
    probability_column: int | None = None,
    model: StrPath | None = None,
    overlay: bool = False,
    jobs: int = 1,
    scheduler: str | None = None,
) -> RewriteSummary:
    """Add tagged entries to one phrase table: for what `model` can write, or else for the default tags.

    `target` names a lexicon: by default the model's own, or else that of the table's language.
    `probability_column` is the 1-based place of p(e|f). The result is the same for any `jobs` or `scheduler`.
    An `overlay` holds only the tagged entries, for Moses to load beside the original.
    """
    if probability_column is not None:
        check_count("probability_column", probability_column)
    workers = Workers(jobs, scheduler)
    protect_inputs([output], [source, target, model and model_file(model)])
    # Nothing can be written beside a stream such as /dev/stdout.
    folder = real_path(output).parent
    has_folder = not is_stream(output) and folder.is_dir()
    with _scratch(folder if has_folder else None) as scratch:
        file = TableFile(source, 2, scratch)
        layout = file.layout(probability_column, Factors(), Factors())
        if layout.has_source_factors:
            problem = "is factored, so alone it would let a tag with unseen factors through"
            raise MtconnError(f"{describe(source)} {problem}; rewrite its moses.ini, without --table")
        rules = make_plan(model, target, method, None, file, layout).rules
        table = PhraseTable(file, layout, rules, scratch)
        table.draft(workers)
        add_one_word_entries([[table]], rules)
        return RewriteSummary(table.write(output, overlay))


def rewrite_model(
    moses_ini: StrPath,
    folder: StrPath,
    *,
    target: StrPath | None = None,
    method: str = "reweight",
    probability_column: Columns = None,
    lattice: bool = False,
    model: StrPath | None = None,
    rules: StrPath | None = None,
    overlay: bool = False,
    text_tables: StrPath | None = None,
    corpus: StrPath | None = None,
    binarise: bool = False,
    moses: StrPath | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
) -> RewriteSummary:
    """Write a folder that Moses runs as it is, and that the tagger takes as its model. See `rewrite_table`.

    `rules` is a sheet of house rules. A folder that mtconn wrote is replaced, and keeps its rules unless given others.
    `probability_column` can also map the names of tables to places. With `lattice`, the result reads
    `mtconn-tag --format lattice`. `binarise` runs the tools of the Moses at `moses`, MOSES_ROOT or on PATH.
    A binarised model always gets an `overlay`. Its entries come from the model `text_tables`, or else the binary
    tables are asked for the phrases of the source text `corpus`.
    """
    check_columns(probability_column)
    workers = Workers(jobs, scheduler)
    final = real_path(folder)
    check_readable(final)
    earlier = EarlierFolder.at(final)
    if earlier:
        target = target or earlier.edited_lexicon
        rules = rules or earlier.rules
    request = Request(
        moses_ini,
        final,
        model=model,
        target=target,
        rules=rules,
        method=method,
        probability_column=probability_column,
        lattice=lattice,
        overlay=overlay,
        text_tables=text_tables,
        corpus=corpus,
        binarise=binarise,
    )
    is_inside = Path.cwd().is_relative_to(final)
    with write_folder(final, replaces=earlier is not None) as draft:
        if earlier and (new_model := _with_same_tables(earlier, request)):
            log.info("only tags and thresholds change, so the tables stay as they are")
            earlier.share_files(draft, but=_ABOUT_THE_MODEL)
            record = replace(earlier.record)
        else:
            with _scratch(draft) as scratch:
                new_model, record = NewSystem(request, moses, draft, scratch).write(workers)
        summary = RewriteSummary(Counter({(connective, tag): count for connective, tag, count in record.added}))
        _describe(draft, request, new_model, summary)
        record.note_files(draft)
        # The work may have taken minutes, so the old folder is looked at again.
        if earlier:
            EarlierFolder(final, earlier.record).hand_over(draft, record, used=[request.target, request.rules])
        record.save(draft)
    if is_inside:
        log.info("the working directory was replaced; to see the new one, run: cd %s", final)
    return summary


def _with_same_tables(earlier: EarlierFolder, request: Request) -> Model | None:
    """The folder's model with the new rules; None unless its tables can stay as they are."""
    if request.reads_a_stream or not earlier.is_whole:
        return None
    model = load_model(earlier.path)
    rules = load_model(request.model).rules if request.model else ()
    # The folder's model lacks the tags that its lexicon cannot translate, so only a full run can judge a sheet.
    with suppress(MtconnError):
        if request.rules:
            rules = model.read_rules(request.rules).rules
        if request.tables_digest(rules) == earlier.record.tables:
            return replace(model, rules=rules)
    return None


def _describe(draft: Path, request: Request, model: Model, summary: RewriteSummary) -> None:
    """Write the model, the sheets to start from, and the summary."""
    assert model.lexicon
    save_model(model, draft / FOLDER_MODEL)
    model.lexicon.save(draft / LEXICON_SHEET)
    write_rules(draft / RULES_SHEET, model.rules)
    own_lexicon = "the model's own" if request.model and load_model(request.model).lexicon else "the shipped one"
    rules = f"{len(model.rules):,}, from {describe(request.rules)}" if request.rules else f"{len(model.rules):,}"
    has_frames = any(frame_of(tag) for _, tag in model.tag_set.pairs)
    model_name = request.model or (FRAMED_MODEL if has_frames else DEFAULT_MODEL)
    lines = [
        f"Made by mtconn {__version__} with this command:",
        "",
        f"    {request.command()}",
        "",
        f"- Model: {describe(model_name)}, in {FOLDER_MODEL}",
        f"- Lexicon: {describe(request.target or own_lexicon)}, {model.lexicon.languages}, in {LEXICON_SHEET}",
        f"- Rules: {rules}, in {RULES_SHEET}",
        "",
        str(summary),
    ]
    write_lines(draft / SUMMARY, lines)


@contextmanager
def _scratch(parent: Path | None) -> Iterator[Path]:
    """Temporary files can be as large as the table, so they go beside the output where that is possible."""
    with tempfile.TemporaryDirectory(prefix=".mtconn-", dir=parent) as name:
        yield Path(name)
