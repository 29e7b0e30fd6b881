"""WordNet's files, from the system or from nltk's download."""

import zipfile

LICENCE = "  1 A licence\n"
WARM = '00000014 00 a 02 warm(p) 0 snug 0 001 ! 00000000 a 0102 | not cold; "a warm bath"\n'
FILES = {"data.adj": LICENCE + WARM, "index.adj": f"{LICENCE}warm a 1 1 ! 1 0 00000014\n", "adj.exc": "wurm warm\n"}


def test_nltks_download_is_read(monkeypatch, tmp_path):
    monkeypatch.setenv("WNSEARCHDIR", "nowhere")
    monkeypatch.setattr("nltk.data.path", ["elsewhere", str(tmp_path)])
    (tmp_path / "corpora").mkdir()
    with zipfile.ZipFile("corpora/wordnet.zip", "w") as archive:
        for name, content in FILES.items():
            archive.writestr(f"wordnet/{name}", content)
    adjectives = PartOfSpeech(find_wordnet(), "adj")
    assert [adjectives.base_forms(word) for word in ("warmest", "wurm", "warming")] == [["warm"], ["warm"], []]
    (synset,) = map(adjectives.synset, adjectives.offsets("warm"))
    assert synset == (["warm", "snug"], [Pointer(ANTONYM, 0, 2)], " not cold; ")
