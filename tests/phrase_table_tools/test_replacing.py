"""Rewriting into a folder that mtconn wrote."""

import os
import shlex
import shutil
from pathlib import Path

import pytest

from moses_scripts import Translator
from mtconn import MtconnError, Tagger, __version__
from mtconn.classifier.storage import load_model
from phrase_table_tools import rewrite_model
from phrase_table_tools.new_system import NewSystem
from tests.support import TINY, lines, write
from tests.support.commands import fail, run, succeed
from tests.support.rewriting import SINCE, entries, system

HEADER = "connective,context,tag,threshold,prefer,never"
TEMPORAL_RULE = "since,since the war,TEMPORAL,,,"
NEVER_CAR = "since,,CAUSE,,,car"


@pytest.fixture(autouse=True)
def earlier(in_own_folder):
    rewrite_model(system(SINCE), "tagged", model=TINY)


def rewrite(*rules, **options):
    sheet = write("mine.csv", [HEADER, *rules]) if rules else None
    return rewrite_model("model/moses.ini", "tagged", **{"model": TINY, "rules": sheet, **options})


def contents():
    return {str(path): path.read_bytes() for path in Path("tagged").rglob("*") if path.is_file()}


def causal_translations():
    return set(entries(lines("tagged/phrase-table.gz"), "since_CAUSE"))


def tag_after_the_war():
    return Tagger("tagged").tag("since the war").split()[0]


def forbid_reading_tables(monkeypatch):
    monkeypatch.setattr("phrase_table_tools.table_file.TableFile.__init__", lambda *_: pytest.fail("a table was read"))


def test_the_summary_says_how_the_folder_was_made_and_its_command_makes_it_again():
    rewrite(NEVER_CAR, overlay=True)
    summary = Path("tagged/summary.md").read_text()
    assert all(part in summary for part in (__version__, f"Model: {TINY}", "Lexicon: the shipped", "1, from mine.csv"))
    before = contents()
    shutil.rmtree("tagged")
    succeed(*shlex.split(summary.splitlines()[2]))
    assert contents()["tagged/phrase-table.gz"] == before["tagged/phrase-table.gz"]


def test_a_folder_is_replaced_whole():
    rewrite(overlay=True)
    assert "since" not in {line.split()[0] for line in lines("tagged/phrase-table.gz")}
    write("model/truecase-model.en", "the (1/1)\n")
    system(SINCE[:2])
    rewrite()
    Path("model/truecase-model.en").unlink()
    rewrite()
    assert "truecase-model.en" not in os.listdir("tagged")
    assert sorted(os.listdir()) == ["model", "tagged"]


@pytest.mark.parametrize("failure", ["a bad rule", "a bad table", "an interrupt while the folders change places"])
def test_a_failure_leaves_the_folder_as_it_was(failure, monkeypatch):
    write("tagged/notes", "mine")
    before = contents()
    rule = "sinse,,CAUSE,,," if failure == "a bad rule" else NEVER_CAR
    if failure == "a bad table":
        system([*SINCE, "yes ||| oui"])
    rename = Path.rename

    def interrupted(path, target):
        if path.suffix == ".partial":
            raise KeyboardInterrupt
        return rename(path, target)

    monkeypatch.setattr(Path, "rename", interrupted)
    with pytest.raises(KeyboardInterrupt if "interrupt" in failure else MtconnError):
        rewrite(rule)
    assert contents() == before
    assert sorted(os.listdir()) == ["mine.csv", "model", "tagged"]


@pytest.mark.parametrize("rule", [TEMPORAL_RULE, NEVER_CAR])
def test_added_files_are_kept(rule):
    added = {name: write(name, name).read_bytes() for name in ("tagged/.notes", "tagged/trial/old/changes.html")}
    Path("tagged/dangling").symlink_to("nowhere")
    rewrite(rule)
    assert added.items() <= contents().items()
    assert Path("tagged/dangling").is_symlink()


def test_a_file_that_is_added_during_the_work_is_kept(monkeypatch):
    write_tables = NewSystem.write
    monkeypatch.setattr(NewSystem, "write", lambda *given: write("tagged/notes", "mine") and write_tables(*given))
    rewrite(NEVER_CAR)
    assert Path("tagged/notes").read_text() == "mine"


def test_an_added_file_whose_name_is_needed_stops_the_run():
    write("tagged/truecase-model.en", "mine (1/1)\n")
    write("model/truecase-model.en", "the (1/1)\n")
    with pytest.raises(MtconnError, match=r"truecase-model\.en is your own"):
        rewrite(NEVER_CAR)
    assert lines("tagged/truecase-model.en") == ["mine (1/1)"]


@pytest.mark.parametrize("name", ["moses.ini", "summary.md", "model.mtconn"])
def test_an_edited_file_stops_the_run(name):
    write(f"tagged/{name}", Path("tagged", name).read_bytes() + b"# mine\n")
    before = contents()
    assert f"{name} was edited" in fail("mtconn-rewrite", "model/moses.ini", "tagged", "--model", TINY)
    assert contents() == before


