"""How a Moses system's corpus was tokenised, escaped and cased: read off its table, recorded, and followed."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from itertools import groupby
from pathlib import Path

from mtconn.errors import MtconnError, newer_format
from mtconn.io.lines import StrPath, read_blocks
from mtconn.io.outputs import write_lines
from mtconn.text.casing import LOWER, TRUECASED, Truecaser, casing_of, small_initial
from mtconn.text.connectives import listed_connectives
from mtconn.text.preparation import Cuts, moses_tokeniser
from mtconn.text.tokens import escape, unescape

RECORD = "preparation.json"
FOLDER_TABLES = "phrase-table*.gz"
_VERSION = 1

_SOURCE_PHRASE = re.compile(rb"\n([^|\n]+)")
_TAGGED_WORD = re.compile(rb"_[^ ]")
# As in a hierarchical rule: [X][X]
_GAP = re.compile(r"\[[^ \n]*\]")
_NEGATION = re.compile(r"\b[a-z]+ ?n ?(?:&apos;|['’]) ?t\b", re.IGNORECASE)
# Bounds memory on a table of any size. Rarer words keep the case that they have.
_MOST_WORDS = 100_000
# In a table with so many words, what is absent was not in the corpus.
_AMPLE_WORDS = 2000
_COMMON_WORDS = 20
# In text that is cased as written, several in a hundred of the commonest words start a sentence; else almost none.
_CAPITALISED_SHARE = 0.02
# What may stand for an apostrophe between two letters, and the tokens that show it.
_APOSTROPHES = {" '": r"'[^\W\d]+", "' ": r"[^\W\d]+'", "'": r"(?!n't)[^\W\d]+'[^\W\d]+", "’": r"[^\W\d]+’[^\W\d]+"}

_CONTRACTION = re.compile(r"\b([a-z]+?)(n['’]t|['’](?:ll|re|ve|m|d|s))\b", re.IGNORECASE)
_ENDINGS = {"n't": "not", "'ll": "will", "'re": "are", "'ve": "have", "'m": "am", "'d": "would", "'s": "is"}
_IRREGULAR = {"can't": "cannot", "won't": "will not", "shan't": "shall not", "ain't": "is not", "let's": "let us"}
# After any other word, 's may be a genitive.
_BEFORE_IS = frozenset("it he she that there here what who where how let".split())
_PERFECT = {
    "'d": ("had", re.compile(r" (?:been|got|had|better|[a-z]+[^e ]ed)\b")),
    "'s": ("has", re.compile(r" (?:been|got|had)\b")),
}
# Any corpus has some of these, and most languages spell one of them so.
_NAMES = "Europe Europa English French London Monday January America China Germany Deutschland Allemagne Chine".split()

# What each way of tokenising makes of some common words.
_CUT_WORDS = "'s, l', it's, d'un, n't, @-@, long @-@ term, so @-@ called, peut @-@ être, ex @-@ ministro".split(", ")


@dataclass(frozen=True)
class Conventions:
    """`words` are the table's source words, the commonest first. The defaults are those of tokenizer.perl."""

    casing: str | None = None
    escaped: bool = True
    cuts: Cuts = field(default_factory=Cuts)
    negations: Sequence[str] = ()
    words: Sequence[str] = ()

    @classmethod
    def of_tables(cls, tables: Sequence[Path]) -> "Conventions":
        """From the record beside a rewritten folder's tables, or else from the tables themselves."""
        if tables and tables[0].match(FOLDER_TABLES) and tables[0].with_name(RECORD).is_file():
            return cls._load(tables[0].with_name(RECORD))
        return cls.of_phrases(phrases for table in tables for phrases in _source_phrases(table))

    @classmethod
    def of_phrases(cls, texts: Iterable[str]) -> "Conventions":
        """Each word counts once for each source phrase that holds it, which is roughly how common it is."""
        counts: Counter[str] = Counter()
        negations: set[str] = set()
        for text in texts:
            counts.update(text.split())
            if any(mark in text for mark in ("&apos;", "'", "’")):
                negations.update(_spelt_whole(negation) for negation in _NEGATION.findall(text))
            if len(counts) > 2 * _MOST_WORDS:
                counts = Counter(dict(counts.most_common(_MOST_WORDS)))
        if not counts:
            return cls()
        words = sorted(counts, key=lambda word: (-counts[word], word))
        return cls(_casing(counts), _is_escaped(counts), _cuts(counts), sorted(negations), words)

    @classmethod
    def by_asking(cls, language: str, known_among: Callable[[list[str]], set[str]]) -> "Conventions":
        """For a table that cannot be read: from which spellings of common words, names and cut words it knows."""
        common = [word for word in listed_connectives(language).connectives if word.isalpha()]
        cut = list(dict.fromkeys([*_CUT_WORDS, *map(escape, _CUT_WORDS)]))
        known = known_among([*common, *map(str.capitalize, common), *_NAMES, *map(str.lower, _NAMES), *cut])
        names = known.intersection([*_NAMES, *map(str.lower, _NAMES)])
        openers = known.intersection([*common, *map(str.capitalize, common)])
        # A table that knows none of the names is taken to keep their capitals.
        casing = casing_of(names or _NAMES, Counter(openers), share=0.25)
        pieces = Counter(token for phrase in known.intersection(cut) for token in phrase.split())
        return cls(casing, _is_escaped(pieces), _cuts(pieces))

    def save(self, folder: Path) -> None:
        record = {"version": _VERSION} | asdict(self) | {"cuts": self.cuts._asdict()}
        write_lines(folder / RECORD, [json.dumps(record)])

    @classmethod
    def _load(cls, path: Path) -> "Conventions":
        try:
            record = json.loads(path.read_bytes())
            if (version := record.pop("version")) > _VERSION:
                raise newer_format(path, "preparation", version, _VERSION)
            lists = {name: list(map(str, record[name])) for name in ("negations", "words")}
            return cls(**record | lists | {"cuts": Cuts(**record["cuts"])})
        except (ValueError, TypeError, KeyError, AttributeError):
            raise MtconnError(f"{path}: damaged; delete it, and the table is read instead") from None


