"""From the user's model, lexicon and method to the rules of a rewriting, and the model that fits its result."""

from dataclasses import replace
from typing import NamedTuple

from mtconn.classifier.model import Model
from mtconn.classifier.storage import DEFAULT_MODEL, FRAMED_MODEL, default_model_for, load_model
from mtconn.errors import MtconnError, check_choice
from mtconn.io.lines import StrPath
from mtconn.lexicon.house_rules import check_translations
from mtconn.lexicon.lexicon import Lexicon, choose_lexicon
from mtconn.text.languages import LanguagePair, check_language
from mtconn.text.tags import TagSet, default_tag_set
from phrase_table_tools.entries import Layout
from phrase_table_tools.rules import Rules
from phrase_table_tools.table_file import TableFile

METHODS = ("reweight", "paper")
_LEARN = "or give --model, with a model that mtconn-learn made for these languages"


class Plan(NamedTuple):
    """The `model` tags for the new tables. It holds their lexicon, and the house rules apart from that."""

    rules: Rules
    model: Model


def make_plan(
    name: StrPath | None, target: StrPath | None, method: str, sheet: StrPath | None, file: TableFile, layout: Layout
) -> Plan:
    """The table shows its languages. `sheet` has the house rules."""
    check_choice("method", method, METHODS)
    model = load_model(name or FRAMED_MODEL)
    if not model.writable.pairs:
        raise MtconnError(f"the model {name} writes no tag; give another")
    lexicon = _lexicon_for(model, target, file, layout)
    # The paper's method knows only senses.
    if not name and (method == "paper" or default_model_for(lexicon) == DEFAULT_MODEL):
        model = load_model(DEFAULT_MODEL)
    if target:
        lexicon.refuse_misspelt_tags({tag for _, tag in model.tag_set.pairs})
    if sheet:
        house_rules = model.read_rules(sheet)
        check_translations(house_rules, lexicon, model.tag_set)
        model = replace(model, rules=house_rules.rules)
    ruled = model.with_rules(lexicon)
    weighted = ruled.weighted(model.tag_set)
    if weighted.isdisjoint(model.writable.pairs):
        raise MtconnError(f"the lexicon translates none of this model's tags; give its own with --target, {_LEARN}")

    tag_sets = _with_default_tags(model.writable)
    model = replace(model, tag_set=model.tag_set.only(weighted), lexicon=lexicon)
    if method == "reweight":
        return Plan(Rules(tag_sets, ruled), model)
    plain = Lexicon([replace(each, inflects=False) for each in ruled.translations], ruled.languages)
    return Plan(Rules(tag_sets, plain, paper=True), replace(model, thresholds={}))


def _lexicon_for(model: Model, target: StrPath | None, file: TableFile, layout: Layout) -> Lexicon:
    sources = file.words(0, layout.source)
    targets = file.words(1, layout.target)
    check_language(f"the source side of {file.name}", sources, model.language, f"check the path, {_LEARN}")
    lexicon = choose_lexicon(target, LanguagePair(model.language), model.lexicon, targets).required()
    check_language(f"the target side of {file.name}", targets, lexicon.languages.target, f"mend --target, {_LEARN}")
    return lexicon


def _with_default_tags(own: TagSet) -> list[TagSet]:
    """Plain `mtconn-tag` writes the default tags, whatever model a table was made for."""
    default = default_tag_set(own.language)
    if set(own.pairs) <= set(default.pairs):
        return [default]
    return [own, default.only(set(default.pairs) - set(own.pairs))]
