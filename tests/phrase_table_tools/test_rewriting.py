"""The entries that one phrase table gains."""

import gzip
import os
import threading
import unicodedata
from collections import Counter
from pathlib import Path

import pytest

from mtconn import MtconnError
from mtconn.classifier.storage import load_model
from mtconn.text.tags import TagSet, default_tag_set
from phrase_table_tools import rewrite_table
from phrase_table_tools.drafts import finished
from phrase_table_tools.entries import Entry, Factors, Layout
from phrase_table_tools.phrase_table import BlockRewriter
from phrase_table_tools.rules import MOST_COPIES, Rules
from tests.support import as_saved, lines, tiny_model, write
from tests.support.commands import fail, run, succeed
from tests.support.rewriting import SINCE, SPANISH_PROSE, entries, model_with_lexicon, pairs, rewritten, sources

FRENCH = {
    "alors que": {"CONTRAST": "whereas", "TEMPORAL": "when"},
    "lorsqu'": {"CONDITION": "if", "TEMPORAL": "when"},
    "d'ailleurs": {"CONJUNCTION": "moreover", "CONCESSION": "anyway"},
    "même": {"CONCESSION": "even", "SIMILARITY": "same"},
}


class FixedFit:
    """The same weights for every entry."""

    source_language = "xx"

    def __init__(self, weights):
        self._weights = weights

    def weights(self, *_):
        return self._weights

    def weighted(self, tag_set):
        return set(tag_set.pairs)


def new_entries(table, connectives, weights, **rules):
    """The pure core alone: no lexicon, model or file."""
    tag_set = TagSet.of_senses("xx", dict.fromkeys(connectives, weights))
    layout = Layout.of(Entry.parse(table[0].encode()), None, Factors(), Factors())
    rewriter = BlockRewriter(Rules([tag_set], FixedFit(weights), **rules), layout, "table")
    block = rewriter(enumerate([line.encode() for line in table], 1))
    return [line.decode() for entries in finished(sorted(block.drafts), layout.direct, False) for line, *_ in entries]


def test_reweight_keeps_the_originals_and_conditions_on_the_sense():
    table = rewritten(SINCE)
    assert set(SINCE) <= set(table)
    assert entries(table, "since_CAUSE") == {"car": "0.2 0.1 0.25 0.1", "puisque": "0.4 0.1 0.75 0.1"}
    assert entries(table, "since_TEMPORAL") == {"depuis": "0.5 0.1 1 0.1"}


def test_an_ambiguous_translation_is_shared_between_its_senses():
    table = rewritten(
        [
            "although ||| alors que ||| 0.4 0.1 0.6 0.1 ||| 0-0 0-1",
            "although ||| même si ||| 0.4 0.1 0.3 0.1 ||| 0-0 0-1",
            "although ||| pourtant ||| 0.4 0.1 0.1 0.1 ||| 0-0",
        ]
    )
    assert entries(table, "although_CONCESSION") == {"alors que": "0.2 0.1 0.5 0.1", "même si": "0.4 0.1 0.5 0.1"}
    assert entries(table, "although_CONTRAST") == {"alors que": "0.2 0.1 0.75 0.1", "pourtant": "0.4 0.1 0.25 0.1"}


def test_a_weight_multiplies_the_inverse_probability():
    table = ["да ||| yes ||| 0.4 0.1 0.5 0.1 ||| 0-0", "да ||| so ||| 0.2 0.1 0.5 0.1 ||| 0-0"]
    assert new_entries(table, ["да"], {"A": 2.0, "B": 0.5, "C": 0}) == [
        "да_A ||| so ||| 0.4 0.1 0.5 0.1 ||| 0-0",
        "да_A ||| yes ||| 0.8 0.1 0.5 0.1 ||| 0-0",
        "да_B ||| so ||| 0.1 0.1 0.5 0.1 ||| 0-0",
        "да_B ||| yes ||| 0.2 0.1 0.5 0.1 ||| 0-0",
    ]