class Preparation:
    """Makes of plain text what a system with these conventions knows. A truecasing model overrules their casing."""

    def __init__(
        self, language: str, conventions: Conventions | None = None, truecase_model: StrPath | None = None
    ) -> None:
        self.language = language
        self._conventions = conventions or Conventions()
        self._truecaser = Truecaser.load(truecase_model) if truecase_model else None
        self.casing = TRUECASED if truecase_model else self._conventions.casing
        self._tokenise = moses_tokeniser(language, self._conventions.cuts)

    @classmethod
    def of_folder(cls, language: str, folder: Path | None, truecase_model: StrPath | None = None) -> "Preparation":
        if not folder:
            return cls(language, None, truecase_model)
        conventions = Conventions.of_tables(sorted(folder.glob(FOLDER_TABLES)))
        return cls(language, conventions, truecase_model or next(iter(truecase_models([folder], language)), None))

    def tokenised(self, plain: str) -> str:
        """The tokens, still in their own case, and with every letter that the text has."""
        return self.escaped(self._tokenise(plain))

    def escaped(self, tokens: str) -> str:
        """Escaped tokens as the table spells them. A bare bar would be a factor in any system."""
        return tokens if self._conventions.escaped else unescape(tokens).replace("|", "&#124;")

    def cased(self, tokens: str) -> str:
        if self.casing == LOWER:
            return tokens.lower()
        if self.casing is None:
            return tokens
        if not (self._truecaser or self._conventions.words):
            return small_initial(tokens) if self.casing == TRUECASED else tokens
        self._truecaser = self._truecaser or Truecaser(self._conventions.words)
        return self._truecaser(tokens) if self.casing == TRUECASED else self._truecaser.known_case(tokens)

    def knows(self, word: str) -> bool:
        return word.lower() in self._vocabulary

    def written_out(self, plain: str) -> str:
        """English with the contractions that the table does not show in full: *has not* for *hasn't*."""
        if self.language != "en" or not self._conventions.casing or ("'" not in plain and "’" not in plain):
            return plain
        return _CONTRACTION.sub(self._in_full, plain)

    def _in_full(self, contraction: re.Match[str]) -> str:
        stem, ending, whole = contraction[1], _spelt_whole(contraction[2]), _spelt_whole(contraction[0])
        is_known = whole in self._conventions.negations or self.knows(whole) or self.knows(ending)
        is_known |= ending != "n't" and self._conventions.cuts.apostrophe in (" ' ", " ’ ") and self.knows(ending[1:])
        if is_known or (ending == "'s" and stem.lower() not in _BEFORE_IS):
            return contraction[0]
        if whole in _IRREGULAR:
            return _IRREGULAR[whole].capitalize() if stem[0].isupper() else _IRREGULAR[whole]
        if ending in _PERFECT and _PERFECT[ending][1].match(contraction.string, contraction.end()):
            return f"{stem} {_PERFECT[ending][0]}"
        return f"{stem} {_ENDINGS.get(ending, ending)}"

    @cached_property
    def _vocabulary(self) -> frozenset[str]:
        return frozenset(unescape(word).lower() for word in self._conventions.words)


