"""From the user's model, lexicon and method to the rules of a rewriting, and the model that fits its result."""

from dataclasses import replace

from mtconn.classifier.model import Model
from mtconn.classifier.storage import DEFAULT_MODEL, load_model
from mtconn.errors import MtconnError, check_choice
from mtconn.io.lines import StrPath
from mtconn.lexicon.lexicon import Lexicon
from mtconn.text.languages import check_language
from mtconn.text.tags import default_tag_set
from phrase_table_tools.entries import Layout
from phrase_table_tools.rules import Rules
from phrase_table_tools.table_file import TableFile

METHODS = ("reweight", "paper")


def make_plan(
    model_name: StrPath | None, target: StrPath | None, method: str, file: TableFile, layout: Layout
) -> tuple[Rules, Model]:
    """The rules, and the model that tags for the new tables, with their lexicon. The table shows its languages."""
    check_choice("method", method, METHODS)
    model = load_model(model_name or DEFAULT_MODEL)
    tag_set = model.writable if model_name else default_tag_set()
    if not tag_set.pairs:
        raise MtconnError(f"the model {model_name} writes no tag; give another")
    sources, targets = file.words(0, layout.source), file.words(1, layout.target)
    learn = "or give --model, with a model that mtconn-learn made for these languages"
    check_language(f"the source side of {file.name}", sources, model.language, f"check the path, {learn}")
    lexicon = model.lexicon_for(target, targets).required()
    check_language(f"the target side of {file.name}", targets, lexicon.languages.target, f"mend --target, {learn}")
    weighted = {(each.connective, tag) for each in lexicon.translations for tag in each.weights_in(tag_set)}
    if weighted.isdisjoint(tag_set.pairs):
        raise MtconnError(f"the lexicon translates none of this model's tags; give its own with --target, {learn}")
    model = replace(model, lexicon=lexicon)
    if method == "reweight":
        return Rules(tag_set, lexicon), model
    # The paper knows only senses, so it prefers no translation for its grammar.
    plain = Lexicon([replace(each, inflects=False) for each in lexicon.translations], lexicon.languages)
    return Rules(tag_set, plain, paper=True), replace(model, thresholds={})
