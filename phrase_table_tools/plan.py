"""From the user's model, lexicon and method to the rules of a rewriting, and the model that fits its result."""

from dataclasses import replace

from mtconn.classifier.model import Model
from mtconn.classifier.storage import DEFAULT_MODEL, FRAMED_MODEL, load_model
from mtconn.errors import MtconnError, check_choice
from mtconn.io.lines import StrPath
from mtconn.lexicon.lexicon import Lexicon
from mtconn.text.languages import check_language
from mtconn.text.tags import TagSet, default_tag_set
from phrase_table_tools.entries import Layout
from phrase_table_tools.rules import Rules
from phrase_table_tools.table_file import TableFile

METHODS = ("reweight", "paper")
_LEARN = "or give --model, with a model that mtconn-learn made for these languages"


def make_plan(
    name: StrPath | None, target: StrPath | None, method: str, file: TableFile, layout: Layout
) -> tuple[Rules, Model]:
    """The rules, and the model that tags for the new tables, with their lexicon. The table shows its languages."""
    check_choice("method", method, METHODS)
    model = load_model(name or FRAMED_MODEL)
    if not model.writable.pairs:
        raise MtconnError(f"the model {name} writes no tag; give another")
    sources, targets = file.words(0, layout.source), file.words(1, layout.target)
    check_language(f"the source side of {file.name}", sources, model.language, f"check the path, {_LEARN}")
    lexicon = model.lexicon_for(target, targets).required()
    check_language(f"the target side of {file.name}", targets, lexicon.languages.target, f"mend --target, {_LEARN}")

    # The paper's method, and a lexicon without frames, know only senses.
    if not name and (method == "paper" or lexicon.weighted(model.tag_set).isdisjoint(model.writable.pairs)):
        model = load_model(DEFAULT_MODEL)
    weighted = lexicon.weighted(model.tag_set)
    if weighted.isdisjoint(model.writable.pairs):
        raise MtconnError(f"the lexicon translates none of this model's tags; give its own with --target, {_LEARN}")

    tag_sets = _with_default_tags(model.writable)
    model = replace(model, tag_set=model.tag_set.only(weighted), lexicon=lexicon)
    if method == "reweight":
        return Rules(tag_sets, lexicon), model
    plain = Lexicon([replace(each, inflects=False) for each in lexicon.translations], lexicon.languages)
    return Rules(tag_sets, plain, paper=True), replace(model, thresholds={})


def _with_default_tags(own: TagSet) -> list[TagSet]:
    """Plain `mtconn-tag` writes the default tags, whatever model a table was made for."""
    default = default_tag_set(own.language)
    if set(own.pairs) <= set(default.pairs):
        return [default]
    return [own, default.only(set(default.pairs) - set(own.pairs))]
