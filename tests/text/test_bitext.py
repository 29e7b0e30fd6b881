import gzip
import sys
import tracemalloc

import pytest

from mtconn import Bitext, MtconnError
from mtconn.cli.common import add_bitext, add_folder, bitext_of, make_parser, parse_with_folder
from mtconn.text.languages import LanguagePair
from mtconn.text.links import parse_links
from tests.support import BOM, write

PAIRS = [("since it rained , we left .", "comme il pleuvait , on partit ."), ("not yet .", "pas encore .")]
SOURCES, TARGETS = [source for source, _ in PAIRS], [target for _, target in PAIRS]
LINKS = ["0-0 1-1", "0-0 1-1 2-2"]


def unit(**segments):
    variants = [f'<tuv xml:lang="{code}"><seg>{text}</seg></tuv>' for code, text in segments.items()]
    return f"<tu>{''.join(variants)}</tu>\n"


def tmx(units, encoding="UTF-8"):
    head = f'<?xml version="1.0" encoding="{encoding}"?>\n<!DOCTYPE tmx SYSTEM "tmx14.dtd">\n'
    return f'{head}<tmx version="1.4"><header srclang="en-GB"/><body>\n{units}</body></tmx>\n'


TMX_UNITS = unit(fr_FR="comme il pleuvait, on partit.", EN="since it\n rained, we left.") + unit(
    en='not <bpt i="1">&lt;b></bpt><hi>yet</hi><ept i="1">&lt;/b></ept>.', fr="pas<ph>&lt;br/></ph>encore."
)
TSV = "".join(f"{source}\t{target}\n" for source, target in PAIRS)
ONE_FILE = {
    "a.tsv": TSV,
    "windows.txt": BOM + TSV.replace("\n", "\t\r\n").rstrip("\n").encode()[:-1],
    "fast_align": TSV.replace("\t", " ||| "),
    "tight": TSV.replace("\t", "|||"),
    "scored.tsv": "".join(f"doc-{n}\t0.9{n}\t{a}\t{b}\n" for n, (a, b) in enumerate(PAIRS)),
    "header.tsv": f"My corpus\n\nEnglish\tFrench\n{TSV}",
    "mac.tsv": f"en\tfr\n{TSV}".replace("\n", "\r"),
    "padded.tsv": f"My corpus\t\n\t\n{TSV}",
    "hinted.csv": f"sep=;\n{TSV}".replace("\t", ";"),
    "draft.tsv": f"My corpus (draft)\t\n{TSV}",
    "pasted.tsv": f"```\n{TSV}```\n",
    "title.tsv": f"My corpus\n{TSV}",
    "named.tsv": "fr\tnote\ten\n" + "".join(f"{b}\tas we said\t{a}\n" for a, b in PAIRS),
    "quoted.tsv": '"{}"\t"{}"\n{}\t{}\n'.format(*PAIRS[0], *PAIRS[1]),
    "a.csv": '"{}","{}"\n{},{}\n'.format(*PAIRS[0], *PAIRS[1]),
    "excel.csv": f"source\ttarget\n{TSV}".replace("\t", ";").encode("utf-16"),
    "input.csv": 'input,output\n"{}","{}"\n{},{}\n'.format(*PAIRS[0], *PAIRS[1]),
    "a.tmx": tmx(TMX_UNITS),
    "converted.tmx": tmx(TMX_UNITS, "utf-16"),
    "long-codes.tmx": tmx(TMX_UNITS.replace('"en"', '"eng"').replace('"fr"', '"fra"')),
    "unnamed.xml": tmx(TMX_UNITS),
    "wide.TMX": tmx(TMX_UNITS, "UTF-16").encode("utf-16"),
    "a.tmx.gz": gzip.compress(tmx(TMX_UNITS).encode()),
}


def texts(corpus, source="en", target="fr"):
    languages = LanguagePair(source, target)
    return [corpus.tokenised(row, languages)[:2] for _, row in corpus.held_rows(languages)]


