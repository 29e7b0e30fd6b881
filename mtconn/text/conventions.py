"""How a Moses system's corpus was tokenised, escaped and cased: read off its table, recorded, and followed."""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from fnmatch import fnmatch
from functools import cached_property
from itertools import groupby
from pathlib import Path

from mtconn.errors import MtconnError, newer_format
from mtconn.io.lines import StrPath, read_blocks
from mtconn.io.outputs import write_lines
from mtconn.text.casing import LOWER, TRUECASED, Truecaser, casing_of, small_initial
from mtconn.text.connectives import listed_connectives
from mtconn.text.preparation import Cuts, moses_tokeniser
from mtconn.text.tokens import escape, split_tokens, unescape
from mtconn.text.words import listed_words, word_rows

RECORD = "preparation.json"
FOLDER_TABLES = "phrase-table*.gz"
# Version 2 adds `has_factors`.
_VERSION = 2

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
# In a text that kept its capitals, a few in a hundred of the commonest words have one.
_CAPITALISED_SHARE = 0.02
# What may stand for an apostrophe between two letters, and the tokens that show it.
_APOSTROPHES = {" '": r"'[^\W\d]+", "' ": r"[^\W\d]+'", "'": r"(?!n't)[^\W\d]+'[^\W\d]+", "’": r"[^\W\d]+’[^\W\d]+"}

_CONTRACTION = re.compile(r"\b([a-z]+?)(n['’]t|['’][a-z]{1,2})\b", re.IGNORECASE)
_NEXT_WORD = re.compile(r" (\w+)")
# tokenizer.perl leaves a quotation mark on a line's first word.
_OPENING_QUOTE = re.compile(r"^&apos;(?=[A-Z])")
# Any corpus has some of these, and most languages spell one of them so.
_NAMES = "Europe Europa English French London Monday January America China Germany Deutschland Allemagne Chine".split()


@dataclass(frozen=True)
class Conventions:
    """The defaults are those of tokenizer.perl.

    `words` are the table's source words, the commonest first, and `negations` its contractions such as *don't*.
    """

    casing: str | None = None
    escaped: bool = True
    cuts: Cuts = field(default_factory=Cuts)
    negations: Sequence[str] = ()
    words: Sequence[str] = ()
    has_factors: bool | None = None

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
        """For a binarised table, which can only be asked whether it knows a spelling."""
        common = [word for word in listed_connectives(language).connectives if word.isalpha()]
        cut = _cut_words(language)
        openers = [*common, *map(str.capitalize, common)]
        names = [*_NAMES, *map(str.lower, _NAMES)]
        known = known_among([*openers, *names, *cut])
        # A table that knows none of the names is taken to keep their capitals.
        casing = casing_of(known.intersection(names) or _NAMES, Counter(known.intersection(openers)), share=0.25)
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
            for name in ("negations", "words"):
                record[name] = list(map(str, record[name]))
            record["cuts"] = Cuts(**record["cuts"])
            return cls(**record)
        except (ValueError, TypeError, KeyError, AttributeError):
            raise MtconnError(f"{path}: damaged; delete it, and the table is read instead") from None


