"""A source, its references and some systems' translations, with every connective found in each."""

import logging
from collections import defaultdict
from collections.abc import Sequence

from mtconn.arguments import check_list
from mtconn.classifier.model import Model
from mtconn.errors import MtconnError
from mtconn.evaluation.finding import ItemFinder, Side
from mtconn.evaluation.inputs import Input, InputReader
from mtconn.evaluation.items import Item
from mtconn.evaluation.language_check import LanguageCheck
from mtconn.evaluation.language_pair import LanguagePair, language_pair
from mtconn.evaluation.lazy_lines import mapped, sample_of
from mtconn.evaluation.leaks import TagFinder
from mtconn.evaluation.mismatch import mismatches
from mtconn.evaluation.texts import Text
from mtconn.files.reading import StrPath, TextInput
from mtconn.spotting.lexicon import Lexicon
from mtconn.text.language_id import language_by_script
from mtconn.text.markup import find_markup

log = logging.getLogger(__name__)


class Comparison:
    """The first of `systems` is the baseline. Each text is a file or a list of lines, tokenised or plain.

    `reference` may be None, for `check_connectives`, `diff_translations` and judging sheets.
    `target` is a language code or a lexicon file. A `model` brings its own languages, words and lexicon.
    `languages` names the source and target where neither does.

    `alignments` has word links for each system, or for none, and `reference_alignment` for the first reference.
    `align` learns those that are missing. Without links a translation is sought by position.
    """

    def __init__(
        self,
        source: TextInput,
        reference: TextInput | None,
        systems: Sequence[TextInput],
        *,
        target: StrPath = "fr",
        reference_alignment: TextInput | None = None,
        alignments: Sequence[TextInput] = (),
        more_references: Sequence[TextInput] = (),
        model: StrPath | Model | None = None,
        languages: Sequence[str] | None = None,
        align: bool = False,
    ) -> None:
        _check_arguments(reference, systems, reference_alignment, alignments, more_references)
        self.pair = language_pair(target, model, languages)
        reader = InputReader()
        given_source = reader.text("the source", source)
        references = _read_references(reader, given_source, reference, more_references, reference_alignment)
        outputs = _read_outputs(reader, systems, alignments)
        if not references:
            given_source = reader.unwrapped(given_source, self.pair.source, outputs[0])
        reader.check_lengths()
        if not given_source.lines:
            raise MtconnError(f"{given_source.name} is empty; there is nothing to score")
        self.files = [*reader.paths, *self.pair.files]
        self.warnings = reader.warnings

        translations = [*references, *outputs]
        self._follow_script(translations[0])
        self.source = self._source_text(given_source, aligned=any(each.links for each in translations))
        finder = ItemFinder(self.pair, self.source)
        sides = [_side(each, self.pair) for each in translations]
        if align:
            sides = finder.with_learnt_links(sides)
        reference_sides, system_sides = sides[: len(references)], sides[len(references) :]
        self.references = [side.text for side in reference_sides]
        self.systems = [side.text for side in system_sides]
        self.items = list(finder.items(reference_sides, system_sides))
        self._review(insisted=languages is not None)

    def __len__(self) -> int:
        return len(self.source.lines)

    @property
    def reference(self) -> Text:
        """The first reference."""
        if not self.references:
            raise MtconnError("scores need a reference translation; give one")
        return self.references[0]

    @property
    def lexicon(self) -> Lexicon | None:
        """The listed translations of the connectives, if the language pair has any."""
        return self.pair.lexicon

    def by_connective(self) -> dict[str, list[Item]]:
        """The items of each connective, in alphabetical order."""
        groups = defaultdict(list)
        for item in self.items:
            groups[item.candidate.connective].append(item)
        return {connective: groups[connective] for connective in sorted(groups)}

    def leaked_tags(self, system: int) -> int:
        """How many tags reached a system's translation."""
        tags = TagFinder(self.pair.tag_set)
        count = 0
        for line, output in enumerate(self.systems[system].lines):
            if "_" in output:
                references = [text.lines[line] for text in self.references]
                count += tags.count_leaked(output, self.source.lines[line], references)
        return count

    def _follow_script(self, translation: Input) -> None:
        """Chinese, Japanese and Korean need no option, since their scripts tell them apart."""
        language = language_by_script(sample_of(translation.lines)) if self.pair.target_assumed else None
        if language:
            self.warnings.append(f"{translation.name} is in {language}, so that is taken as the target language")
            self.pair = self.pair.without_lexicon(language)

    def _source_text(self, given: Input, aligned: bool) -> Text:
        lines = given.lines
        if any(find_markup(line).tags for line in lines):
            lines = mapped(lambda line: find_markup(line).text, lines)
        untagged = TagFinder(self.pair.tag_set).untagged
        if any(untagged(line) != line for line in lines):
            self.warnings.append(f"{given.name} is already tagged, and is read without its tags")
            lines = mapped(untagged, lines)
        return Text(given.name, lines, self.pair.source, aligned)

    def _review(self, insisted: bool) -> None:
        """Refuse texts in the wrong language, and warn of whatever else makes the scores mislead."""
        reference = self.references[0] if self.references else None
        standard = reference or self.systems[0]
        languages = LanguageCheck(self.pair, insisted)
        languages.check_source(self.source, len(self.items))
        if reference:
            languages.check_translation(reference, [item.reference for item in self.items], is_standard=True)
        for index, system in enumerate(self.systems):
            hits = [item.outputs[index] for item in self.items]
            languages.check_translation(system, hits, is_standard=system is standard)
        self.warnings += languages.warnings
        if not self.items:
            self.warnings.append(f"{self.source.name} has no {self.pair.source} connective to score")
        for system in self.systems:
            self.warnings += mismatches(standard, system)
        self.warnings = list(dict.fromkeys(self.warnings))
        for warning in self.warnings:
            log.warning("warning: %s", warning)


def check_comparison(comparison: object) -> None:
    """Refuse anything else, such as a file's name."""
    if not isinstance(comparison, Comparison):
        raise MtconnError(f"comparison is {repr(comparison)[:60]}; give Comparison(source, reference, [outputs])")


def _check_arguments(
    reference: TextInput | None,
    systems: Sequence[TextInput],
    reference_alignment: TextInput | None,
    alignments: Sequence[TextInput],
    more_references: Sequence[TextInput],
) -> None:
    check_list("systems", systems)
    check_list("alignments", alignments)
    check_list("more_references", more_references)
    if not systems:
        raise MtconnError("systems is empty; give at least the baseline's output")
    if len(alignments) not in (0, len(systems)):
        raise MtconnError(f"{len(systems)} systems but {len(alignments)} alignments; give one for each, or none")
    if reference is None and (more_references or reference_alignment is not None):
        raise MtconnError("there is no reference; give one, or leave out its alignment and any further references")


def _read_references(
    reader: InputReader, source: Input, first: TextInput | None, more: Sequence[TextInput], alignment: TextInput | None
) -> list[Input]:
    if first is None:
        return []
    references = reader.references("the reference", first, source, alignment)
    for number, given in enumerate(more, 2):
        references += reader.references(f"reference {number}", given, source, None)
    return references


def _read_outputs(reader: InputReader, systems: Sequence[TextInput], alignments: Sequence[TextInput]) -> list[Input]:
    outputs = []
    for index, given in enumerate(systems):
        role = f"system {index}" if index else "baseline"
        outputs.append(reader.text(role, given, alignments[index] if alignments else None))
    return outputs


def _side(given: Input, pair: LanguagePair) -> Side:
    return Side(Text(given.name, given.lines, pair.target, aligned=bool(given.links)), given.links)