@pytest.mark.parametrize("name", ONE_FILE)
def test_every_form_of_a_corpus_gives_the_same_pairs(name):
    assert texts(Bitext(write(name, ONE_FILE[name]))) == PAIRS


def test_lists_stand_for_files():
    corpus = Bitext(SOURCES, TARGETS, LINKS)
    assert [pair.links for pair in corpus.pairs(LanguagePair("en", "fr"))] == [
        [(0, 0), (1, 1)],
        [(0, 0), (1, 1), (2, 2)],
    ]
    assert corpus.paths == []
    assert texts(Bitext(TSV.splitlines(), alignment=LINKS)) == texts(corpus)


def test_each_side_is_tokenised_as_its_language():
    (pair,) = Bitext(["qu'il"], ["it's"], raw=True).pairs(LanguagePair("fr", "en"))
    assert (pair.source.words, pair.target.words) == (["qu'", "il"], ["it", "'s"])


def test_empty_sides_keep_their_lines_and_spreadsheet_quotes_go():
    lines = ["a b\tb", "", "\tc", '"say ""no"""\t"non"']
    assert [row for _, row in Bitext(lines).held_rows(LanguagePair())] == [
        ("a b", "b"),
        ("", "c"),
        ('say "no"', "non"),
    ]


def test_the_languages_pick_the_sides_of_a_tmx(caplog):
    caplog.set_level("INFO")
    corpus = Bitext(write("a.tmx", tmx(unit(en="yet", fr="encore", de="noch") + unit(en="so", fr="donc"))))
    assert texts(corpus, "fr", "de") == [("encore", "noch")]
    assert "1 units without both fr and de" in caplog.text
    with pytest.raises(MtconnError, match="no TMX unit has both en and es; its languages are: de, en, fr"):
        texts(corpus, "en", "es")
    assert texts(corpus, "en", None) == [("yet", "encore"), ("so", "donc")]


def test_a_tmx_is_streamed():
    corpus = Bitext(write("a.tmx", tmx(unit(en="word " * 200, fr="mot " * 200) * 3000 + "<broken")))
    tracemalloc.start()
    first = next(corpus.held_rows(LanguagePair()))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert first[1][1].startswith("mot mot")
    assert peak < 2 * 2**20


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.tmx": tmx(TMX_UNITS), "b": "x\n"}, "a.tmx is a TMX file, not sentences"),
        ({"a": "x\n", "b": tmx(TMX_UNITS)}, "b is a TMX file, not sentences"),
        ({"a": '<srcset setid="x">\n<seg>x</seg>\n', "b": "x\ny\n"}, "a is an XML, SGML or HTML document"),
        ({"a": TSV, "b": TSV}, "a has a tab on every line"),
        ({"a": "one side\nalone\n"}, "a, line 1: no translation"),
        ({"a": TSV + "third\n"}, "a, line 3: no translation"),
        ({"a": "a ||| b ||| 0.1 0.2\n"}, "a, line 1: 3 columns"),
        ({"a": "a b\tc d\te f\n"}, "3 columns, of which 3 hold sentences; name .* with --columns"),
        ({"a": "1\tSince it rained, we left.\t\n2\tNot yet.\t\n"}, "of which 1 hold sentences"),
        ({"a": f"left\tright\n{TSV}"}, "a, line 1: this row may be a header"),
        ({"a.tsv": "so\tитак\nyet\tоднако\n".encode("cp1251")}, "no plain text in UTF-8"),
        ({"a.tsv": TSV.encode("utf-16-le")}, "no plain text in UTF-8"),
        ({"a.tmx": tmx("<tu>")}, "a.tmx, line 4: broken XML"),
        ({"a.tsv": "target\nIl pleut.\nOui.\nIl est petit, mais plein.\n"}, "a.tsv, line 1: no translation"),
        ({"a": "source\ttarget\n"}, "a: no sentence pairs"),
        ({"a": "", "b": ""}, "a: no sentence pairs"),
        ({"a.tmx": ""}, "a.tmx, line 1: broken XML"),
        ({"a": '<?xml version="1.0"?>\n<xliff/>'}, "a is XML but no TMX"),
    ],
)
def test_a_file_of_another_form_is_not_read_as_sentences(files, message):
    with pytest.raises(MtconnError, match=message):
        texts(Bitext(*(write(name, content) for name, content in files.items())))