def test_the_fit_decides_for_an_unlinked_connective_too():
    assert pairs(new_entries(["so we ||| nous ||| 1 1 1 1 ||| 1-0"], ["so"], {"A": 0.5})) == [("so_A we", "nous")]


def test_entries_without_evidence_share_their_source_equally():
    table = new_entries(["so ||| a ||| 1 1 0 1", "so ||| b ||| 1 1 0 1"], ["so"], {"A": 1})
    assert entries(table, "so_A") == {"a": "1 1 0.5 1", "b": "1 1 0.5 1"}


def test_many_words_with_many_tags_get_only_their_best_combinations():
    words = [f"w{number}" for number in range(100)]
    weights = {f"T{number}": 2.0 / number for number in range(1, 9)}
    table = new_entries([f"{' '.join(words[:20])} ||| x ||| 1 1 1 1", "w0 ||| y ||| 1 1 1 1"], words, weights)
    assert Counter(target for _, target in pairs(table)) == {"x": MOST_COPIES, "y": 8}
    assert " ".join(f"{word}_T1" for word in words[:20]) in sources(table)


def test_a_single_connective_gets_every_tag_however_many():
    weights = {f"T{number}": 1.0 for number in range(MOST_COPIES + 5)}
    assert len(new_entries(["so ||| x ||| 1 1 1 1"], ["so"], weights)) == len(weights)


@pytest.mark.parametrize(
    ("weights", "expected"),
    [({"A": 3.0, "B": 0.9}, ["so_A ||| x ||| 0.2 1 1 1"]), ({"A": 3.0, "B": 1.0}, []), ({"A": 0.5, "B": 0.5}, [])],
)
def test_paper_takes_a_tag_only_where_it_alone_is_favoured(weights, expected):
    assert new_entries(["so ||| x ||| 0.2 1 1 1"], ["so"], weights, paper=True) == expected


def test_paper_gives_unambiguous_entries_probability_one_and_keeps_the_bare_words():
    stay = ["although ||| alors que ||| 0.1 0.1 0.1 0.1 ||| 0-0 0-1", "yet ||| encore ||| 1 1 1 1 ||| 0-0"]
    table = rewritten([*SINCE, *stay], method="paper")
    assert entries(table, "since_CAUSE") == {"car": "0.2 0.1 1 0.1", "puisque": "0.4 0.1 1 0.1"}
    assert {*SINCE, *stay} <= set(table)


def test_the_alignment_says_which_word_translates_the_connective():
    table = rewritten(["since then ||| car depuis ||| 1 1 1 1 ||| 0-0 1-1"])
    assert entries(table, "since_CAUSE then") == {"car depuis": "1 1 1 1"}
    assert entries(table, "since_TEMPORAL then") == {}


def test_without_an_alignment_repeated_connectives_keep_their_order():
    table = rewritten(["since , since ||| car , depuis ||| 1 1 1 1"])
    assert "since_CAUSE , since_TEMPORAL" in sources(table)
    assert "since_CAUSE , since_CAUSE" not in sources(table)


def test_a_phrase_with_two_connectives_gets_every_combination():
    table = rewritten(["yet , since ||| pourtant , depuis ||| 1 1 1 1 ||| 0-0 1-1 2-2"], model="eu")
    assert {source for source, target in pairs(table) if target == "pourtant , depuis"} == {
        "yet , since",
        "yet , since_TEMPORAL",
        "yet_CONTRAST , since",
        "yet_CONTRAST , since_TEMPORAL",
    }


def test_a_capitalised_twin_adds_its_evidence_and_is_counted_once():
    twins = ["Since ||| car ||| 0.9 0.9 1 0.9 ||| 0-0 ||| 50 20 20", *SINCE]
    summary = rewrite_table(write("in", twins), "out")
    table = lines("out")
    assert entries(table, "since_CAUSE") == {"car": "0.9 0.9 0.5 0.9", "puisque": "0.4 0.1 0.5 0.1"}
    assert summary.added["since", "CAUSE"] == 2
    assert summary.added.total() == len(table) - len(twins)


