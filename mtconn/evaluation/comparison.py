"""A source, its references and some systems' translations, with every connective found in each."""

import logging
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mtconn.classifier.model import Model
from mtconn.classifier.storage import FRAMED_MODEL, default_model_for, load_model, model_file
from mtconn.errors import MtconnError, check_list
from mtconn.evaluation.inputs import InputReader
from mtconn.evaluation.items import Item, ItemFinder
from mtconn.evaluation.texts import Text, check_in_step, mismatches
from mtconn.io.lines import StrPath, TextInput, is_path
from mtconn.io.scratch import mapped
from mtconn.lexicon.lexicon import Lexicon, choose_lexicon
from mtconn.tagging.written_tags import WrittenTags
from mtconn.text.connectives import AMBIGUOUS, SCORED, Inventory, listed_connectives
from mtconn.text.languages import LanguagePair, check_language, other_language
from mtconn.text.markup import find_markup
from mtconn.text.tags import frame_of, framed_tag_set, is_safe_tag, tagged_word

log = logging.getLogger(__name__)

_SUFFIXED = re.compile(r"\b(?P<word>[^\W_]+)_(?P<suffix>[^\W_]+(?:-[^\W_]+)*)")
_WORD = re.compile(r"[^\W_]+")


class Comparison:
    """The first of `systems` is the baseline. Each text is a file or a list of lines, tokenised or plain.

    `reference` may be several, as a list of `Path`s or of lists; or None, for all but `evaluate` and `tune`.
    `target` is a language code or a lexicon file. A `model` brings its own languages, words and lexicon.
    `languages` names the source and target where neither does, and overrules what the texts look like.

    `alignments` has word links for each system, or for none, and `reference_alignment` for the first reference.
    `align` learns those that are missing. Without links a translation is sought by position.
    """

    def __init__(
        self,
        source: TextInput,
        reference: TextInput | Sequence[TextInput] | None,
        systems: Sequence[TextInput],
        *,
        target: StrPath | None = None,
        reference_alignment: TextInput | None = None,
        alignments: Sequence[TextInput] = (),
        model: StrPath | Model | None = None,
        languages: Sequence[str] | None = None,
        align: bool = False,
    ) -> None:
        check_list("systems", systems)
        check_list("alignments", alignments)
        if not systems:
            raise MtconnError("systems is empty; give at least the baseline's output")
        if len(alignments) not in (0, len(systems)):
            raise MtconnError(f"{len(systems)} systems but {len(alignments)} alignments; give one for each, or none")
        if reference is None and reference_alignment is not None:
            raise MtconnError("there is no reference; give one, or leave out its alignment")
        self.model = model if isinstance(model, Model | None) else load_model(model)
        self.model_name = model if is_path(model) else None

        reader = InputReader()
        given_source = reader.source(source)
        self.references = _read_references(reader, reference, given_source, reference_alignment)
        self.systems = _read_systems(reader, systems, alignments)
        translations = [*self.references, *self.systems]
        self.lexicon = _lexicon_for(self.model, target, languages, translations[0])
        self.languages = self.lexicon.languages
        if not self.references:
            given_source = reader.unwrapped(given_source, source, self.lexicon.source_language, self.systems[0])
        reader.check_lengths()
        if not given_source.lines:
            raise MtconnError(f"{given_source.name} is empty; there is nothing to score")
        for text in translations:
            check_in_step(given_source, text, everywhere=text in self.systems)
        self.files: list[TextInput | None] = [*reader.paths, target]
        if is_path(model):
            self.files.append(model_file(model))
        self.warnings = reader.warnings

        self._tag_set = self.model.tag_set if self.model else self.lexicon.tag_set
        # The source with the tags that a user wrote in it, which the model obeys.
        self.given_source = given_source
        self.source = self._bare(given_source)
        self.source.tokenised |= any(text.links for text in translations)
        self.source.language = self.languages.source
        for text in translations:
            text.language = self.languages.target
        framed = self._framed_words()
        # Whether the model finds frames, and the lexicon says which translations suit them.
        self.has_frames = bool(framed)
        self._without_senses = framed - self._words_with_senses()
        finder = ItemFinder(self.source, self._scored_words(framed), self.lexicon)
        if align:
            finder.learn_links(translations, self.references[:1])
        self.items = list(finder.items(self.references, self.systems))
        self._review(trusts_languages=languages is not None)

    def __len__(self) -> int:
        return len(self.source.lines)

    @property
    def reference(self) -> Text:
        if not self.references:
            raise MtconnError("scores need a reference translation; give one")
        return self.references[0]

    @property
    def has_links(self) -> bool:
        return bool(self.references) and all(text.links for text in (self.reference, *self.systems))

    def has_senses(self, item: Item) -> bool:
        """Whether ACT and ΔConnectives count an item. They leave out words that are scored only for their frames."""
        return item.span.connective not in self._without_senses

    def by_connective(self) -> dict[str, list[Item]]:
        groups = defaultdict(list)
        for item in self.items:
            groups[item.span.connective].append(item)
        return {connective: groups[connective] for connective in sorted(groups)}

    def leaked_tags(self, system: int) -> int:
        """The tags in a translation: known ones in any case, and any suffix on a word that was copied from the source.

        An identifier such as `error_CAUSE` is no tag if the source or a reference has it too.
        """
        outputs = enumerate(self.systems[system].lines)
        return sum(self._leaks_in(output, line) for line, output in outputs if "_" in output)

    def _leaks_in(self, output: str, line: int) -> int:
        expected = set()
        for text in (self.source, *self.references):
            expected |= {match[0].lower() for match in _suffixed_words(text.lines[line])}
        source_words = set(_WORD.findall(self.source.lines[line].lower()))
        count = 0
        for match in _suffixed_words(output):
            is_tag = self._tag_set.count_in(match[0]) or match["word"].lower() in source_words
            if is_tag and match[0].lower() not in expected:
                count += 1
        return count

    def _bare(self, source: Text) -> Text:
        """The source without markup, and without tags: the known ones, and any on a connective."""
        connectives = [*self._tag_set.connectives, *listed_connectives(self.languages.source).connectives]
        carriers = set(map(tagged_word, connectives))
        written = WrittenTags(self.lexicon.source_language, [self._tag_set])

        def bare_word(match: re.Match[str]) -> str:
            return match["word"] if match["word"] in carriers and is_safe_tag(match["suffix"]) else match[0]

        def untagged(line: str) -> str:
            return _SUFFIXED.sub(bare_word, written.remove_from(line)) if "_" in line else line

        lines = source.lines
        if any(find_markup(line).tags for line in lines):
            lines = mapped(lambda line: find_markup(line).text, lines)
        if any(untagged(line) != line for line in lines):
            self.warnings.append(f"{source.name} is already tagged, and is read without its tags")
            lines = mapped(untagged, lines)
        return Text(source.name, lines)

    def _framed_words(self) -> set[str]:
        if self.model:
            tags = (tag for each in self.lexicon.translations for tag in (*each.senses, *each.weights))
            has_frames = any(map(frame_of, tags))
        else:
            has_frames = self.languages.source == "en" and default_model_for(self.lexicon) == FRAMED_MODEL
        if not has_frames:
            return set()
        tag_set = self.model.writable if self.model else framed_tag_set()
        return {connective for connective, tag in tag_set.pairs if frame_of(tag)}

    def _words_with_senses(self) -> set[str]:
        names = set(self.lexicon.senses)
        if self.lexicon.source_language == "en":
            return names.difference(AMBIGUOUS.connectives).union(SCORED.connectives)
        return names

    def _scored_words(self, framed: set[str]) -> Inventory:
        """A model's own words, else those of ACT, the lexicon and the frames, else the language's list."""
        language = self.lexicon.source_language
        if self.model and (self.model.lexicon or language != "en"):
            return self.model.inventory
        if self.model:
            words = self._words_with_senses().union(self.model.connectives)
            return Inventory(words, language, self.model.inventory.hiding)
        words = self._words_with_senses().union(framed)
        hiding = framed_tag_set().inventory.hiding if framed else ()
        return Inventory(words or listed_connectives(language).connectives, language, hiding)

    def _review(self, trusts_languages: bool) -> None:
        """Refuse texts in the wrong language, and warn of whatever else makes the scores mislead."""
        standard = [*self.references, *self.systems][0]
        if not trusts_languages:
            mend = "check the order of the files, or give --model, or --languages SOURCE TARGET"
            for text in (self.source, standard):
                check_language(text.name, text.lines, text.language, mend)
            if self.languages.source == self.languages.target:
                self.warnings.append(f"{standard.name} is in the source's language; is it a translation?")
        if not self.items:
            self.warnings.append(f"{self.source.name} has no {self.languages.source} connective to score")
        for system in self.systems:
            if system is not standard and system.language:
                found = other_language(system.lines, system.language)
                if found:
                    self.warnings.append(f"the language of {system.name} looks like {found}; is it a translation?")
            self.warnings += mismatches(standard, system)
        self.warnings = list(dict.fromkeys(self.warnings))
        for warning in self.warnings:
            log.warning("warning: %s", warning)