def test_an_alignment_must_be_as_long_as_a_one_file_corpus():
    with pytest.raises(MtconnError, match=r"a.tsv has 2, links has 1"):
        texts(Bitext(write("a.tsv", TSV), alignment=write("links", LINKS[:1])))


def test_an_evidently_plain_side_is_tokenised_unless_links_count_it():
    plain = ["since it rained, we left.", "not yet."]
    assert texts(Bitext(plain, TARGETS)) == PAIRS
    with pytest.raises(MtconnError, match="is plain text, but links count tokens"):
        texts(Bitext(plain, TARGETS, LINKS))


@pytest.mark.parametrize("encoding", ["UTF-8", "UTF-16"])
def test_what_word_leaves_in_a_tmx_is_read(encoding):
    units = unit(en="A well&#x1E;known\x0bcase", fr="plu<ut>\\line </ut>depuis l<ut>{\\b </ut>undi")
    corpus = Bitext(write("a.tmx", tmx(units, encoding).encode(encoding)))
    assert texts(corpus) == [("A well-known case", "plu depuis lundi")]


def test_a_tmx_gives_the_script_that_is_asked_for():
    units = unit(en="a", zh_TW="體", zh_CN="体") + unit(en="b", zh_TW="書")
    corpus = Bitext(write("a.tmx", tmx(units)))
    assert texts(corpus, "en", "zh") == texts(corpus, *LanguagePair.parse(["en", "zh-CN"])) == [("a", "体")]
    assert texts(corpus, *LanguagePair.parse(["en", "zh-TW"])) == [("a", "體"), ("b", "書")]


def test_a_unit_names_its_source_where_the_header_does_not():
    text = tmx(unit(en="yet", de="noch")).replace("en-GB", "*all*").replace("<tu>", '<tu srclang="de">')
    assert texts(Bitext(write("a.tmx", text)), None, None) == [("noch", "yet")]


@pytest.mark.parametrize("text", ["0-0 1p2", "0-0 1?2", "0-0 1-2 ||| -12.5", "0-0 1-2|||-1e-05 "])
def test_other_aligners_links_are_read(text):
    assert parse_links(text, 2, 3) == [(0, 0), (1, 2)]


@pytest.mark.parametrize(("text", "message"), [("1-1 2p3", "count from 1"), ("0-0 ||| 1-1", "no word link")])
def test_links_that_would_be_misread_are_refused(text, message):
    with pytest.raises(ValueError, match=message):
        parse_links(text, 2, 3)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("a b out", Bitext("a", "b")),
        ("a --raw b out", Bitext("a", "b", raw=True)),
        ("a b --alignment c out", Bitext("a", "b", "c")),
        ("a --alignment c out", Bitext("a", None, "c")),
        ("a --columns 3 fr out", Bitext("a", columns=["3", "fr"])),
    ],
)
def test_the_target_may_be_left_out_wherever_options_stand(line, expected, monkeypatch):
    parser = make_parser("command", "", "")
    add_bitext(parser)
    add_folder(parser, "")
    monkeypatch.setattr(sys, "argv", ["command", *line.split()])
    args = parse_with_folder(parser)
    assert (bitext_of(args), args.folder) == (expected, "out")


def test_quotes_around_every_cell_are_the_spreadsheets():
    quoted = ['"Not yet."\t"Pas encore."', '"Say ""yes""."\t"Dis oui."']
    assert [row for _, row in Bitext(quoted).held_rows(LanguagePair())] == [
        ("Not yet.", "Pas encore."),
        ('Say "yes".', "Dis oui."),
    ]
    assert next(Bitext([quoted[0], 'a "b"\tc']).held_rows(LanguagePair())) == (1, ('"Not yet."', '"Pas encore."'))