def test_five_scores_and_later_fields_survive():
    rest = "||| 0-0 0-1 ||| 10 9 2 ||| ||| {{Counts 10 9 2}}"
    table = rewritten([f"while ||| tandis que ||| 0.2 0.1 0.3 0.1 2.718 {rest}"])
    assert f"while_CONTRAST ||| tandis que ||| 0.2 0.1 1 0.1 2.718 {rest}" in table
    (from_the_lexicon,) = [line for line in table if line.startswith("since_CAUSE ||| puisque |||")]
    assert from_the_lexicon.endswith(" 2.718 ||| 0-0 ||| 1 1 1 ||| |||")


def test_an_unknown_score_layout_is_asked_about():
    table = ["although ||| alors que ||| 0.2 0.3"]
    for column in (None, 3):
        with pytest.raises(MtconnError, match=r"line 1: which of the 2 scores .*--probability-column"):
            rewritten(table, probability_column=column)
    assert entries(rewritten(table, probability_column=2), "although_CONTRAST") == {"alors que": "0.2 1"}


def test_a_given_column_is_the_only_one_that_changes():
    table = ["although ||| alors que ||| 0.4 0.3 0.2 0.1"]
    assert entries(rewritten(table, probability_column=2), "although_CONTRAST") == {"alors que": "0.4 1 0.2 0.1"}
    assert rewritten(table, probability_column=3) == rewritten(table)


def test_spaces_around_separators_are_optional():
    assert "while_CONTRAST ||| alors que ||| 0.1 0.1 1 0.1" in rewritten(["while|||alors \tque|||0.1 0.1 0.1 0.1"])


def test_hierarchical_rules():
    table = rewritten(
        ["since [X][X] [X] ||| [X][X] depuis [X] ||| 1 1 0.5 1 ||| 0-1 1-0", "yet [X] ||| encore [X] ||| 1 1 1 1"]
    )
    assert entries(table, "since_TEMPORAL [X][X] [X]") == {"[X][X] depuis [X]": "1 1 1 1"}
    assert "puisque [X]" in entries(table, "since_CAUSE [X]")
    assert entries(table, "yet_TEMPORAL [X]") == entries(table, "yet_CONTRAST [X]") == {"encore [X]": "1 1 1 1"}


def test_a_table_with_source_factors_is_refused_alone_as_it_could_leak_a_tag():
    with pytest.raises(MtconnError, match=r"let a tag with unseen factors through; rewrite its moses\.ini"):
        rewritten(["since|IN ||| car|KON ||| 1 1 1 1 ||| 0-0"], model="eu")
    assert os.listdir() == ["in"]


def test_target_factors_are_kept(tiny):
    table = rewritten(["since ||| car|KON ||| 1 1 1 1 ||| 0-0", "yet so ||| pourtant|ADV ||| 1 1 1 1"], model=tiny)
    assert entries(table, "since_CAUSE") == {"car|KON": "1 1 1 1"}
    assert "pourtant|pourtant" in entries(table, "yet_CONTRAST")


def test_other_lines_pass_whatever_bytes_they_hold():
    rewrite_table(write("in", b"caf\xe9 ||| caf\xe9 ||| 1 1 1 1\nsince \xe9 ||| car \xe9 ||| 1 1 1 1\n"), "out")
    table = Path("out").read_bytes().split(b"\n")
    assert b"caf\xe9 ||| caf\xe9 ||| 1 1 1 1" in table
    assert b"since_CAUSE \xe9 ||| car \xe9 ||| 1 1 1 1" in table


@pytest.mark.parametrize("way", ["bom", "crlf", "unterminated", "empty rows"])
def test_a_table_reads_the_same_however_it_was_saved(way):
    text = "".join(f"{line}\n" for line in SINCE)
    assert rewritten(as_saved(text)[way]) == rewritten(SINCE) == rewritten(f"\n{text}")


