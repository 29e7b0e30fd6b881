import sys

import pytest

from moses_scripts import Translator
from tests.support import write

INI = "[input-factors]\n0\n[feature]\nPhraseDictionaryMemory path=table\n[weight]\nPhraseDictionaryMemory0= 1\n"
DECODER = f"""#!{sys.executable}
import sys
for line in sys.stdin:
    print(" ".join(word if word.startswith("&") else word.upper() for word in line.split()), flush=True)
"""


@pytest.fixture(scope="session")
def translate(tmp_path_factory):
    """`Translator.translate` with a decoder that puts every word in capitals, so that a copied one shows."""
    folder = tmp_path_factory.mktemp("capitals")
    known = ["the", "Paris", "long", "term", "commit", "committee", "well", "known"]
    write(folder / "table", [f"{word} ||| x ||| 1" for word in known])
    write(folder / "moses.ini", INI)
    write(folder / "bin/moses", DECODER).chmod(0o755)
    with Translator(folder, languages=["en", "en"], moses=folder) as translator:
        yield translator.translate