def rows_of(*texts):
    return [row for _, row in Bitext(*texts).held_rows(LanguagePair("en", "fr"))]


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["a.txt", "a.tsv", "a.xml"])
def test_a_corpus_in_one_file_may_be_as_windows_saves_it(name, encoding):
    pair = "the café closed", "l’été, où était-il"
    text = tmx(unit(en=pair[0], fr=pair[1]), encoding) if name == "a.xml" else "\t".join(pair) + "\r\n"
    assert rows_of(write(name, text.encode(encoding))) == [pair]


def test_a_stray_byte_does_not_garble_a_whole_table():
    with pytest.raises(MtconnError, match=r"a.tsv, line 32: not valid UTF-8"):
        rows_of(write("a.tsv", "summer\tété\n".encode() + b"yes\toui\n" * 30 + b"caf\xe9\tbar\n"))


def test_an_empty_row_is_a_pair_only_beside_an_alignment():
    table = ["a\tb", "", "\t", "c\td", " "]
    # Stored label files count the empty rows.
    assert list(Bitext(table).held_rows(LanguagePair())) == [(1, ("a", "b")), (4, ("c", "d"))]
    assert [row[2] for row in rows_of(table, None, ["0-0", "", "", "0-0"])] == ["0-0", "", "", "0-0"]


def test_blank_lines_at_the_end_of_one_file_shift_nothing():
    assert rows_of([*SOURCES, "", " "], TARGETS) == rows_of(SOURCES, [*TARGETS, ""]) == PAIRS
    for targets in (["", *TARGETS], [TARGETS[0], "", TARGETS[1], ""]):
        with pytest.raises(MtconnError, match="differ in length"):
            rows_of(SOURCES, targets)
    with pytest.raises(MtconnError, match="differ in length"):
        rows_of(["a", "b", "c", ""], ["a", "c", ""])


def test_a_quoted_cell_may_hold_a_tab():
    assert rows_of(['"a\tb"\tc', "d\te", "f\tg"]) == [("a\tb", "c"), ("d", "e"), ("f", "g")]


@pytest.mark.parametrize("columns", [["Said", "french"], [3, 1], ["3", "1"]])
def test_the_user_may_name_the_columns(columns):
    header = ["French\tnote\tsaid"] if columns[1] == "french" else []
    table = [*header, *(f"{target}\tas we said\t{source}" for source, target in PAIRS)]
    assert texts(Bitext(table, columns=columns)) == PAIRS


@pytest.mark.parametrize(
    ("columns", "message"), [(["en", "fr"], "has no column 'en'"), ([1, 3], "1 to 2"), ([1, 1], "two different")]
)
def test_a_column_that_is_not_there_is_refused(columns, message):
    with pytest.raises(MtconnError, match=message):
        texts(Bitext(TSV.splitlines(), columns=columns))


@pytest.mark.parametrize(
    ("held", "asked"),
    [("nb-NO", "no"), ("nb-NO", "nb"), ("nb-NO", "nb-NO"), ("tl-PH", "tl"), ("iw", "he"), ("he", "iw")],
)
def test_a_language_is_found_under_any_of_its_codes(held, asked):
    corpus = Bitext(write("a.tmx", tmx(unit(en="yet", **{held: "enda"}))))
    for languages in (LanguagePair.parse(["en", asked]), LanguagePair()):
        assert [row for _, row in corpus.held_rows(languages)] == [("yet", "enda")]


def test_what_a_table_says_about_encodings_is_only_text():
    assert rows_of(write("a.tsv", "set encoding: cp1252\tà régler\n")) == [("set encoding: cp1252", "à régler")]


@pytest.mark.parametrize("header", ["en\tfr", "English\tFrench", "en\tde"])
def test_a_header_is_seen_where_no_target_language_is_named(header):
    assert texts(Bitext([header, *TSV.splitlines()]), "en", None) == PAIRS