def test_a_table_can_come_through_pipes():
    text = "".join(f"{line}\n" for line in SINCE)
    assert succeed("mtconn-rewrite", "--table", "-", "-", stdin=text).splitlines() == rewritten(SINCE)
    os.mkfifo("pipe")
    threading.Thread(target=write, args=["pipe", [SINCE[0], "no separator"]], daemon=True).start()
    with pytest.raises(MtconnError, match=r"^pipe, line 2: too few fields"):
        rewrite_table("pipe", "piped")


def test_every_default_tag_gets_a_one_word_entry():
    table = rewritten(["while he ||| tandis qu&apos; il ||| 1 1 1 1", "yet ||| encore ||| 0.5 1 0.5 1"])
    assert sources(table) >= {f"{word}_{tag}" for word, tag in default_tag_set().pairs if " " not in word}
    assert "tandis que" in entries(table, "while_CONTRAST")
    assert entries(table, "yet_CONTRAST") == {"encore": "0.5 1 1 1"}


def test_a_tag_that_nothing_fits_gets_the_likeliest_entries_of_its_word():
    table = [f"yet ||| encore {number} ||| 1 1 {number / 1000} 1" for number in range(1, 31)]
    targets = entries(rewritten([*table, "Yet ||| Encore ||| 1 1 1 1"]), "yet_CONTRAST")
    assert targets.keys() == {f"encore {number}" for number in range(11, 31)}


@pytest.mark.parametrize("model", [None, "eu", "eu-wide"])
def test_a_table_knows_the_tags_of_its_model_and_those_of_plain_mtconn_tag(model):
    tag_sets = [load_model(model or "en").writable, default_tag_set()]
    tokens = {f"{word}_{tag}" for each in tag_sets for word, tags in each.tags_by_word.items() for tag in tags}
    table = rewritten(SINCE, model=model)
    assert {source for source in sources(table) if "_" in source} == tokens
    assert entries(table, "since_CAUSE")


def test_french_phrases_elisions_and_accents():
    original = [
        "Même ||| even ||| 1 1 1 1 ||| 0-0",
        "alors que ||| whereas ||| 1 1 1 1 ||| 0-0 1-0",
        "d&apos; ailleurs ||| moreover ||| 1 1 1 1 ||| 0-0 1-0",
        "lorsqu&apos; il ||| when he ||| 1 1 1 1 ||| 0-0 1-1",
        "que ||| that ||| 1 1 1 1 ||| 0-0",
    ]
    table = rewritten(original, model=model_with_lexicon(FRENCH, "fr", "en"))
    assert set(pairs(table)) >= {
        ("alors que_CONTRAST", "whereas"),
        ("d&apos; ailleurs_CONJUNCTION", "moreover"),
        ("lorsqu&apos;_TEMPORAL il", "when he"),
        ("même_CONCESSION", "even"),
        ("que_TEMPORAL", "that"),
        ("ailleurs_CONCESSION", "ailleurs"),
    }
    assert "alors que_TEMPORAL" not in sources(table)
    other_spellings = ["lorsqu&apos;", "lorsqu'", "lorsqu’", "’"]
    assert sources(table) >= {f"{token}_CONDITION" for token in other_spellings}
    assert unicodedata.normalize("NFD", "même_SIMILARITY") in sources(table)


def test_a_chinese_connective_is_found_however_it_was_cut():
    model = model_with_lexicon({"然而": {"CONTRAST": "however", "CONCESSION": "yet"}}, "zh", "en")
    table = rewritten(
        ["然 而 ||| yet ||| 1 1 1 1", "然而 ||| however ||| 1 1 1 1", "而 ||| and ||| 1 1 1 1"], model=model
    )
    assert set(pairs(table)) >= {("然 而_CONCESSION", "yet"), ("然而_CONTRAST", "however"), ("而_CONTRAST", "and")}


def test_a_weight_lets_a_translation_serve_another_tag():
    rows = ["connective,translation,senses,weights", "since,car,CAUSE,TEMPORAL=0.1", "since,depuis,TEMPORAL,CAUSE=0.1"]
    table = rewritten(SINCE[:2], target=write("own.csv", rows))
    assert entries(table, "since_CAUSE") == {"car": "0.2 0.1 0.625 0.1", "depuis": "0.05 0.1 0.375 0.1"}


