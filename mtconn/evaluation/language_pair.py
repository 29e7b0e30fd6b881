"""What a comparison knows before it reads a line: the languages, the connectives, and perhaps a lexicon and a model."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from mtconn.arguments import check_list
from mtconn.classifier.model import Model
from mtconn.classifier.storage import load_model, model_file
from mtconn.errors import MtconnError
from mtconn.files.reading import DATA, StrPath, is_path
from mtconn.spotting.lexicon import DEFAULT_TARGET, Lexicon, lexicon_file, load_lexicon
from mtconn.text.connective_lists import listed_connectives
from mtconn.text.connectives import ConnectiveSpan, Inventory
from mtconn.text.english import AMBIGUOUS, SCORED
from mtconn.text.tag_set import TagSet, default_tag_set

_LANGUAGE_CODE = re.compile(r"([a-z]{2})([-_][a-z]{2,4})?", re.IGNORECASE)
_LONGER_CODE = re.compile(r"([a-z]{2,3})([-_][a-z]{2,4})?", re.IGNORECASE)


@dataclass(frozen=True)
class LanguagePair:
    """`files` are those that the lexicon and the model were read from.

    `target_assumed` says that nothing named the target language, so that it is French by default.
    `lexicon_name` gives a tagger the same lexicon.
    """

    source: str
    target: str
    lexicon: Lexicon | None
    model: Model | None
    files: list[Path]
    target_assumed: bool = False
    lexicon_name: StrPath = DEFAULT_TARGET

    @property
    def tag_set(self) -> TagSet:
        """The tags that a tagged source or a faulty translation may hold."""
        if self.model:
            return self.model.tag_set
        return self.lexicon.tag_set if self.lexicon else default_tag_set(self.source)

    def without_lexicon(self, target: str) -> "LanguagePair":
        """The same source, with another target language."""
        return replace(self, target=target, lexicon=None, target_assumed=False)

    def connective_finder(self) -> "ConnectiveFinder":
        """What to score: a model's own words, else those of ACT and the lexicon, else the language's list."""
        if self.model and (self.model.lexicon or self.source != "en"):
            return ConnectiveFinder(self.model.inventory, frozenset(self.model.classifier.connectives))
        names = set(self.lexicon.senses) if self.lexicon else set()
        if self.source == "en":
            names = names.difference(AMBIGUOUS.connectives).union(SCORED.connectives)
        if self.model:
            names.update(self.model.classifier.connectives)
        listed = listed_connectives(self.source)
        if listed and not names:
            names.update(listed.connectives)
        hiding = self.model.inventory.connectives if self.model else ()
        return ConnectiveFinder(Inventory([*names, *hiding], self.source), frozenset(names))


@dataclass(frozen=True)
class ConnectiveFinder:
    """The phrases of the `inventory` that are not `scored` only hide shorter ones: *as* in *as well as*."""

    inventory: Inventory
    scored: frozenset[str]

    def find(self, words: Sequence[str]) -> list[ConnectiveSpan]:
        """The connectives to score in a source sentence."""
        return [span for span in self.inventory.find(words) if span.connective in self.scored]


def language_pair(target: StrPath, model: StrPath | Model | None, languages: Sequence[str] | None) -> LanguagePair:
    """Settle what a comparison's arguments leave open, and refuse what they contradict."""
    if not is_path(target):
        raise MtconnError(f"target is {target!r}; give a language code or a lexicon file")
    files = []
    if is_path(model):
        files.append(model_file(model))
        model = load_model(model)
    if not isinstance(model, Model | None):
        raise MtconnError(f"model is {model!r}; give a shipped model's name, a model file or a rewritten folder")
    source, named_target = _checked_codes(languages) if languages is not None else (None, None)
    if model and source and source != model.language:
        raise MtconnError(f"the model reads {model.language}, but the source language is given as {source}")
    if model:
        source = model.language

    is_default = target == DEFAULT_TARGET
    code = named_target if is_default and named_target else _code_in(target)
    if model and model.lexicon and (code == model.lexicon.language or (is_default and not named_target)):
        return LanguagePair(model.language, model.lexicon.language, model.lexicon, model, files)
    if code is None:
        lexicon = load_lexicon(target)
        if source and source != lexicon.source_language:
            raise MtconnError(f"the lexicon {target} translates from {lexicon.source_language}, not from {source}")
        files.append(lexicon_file(target))
        language = named_target or lexicon.language
        return LanguagePair(lexicon.source_language, language, lexicon, model, files, lexicon_name=target)
    if named_target and named_target != code:
        raise MtconnError(f"the target language is given as both {code} and {named_target}; give one")
    source = source or "en"
    shipped = _shipped_lexicon(source, code)
    assumed = is_default and not named_target
    return LanguagePair(source, code, shipped, model, files, assumed, code if shipped else DEFAULT_TARGET)


def _checked_codes(languages: Sequence[str]) -> tuple[str, str]:
    check_list("languages", languages)
    codes = [_LONGER_CODE.fullmatch(str(language)) for language in languages]
    if len(codes) != 2 or not codes[0] or not codes[1]:
        raise MtconnError(f"languages is {languages!r}; give the codes of the source and the target, as in en fr")
    return codes[0][1].lower(), codes[1][1].lower()


def _code_in(target: StrPath) -> str | None:
    """The language that `target` names, unless it is the user's own lexicon."""
    code = _LANGUAGE_CODE.fullmatch(str(target))
    if not code:
        return None
    is_own_file = Path(target).is_file() and lexicon_file(target) == Path(target)
    return None if is_own_file else code[1].lower()


def _shipped_lexicon(source: str, target: str) -> Lexicon | None:
    if not (DATA / "lexicons" / f"{target}.tsv").is_file():
        return None
    lexicon = load_lexicon(target)
    return lexicon if lexicon.source_language == source else None
