"""From the user's model, target and method to the rules of a rewriting, and the model that fits its result."""

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from mtconn.arguments import check_choice
from mtconn.errors import MtconnError
from mtconn.files.reading import StrPath
from mtconn.spotting.fit import LexiconFit
from mtconn.spotting.lexicon import Lexicon, lexicon_file, load_lexicon
from mtconn.text.tag_set import TagSet, default_tag_set, tagged_word
from phrase_table_tools.copies import Rules

if TYPE_CHECKING:
    from mtconn.classifier.model import Model

METHODS = ("reweight", "paper")
# With the default tags, the paper's method moves only the paper's own connectives.
_PAPER_CONNECTIVES = frozenset(["although", "even though", "since", "though", "while"])


@dataclass(frozen=True)
class Plan:
    """`model` is None for the default tags, which need none: loading one is slow beside a small table."""

    rules: Rules
    lexicon: Lexicon
    model: "Model | None"

    @classmethod
    def make(cls, model_name: StrPath | None, target: StrPath, method: str) -> "Plan":
        """For exactly what a model can write, or without one for the default tags."""
        check_choice("method", method, METHODS)
        model = None if model_name is None else _load(model_name)
        if model is None:
            tag_set = default_tag_set()
            lexicon = _default_tags_lexicon(target, tag_set)
            rules = Rules(tag_set, LexiconFit(lexicon, tag_set))
        elif model.writable.pairs:
            lexicon = model.lexicon_for(target)
            rules = Rules(model.writable, model.fit_for(target))
        else:
            raise MtconnError(f"the model {model_name} writes no tag; give another")
        if method == "paper":
            rules = _as_in_the_paper(rules, model)
        return cls(rules, lexicon, model)

    def model_to_store(self) -> "Model":
        """The model that tags for the new tables, with the lexicon that made them."""
        model = self.model or _load(None)
        if self.lexicon.translations:
            model = replace(model, lexicon=self.lexicon)
        if isinstance(self.rules.fit, LexiconFit):
            model = replace(model, ratios=None)
        if self.rules.paper:
            model = replace(model, thresholds={})
        return model

    def words_in_lookalikes(self) -> frozenset[str]:
        """Words that no model tags in a phrase such as *a while*, however sure it is elsewhere."""
        return frozenset(" ".join(self.rules.tag_set.inventory.lookalikes).split())


def files_read(model_name: StrPath | None, target: StrPath) -> list[Path]:
    """The files behind the arguments of `Plan.make`. A language code needs none if it is the model's own."""
    files = []
    with suppress(MtconnError):
        files.append(lexicon_file(target))
    if model_name is not None:
        from mtconn.classifier.storage import model_file

        files.append(model_file(model_name))
    return files


def _load(name: StrPath | None) -> "Model":
    from mtconn.classifier.storage import DEFAULT_MODEL, load_model

    return load_model(DEFAULT_MODEL if name is None else name)


def _default_tags_lexicon(target: StrPath, tag_set: TagSet) -> Lexicon:
    lexicon = load_lexicon(target)
    has_tags = any(translation.tags_in(tag_set) for translation in lexicon.translations)
    if lexicon.source_language != tag_set.language or not has_tags:
        raise MtconnError(f"the lexicon {target} translates none of the default tags; give its model with --model")
    return lexicon


def _as_in_the_paper(rules: Rules, model: "Model | None") -> Rules:
    """The paper knows only senses, so it prefers no translation for its grammar."""
    fit = rules.fit
    if isinstance(fit, LexiconFit):
        fit = replace(fit, open_verb_weight=1.0)
    moved = _never_untagged(model or _load(None))
    if model is None:
        moved &= _PAPER_CONNECTIVES
    return Rules(rules.tag_set, fit, paper=True, moved=moved)


def _never_untagged(model: "Model") -> frozenset[str]:
    """The connectives that a model without thresholds tags wherever they stand, in a longer connective too."""
    sure = set()
    words_left_untagged = set()
    for connective in model.writable.connectives:
        words = connective.split()
        if model.always_tags(connective):
            sure.add(connective)
            words.remove(tagged_word(connective))
        words_left_untagged.update(words)
    return frozenset(connective for connective in sure if tagged_word(connective) not in words_left_untagged)