SPANISH = {"since": ["desde", "ya que"], "while": ["mientras", "si bien", "si"], "yet": ["sin embargo"]}


def table_of(translations):
    return [f"{source} ||| {target} ||| 1 1 1 1" for source, targets in translations.items() for target in targets]


@pytest.mark.parametrize(
    ("translations", "message"),
    [
        (SPANISH, "no lexicon translates en to es"),
        ({"since": ["car", *SPANISH_PROSE.split()]}, "no lexicon translates en to es"),
        ({"since": ["since"], **{word: ["mot"] for word in SPANISH_PROSE.split()}}, "source side of in looks like es"),
    ],
)
def test_a_table_in_other_languages_is_refused(translations, message):
    with pytest.raises(MtconnError, match=message):
        rewritten(table_of(translations))
    assert os.listdir() == ["in"]


def test_a_table_in_the_language_of_its_lexicon_is_taken(caplog):
    lexicon = write("es.tsv", ["connective\ttranslation\tsenses", "since\tdesde\tTEMPORAL"])
    assert entries(rewritten(table_of(SPANISH), target=lexicon), "since_TEMPORAL").keys() == {"desde"}
    assert not caplog.text


def test_a_table_that_shows_no_language_is_taken_for_french():
    assert "puisque" in entries(rewritten(["he ||| il ||| 1 1 1 1"]), "since_CAUSE")


@pytest.mark.parametrize("target", [None, "de", "de-CH", "deu"])
def test_a_german_table_gets_german_entries(target):
    table = rewritten(
        table_of({"since": ["weil", "seit"], "although": ["obwohl"], "while": ["während"]}), target=target
    )
    assert entries(table, "since_CAUSE").keys() == {"weil"}


def test_a_named_target_is_not_overruled_by_the_models_lexicon():
    model = model_with_lexicon({"since": {"CAUSE": "weil", "TEMPORAL": "seit"}}, "en", "de")
    assert entries(rewritten(SINCE, model=model, target="fr"), "since_CAUSE").keys() == {"car", "puisque"}


def test_a_lexicon_of_other_words_needs_its_model():
    lexicon = write("as.tsv", ["connective\ttranslation\tsenses", "as\tcar\tCAUSE"])
    with pytest.raises(MtconnError, match="or give --model"):
        rewritten(SINCE, target=lexicon)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("no separator", "too few fields"),
        ("he ||| il", "too few fields"),
        ("since ||| car ||| 1 1 1", "3 scores"),
        ("since ||| car ||| -1 -2 -3 -4", "bad scores"),
        ("since ||| car ||| 1 1 inf 1", "bad scores"),
        ("since ||| car ||| 1 1 one 1", "bad scores"),
        ("since ||| car ||| ", "bad scores"),
        ("since ||| car ||| (0) ||| (0) ||| 1 1 1 1", "the old GIZA format"),
        ("[X] ||| since ||| car ||| 1 1 1 1", "Hiero's field order"),
        ("since ||| car ||| 1 1 1 1 ||| 0-7", "link 0-7"),
        ("since_CAUSE ||| car ||| 1 1 1 1", "since_CAUSE is tagged already"),
        ("\0\1\2", "this table is binarised"),
    ],
)
def test_a_bad_line_is_named_and_nothing_is_left(line, message):
    # Hiero's order shows on the first line, as no source phrase there holds a connective.
    table = ["", line] if line.startswith("[X]") else [SINCE[0], line]
    with pytest.raises(MtconnError, match=f"in, line 2: {message}"):
        rewritten(table)
    assert os.listdir() == ["in"]


def test_an_empty_table_is_refused():
    with pytest.raises(MtconnError, match="in: the table is empty"):
        rewritten(["", " "])


@pytest.mark.parametrize(
    "options",
    [
        {"probability_column": -1},
        {"probability_column": 0},
        {"probability_column": "3"},
        {"method": "best"},
        {"jobs": 0},
        {"model": "absent"},
    ],
)
def test_bad_arguments_are_refused_by_the_library(options):
    with pytest.raises(MtconnError, match=next(iter(options))):
        rewritten(SINCE, **options)