def truecase_models(folders: Iterable[Path], language: str | None = None) -> list[Path]:
    """The truecasing models that lie with a system, for one language or all. Of two with one name, the first counts."""
    found: dict[str, Path] = {}
    for path in (path for folder in folders for path in sorted(folder.glob("truecase-model.*"))):
        # EMS puts the number of its run before the language.
        if path.is_file() and (language is None or language in path.name.split(".")):
            found.setdefault(path.name, path)
    return list(found.values())


def _source_phrases(table: Path) -> Iterator[str]:
    for block in read_blocks(table):
        phrases = (phrase for phrase, _ in groupby(_SOURCE_PHRASE.findall(b"\n" + block)))
        # Tagged copies are left out, so that a rewritten table gives the same counts as its original.
        text = b"\n".join(phrase for phrase in phrases if not _TAGGED_WORD.search(phrase))
        yield _GAP.sub("", text.decode(errors="surrogateescape"))


def _spelt_whole(contraction: str) -> str:
    return unescape(contraction).lower().replace(" ", "").replace("’", "'")


def _is_escaped(counts: Counter[str]) -> bool:
    escaped = sum(count for word, count in counts.items() if "&apos;" in word or "&quot;" in word)
    return escaped >= sum(count for word, count in counts.items() if "'" in word or '"' in word or word == "&")


def _casing(counts: Counter[str]) -> str:
    common = [word for word, _ in counts.most_common() if word.isalpha() and word.islower()][:_COMMON_WORDS]
    openers = Counter({form: counts[form] for word in common for form in (word, word.capitalize())})
    return casing_of(counts, openers, _CAPITALISED_SHARE)


def _cuts(counts: Counter[str]) -> Cuts:
    marked = Counter({unescape(word): count for word, count in counts.items() if not word.isalnum()})

    def uses(pattern: str) -> int:
        return sum(count for word, count in marked.items() if re.fullmatch(pattern, word))

    styles = {style: uses(pattern) for style, pattern in _APOSTROPHES.items()}
    # A lone apostrophe may be a quotation mark, so it takes the lone letters beside it to show such a cut.
    letters = sum(counts[letter] for letter in "sltd")
    styles |= {f" {mark} ": min(marked[mark], letters) // (2 if any(styles.values()) else 1) for mark in "'’"}
    apostrophe = max(styles, key=styles.__getitem__) if any(styles.values()) else None
    inner = "".join(mark for mark in ":·" if uses(rf"\w*[^\W\d]{mark}[^\W\d]+"))
    shows_marks = inner or marked["·"] or len(counts) >= _AMPLE_WORDS
    return Cuts(apostrophe, inner if shows_marks else None, "@-@" in marked, "n't" in marked)