def test_the_folders_own_sheets_are_obeyed_and_stay_as_they_were_edited():
    sheets = {
        "tagged/rules.csv": [HEADER, "# a note of mine", TEMPORAL_RULE],
        "tagged/lexicon.tsv": ["connective\ttranslation\tsenses", "since\tcar\tCAUSE", "since\tdepuis\tTEMPORAL"],
    }
    for name, rows in sheets.items():
        write(name, rows)
    for _ in range(2):
        rewrite()
        assert (tag_after_the_war(), causal_translations()) == ("since_TEMPORAL", {"car"})
        assert {name: lines(name) for name in sheets} == sheets


def test_an_edited_sheet_that_another_overrules_is_kept_under_a_new_name():
    write("tagged/rules.csv", [HEADER, TEMPORAL_RULE])
    rewrite(NEVER_CAR)
    rewrite()
    assert lines("tagged/rules.1.csv") == [HEADER, TEMPORAL_RULE]
    assert tag_after_the_war() == "since_CAUSE"


def test_rules_hold_until_their_sheet_is_emptied():
    rewrite(NEVER_CAR)
    rewrite()
    assert "car" not in causal_translations()
    write("tagged/rules.csv", [HEADER])
    rewrite()
    assert "car" in causal_translations()


def test_a_models_own_rules_are_not_lost_to_a_folder_that_had_none():
    rewrite_model("model/moses.ini", "ruled", model=TINY, rules=write("mine.csv", [HEADER, TEMPORAL_RULE]))
    for _ in range(2):
        rewrite(model="ruled")
        assert tag_after_the_war() == "since_TEMPORAL"
        Path("tagged/rules.csv").unlink()


@pytest.mark.parametrize("overlay", [False, True])
def test_tags_and_thresholds_alone_read_no_table(monkeypatch, overlay):
    before = rewrite(NEVER_CAR, overlay=overlay)
    with monkeypatch.context() as patch:
        forbid_reading_tables(patch)
        assert rewrite(NEVER_CAR, TEMPORAL_RULE, "yet,,,0.99,,", overlay=overlay) == before
    assert len(load_model("tagged").rules) == 3
    with Translator("tagged") as translator:
        assert translator.translate("Since the war.").startswith("Depuis")


def test_a_changed_table_is_read_again():
    system([SINCE[1], SINCE[2]])
    rewrite(TEMPORAL_RULE)
    assert "car" not in causal_translations()


def test_a_deleted_table_is_written_again():
    Path("tagged/phrase-table.gz").unlink()
    rewrite()
    assert "car" in causal_translations()


@pytest.mark.moses
def test_a_binarised_folder_takes_new_rules(monkeypatch):
    rewrite(binarise=True)
    with monkeypatch.context() as patch:
        forbid_reading_tables(patch)
        rewrite(TEMPORAL_RULE, binarise=True)
    with Translator("tagged") as translator:
        assert translator.translate("Since the war.").startswith("Depuis")
    write("tagged/phrase-table/notes/mine", "mine")
    with pytest.raises(MtconnError, match="phrase-table was edited"):
        rewrite(NEVER_CAR, binarise=True)


def test_a_shell_inside_the_folder_is_told_to_enter_it_again():
    result = run("mtconn-rewrite", "../model/moses.ini", ".", "--model", TINY, cwd="tagged")
    assert result.returncode == 0
    assert f"run: cd {Path('tagged').resolve()}" in result.stderr.decode()


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("whlie,alors que,CONTRAST,", "line 2: 'whlie' looks like a slip for 'while'"),
        ("while,alors que,CONTRSAT,", "line 2: unknown sense CONTRSAT; write CONTRAST"),
        ("while,alors que,,CONTRSAT=0.5", "line 2: unknown tag CONTRSAT; write CONTRAST"),
    ],
)
def test_a_slip_in_a_lexicon_stops_the_run(row, message):
    lexicon = write("own.csv", ["connective,translation,senses,weights", row])
    before = contents()
    assert message in fail("mtconn-rewrite", "model/moses.ini", "tagged", "--model", TINY, "--target", lexicon)
    assert contents() == before


def test_a_lexicon_may_come_through_a_pipe():
    reader, writer = os.pipe()
    os.write(writer, b"connective,translation,senses\nwhile,alors que,CONTRAST\n")
    os.close(writer)
    rewrite_model("model/moses.ini", "piped", model=TINY, target=f"/dev/fd/{reader}")
    os.close(reader)
    assert "alors que" in Path("piped/lexicon.tsv").read_text()


def test_the_folders_lexicon_gives_the_same_tables_as_the_shipped_one():
    rewrite_model("model/moses.ini", "shipped")
    rewrite_model("model/moses.ini", "copied", target="shipped/lexicon.tsv")
    assert lines("copied/phrase-table.gz") == lines("shipped/phrase-table.gz")