@pytest.mark.parametrize("output", ["./in", "link", "lexicon.tsv", "tiny.mtconn"])
def test_no_input_is_written_over(output):
    inputs = [write("in", SINCE), write("lexicon.tsv", "connective\ttranslation\tsenses\nsince\tcar\tCAUSE\n")]
    inputs.append(Path(tiny_model()))
    Path("link").symlink_to("in")
    before = [path.read_bytes() for path in inputs]
    with pytest.raises(MtconnError, match="choose another"):
        rewrite_table("in", output, target="lexicon.tsv", model="tiny.mtconn")
    assert [path.read_bytes() for path in inputs] == before


def test_an_output_may_be_named_like_a_language():
    rewrite_table(write("in.gz", gzip.compress(SINCE[0].encode())), "fr")
    assert SINCE[0] in lines("fr")


def test_the_command_passes_its_options_on(tiny):
    write("in", ["since ||| car ||| 0.2 0.3", "since ||| puisque ||| 0.2 0.3"])
    options = ["--table", "in", "out", "--model", tiny, "--method", "paper", "--probability-column"]
    result = run("mtconn-rewrite", *options, "1")
    assert entries(lines("out"), "since_CAUSE") == {"car": "1 0.3", "puisque": "1 0.3"}
    assert b"entries added" in result.stderr
    assert "probability_column" in fail("mtconn-rewrite", *options, "Second=1")
    assert run("mtconn-rewrite", *options, "1", "--lattice").returncode == 2


def test_a_translation_that_inflects_the_verb_is_a_last_resort_unless_its_entry_reaches_that():
    header = "connective\ttranslation\tsenses\tinflects"
    lexicon = write("fr.tsv", [header, "though\tbien qu'\tCONCESSION\tyes", "though\tmême s'\tCONCESSION"])
    original = [
        "though it is ||| bien qu&apos; il soit ||| 0.5 1 1 1",
        "though it ||| bien qu&apos; il ||| 0.5 1 0.5 1",
        "though it ||| même s&apos; il ||| 0.5 1 0.2 1",
    ]
    table = rewritten(original, target=lexicon)
    assert entries(table, "though_CONCESSION it is") == {"bien qu&apos; il soit": "0.5 1 1 1"}
    assert entries(table, "though_CONCESSION it") == {
        "bien qu&apos; il": "0.05 1 0.2 1",
        "même s&apos; il": "0.5 1 0.8 1",
    }
    assert entries(rewritten(original, target=lexicon, method="paper"), "though_CONCESSION it").keys() == {
        "bien qu&apos; il",
        "même s&apos; il",
    }


@pytest.mark.parametrize(
    ("source", "links", "copied"),
    [("yet ,", "0-0 1-1", False), ("yet ,", "0-0 0-2", False), ("yet however", "0-0 1-2", True)],
)
def test_an_entry_that_says_its_connective_twice_gets_no_copy(source, links, copied):
    table = rewritten([f"{source} ||| cependant , cependant ||| 1 1 1 1 ||| {links}"])
    assert (source.replace("yet", "yet_CONTRAST") in sources(table)) == copied


def test_a_phrase_that_only_ends_in_a_bracket_is_no_hierarchical_rule():
    table = rewritten(["a b] ||| c d] ||| 1 1 1 1", "yet ||| encore ||| 1 1 1 1"])
    assert "puisque" in entries(table, "since_CAUSE")


def test_scratch_files_lie_beside_the_output(tiny, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", "no such folder")
    assert "since_CAUSE" in sources(rewritten(SINCE, model=tiny))


def test_a_phrase_that_no_sentence_could_match_is_kept_without_copies():
    line = f"{'since ' * 201}||| {'car ' * 201}||| 1 1 1 1"
    assert [entry for entry in rewritten([*SINCE, line]) if len(entry) > 1000] == [line]
