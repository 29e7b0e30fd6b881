"""Making a moses.ini read what `mtconn-tag --format lattice` writes."""

from mtconn.errors import MtconnError, bad_line
from phrase_table_tools.moses_ini import MosesIni

# The weight of an arc's probability, as a share of all the other weights together. docs/results.md has its tuning.
LATTICE_WEIGHT = 0.1
_LATTICE_INPUT = "2"
_INPUT_FEATURE = "InputFeature num-features=1 num-input-features=1 real-word-count=0"
# They take the input for a plain sentence, and abort the decoder.
_NEED_A_SENTENCE = ("GlobalLexicalModel", "GlobalLexicalModelUnlimited", "OpSequenceModel", "VW")


def takes_lattices(ini: MosesIni) -> bool:
    """Whether the decoder expects lattices."""
    return ini.setting("inputtype", "0") == _LATTICE_INPUT


def read_lattices(ini: MosesIni) -> None:
    """Change the configuration, or refuse one with which Moses cannot read lattices."""
    if len(ini.section("mapping")) > 1:
        raise MtconnError(f"{ini.path}: Moses reads lattices only with one [mapping] step; leave out --lattice")
    for feature in ini.features:
        if feature.kind in _NEED_A_SENTENCE:
            raise bad_line(
                ini.path, feature.line, f"Moses aborts on a lattice with {feature.kind}; leave out --lattice"
            )
    ini.set_section("inputtype", [_LATTICE_INPUT])
    if not any(feature.kind == "InputFeature" for feature in ini.features):
        weight = LATTICE_WEIGHT * (_total_weight(ini) or 1)
        ini.extend("feature", [_INPUT_FEATURE])
        ini.extend("weight", [f"InputFeature0= {weight:.4g}"])


def _total_weight(ini: MosesIni) -> float:
    """Tuning scales the weights to any sum, and leaves out the penalty for unknown words."""
    total = 0.0
    for name, weights in ini.weights().items():
        if not name.startswith("UnknownWordPenalty"):
            total += sum(map(abs, weights))
    return total