class Preparation:
    """Tokenises and cases plain text by a system's conventions. A truecasing model overrules their casing."""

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
        own_model = next(iter(truecase_models([folder], language)), None)
        return cls(language, conventions, truecase_model or own_model)

    def tokenised(self, plain: str) -> str:
        """The tokens, still in their own case, and with every letter that the text has."""
        tokens = _OPENING_QUOTE.sub("&apos; ", self._tokenise(plain))
        if not tokens.isascii() and self._lone_accents:
            tokens = " ".join(split_tokens(tokens.translate(self._lone_accents)))
        return self.escaped(tokens)

    def escaped(self, tokens: str) -> str:
        """Escaped tokens as the table spells them. A bare bar would be a factor in any system."""
        return tokens if self._conventions.escaped else unescape(tokens).replace("|", "&#124;")

    def as_one_token(self, text: str) -> str:
        """Moses cuts at no other space than the ordinary one."""
        return self.escaped(escape("\xa0".join(text.split())))

    @property
    def may_have_factors(self) -> bool:
        return self._conventions.has_factors is not False

    def cased(self, tokens: str) -> str:
        if self.casing == LOWER:
            return tokens.lower()
        if self.casing is None:
            return tokens
        if not (self._truecaser or self._conventions.words):
            return small_initial(tokens) if self.casing == TRUECASED else tokens
        self._truecaser = self._truecaser or Truecaser(self._conventions.words)
        return self._truecaser(tokens) if self.casing == TRUECASED else self._truecaser.known_case(tokens)

    @property
    def lists_its_words(self) -> bool:
        return bool(self._conventions.words)

    def knows(self, word: str) -> bool:
        return word.lower() in self._vocabulary

    def written_out(self, plain: str) -> str:
        """The text with those contractions in full that the table does not show: *has not* for *hasn't*."""
        if not self._conventions.casing:
            return plain
        return in_full(plain, self.language, self._knows_contraction)

    def _knows_contraction(self, whole: str, ending: str) -> bool:
        stands_alone = self._conventions.cuts.apostrophe in (" ' ", " ’ ") and ending.startswith("'")
        spellings = [whole, ending, ending[1:]] if stands_alone else [whole, ending]
        return whole in self._conventions.negations or any(map(self.knows, spellings))

    @cached_property
    def _lone_accents(self) -> dict[int, str]:
        """tokenizer.perl makes tokens of some of the signs that Indian scripts put on a letter."""
        signs = [word for word in self._conventions.words if len(word) == 1]
        return {ord(sign): f" {sign} " for sign in signs if unicodedata.category(sign).startswith("M")}

    @cached_property
    def _vocabulary(self) -> frozenset[str]:
        return frozenset(unescape(word).lower() for word in self._conventions.words)


def in_full(plain: str, language: str, keeps: Callable[[str, str], bool] | None = None) -> str:
    """A text with its contractions written out. `keeps`, given a contraction and its ending, can exempt it."""

    def written_out(contraction: re.Match[str]) -> str:
        stem = contraction[1]
        whole = _spelt_whole(contraction[0])
        ending = _spelt_whole(contraction[2])
        endings = [row for row in word_rows(language, "ending") if row.word == ending and row.full]
        forms = [row.full[0] for row in word_rows(language, "contraction") if row.word == whole]
        forms += [f"{stem} {row.full[0]}" for row in endings if not row.context]
        if not forms or (keeps and keeps(whole, ending)):
            return contraction[0]
        full = forms[0]
        # "It's" is "it has" before "been".
        following = _NEXT_WORD.match(plain, contraction.end())
        for row in endings:
            if following and any(fnmatch(following[1], pattern) for pattern in row.context):
                full = f"{stem} {row.full[0]}"
        return full[0].upper() + full[1:] if stem[0].isupper() else full

    return _CONTRACTION.sub(written_out, plain) if "'" in plain or "’" in plain else plain


def truecase_models(folders: Iterable[Path], language: str | None = None) -> list[Path]:
    """The truecasing models that lie with a system, for one language or all. Of two with one name, the first counts."""
    found: dict[str, Path] = {}
    for folder in folders:
        for path in sorted(folder.glob("truecase-model.*")):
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


def _cut_words(language: str) -> list[str]:
    """What each way of tokenising makes of some common words."""
    cut = [word.replace("-", " @-@ ") for word in listed_words(language, "compound")]
    cut += ["@-@", *listed_words(language, "ending"), *listed_words(language, "elided")]
    cut += listed_words(language, "contraction")
    return sorted({*cut, *map(escape, cut)})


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
    discount = 2 if any(styles.values()) else 1
    for mark in "'’":
        styles[f" {mark} "] = min(marked[mark], letters) // discount
    apostrophe = max(styles, key=styles.__getitem__) if any(styles.values()) else None
    inner = "".join(mark for mark in ":·" if uses(rf"\w*[^\W\d]{mark}[^\W\d]+"))
    shows_marks = inner or marked["·"] or len(counts) >= _AMPLE_WORDS
    return Cuts(apostrophe, inner if shows_marks else None, "@-@" in marked, "n't" in marked)