def _read_references(reader: InputReader, given: Any, source: Text, alignment: TextInput | None) -> list[Text]:
    references = []
    for number, reference in enumerate(_several(given), 1):
        if number == 1:
            references += reader.references("the reference", reference, source, alignment)
        else:
            references += reader.references(f"reference {number}", reference, source, None)
    return references


def _read_systems(reader: InputReader, given: Sequence[TextInput], alignments: Sequence[TextInput]) -> list[Text]:
    systems = []
    for index, system in enumerate(given):
        role = f"system {index}" if index else "baseline"
        systems.append(reader.text(role, system, alignments[index] if alignments else None))
    return systems


def _lexicon_for(model: Model | None, target: StrPath | None, languages: Sequence[str] | None, text: Text) -> Lexicon:
    """`text` is in the target language."""
    if not model:
        return choose_lexicon(target, LanguagePair.parse(languages), None, text.sample)
    lexicon = choose_lexicon(target, model.languages_with(languages), model.lexicon, text.sample)
    return model.with_rules(lexicon)


def _several(reference: Any) -> Sequence[TextInput]:
    """A list of strings is the lines of one text."""
    if reference is None:
        return []
    items = reference if isinstance(reference, list | tuple) else ()
    is_several = any(isinstance(item, Path | list | tuple) for item in items)
    return reference if is_several else [reference]


def _suffixed_words(line: str) -> list[re.Match[str]]:
    # Moses's tokeniser makes a token of an underscore.
    return list(_SUFFIXED.finditer(line.replace(" _ ", "_")))
