"""A user's own word, from a lexicon to a translation, with no code change."""

from itertools import product

import pytest

from tests.support import lines, write
from tests.support.commands import succeed

LEXICON = ["connective,translation,senses,language", "as,puisque,CAUSE,fr", "as,au moment où,TEMPORAL,"]
WORDS = {"he": "il", "she": "elle", "knows": "sait", "arrived": "arrivait", "as": "comme"}
INI = """[input-factors]
0
[mapping]
0 T 0
[distortion-limit]
0
[feature]
UnknownWordPenalty
PhraseDictionaryMemory name=TM num-features=4 path=table input-factor=0 output-factor=0
[weight]
UnknownWordPenalty0= 1
TM= 0.2 0.2 0.2 0.2
"""


@pytest.mark.parametrize("real", [False, pytest.param(True, marks=pytest.mark.moses)])
def test_as_goes_through_spot_train_rewrite_and_tag(real, moses):
    uses = list(product(["he", "she"], [("knows", "puisque"), ("arrived", "au moment où")])) * 20
    write("en", [f"as {who} {verb} ." for who, (verb, _) in uses])
    write("fr", [f"{link} {WORDS[who]} {WORDS[verb]} ." for who, (verb, link) in uses])
    table = [f"{source} ||| {target} ||| 1 1 1 1 ||| 0-0" for source, target in WORDS.items()]
    write("model/table", [*table, *(f"as ||| {to} ||| 1 1 0.1 1 ||| 0-0" for to in ("puisque", "au moment où"))])
    write("model/moses.ini", INI)
    succeed("mtconn-spot", "en", "fr", "--target", write("as.csv", LEXICON), "-o", "labels.tsv")
    succeed("mtconn-train", "labels.tsv", "-o", "as.mtconn", "--no-report")
    succeed("mtconn-rewrite", "model/moses.ini", "tagged", "--model", "as.mtconn", "--target", "as.csv")
    tagged = succeed("mtconn-tag", "--model", "tagged", stdin="As she knows\nas he arrived\n")
    assert tagged == "as_CAUSE she knows\nas_TEMPORAL he arrived\n"
    output = succeed(moses if real else "mtconn-decode", "-f", "tagged/moses.ini", stdin=tagged)
    assert output.split() == "puisque elle sait au moment où il arrivait".split()
    assert {line.split()[0] for line in lines("tagged/phrase-table.gz")} > {*WORDS, "as_CAUSE", "as_TEMPORAL"}
