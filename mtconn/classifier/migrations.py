"""Models of formats 1 and 2, turned into the parts of today's."""

from itertools import islice
from typing import Any

import numpy as np

from mtconn.classifier.linear import BIAS, STORED_FLOAT, WEIGHTS_FILE, LinearClassifier, Profile, Weights
from mtconn.classifier.model import read_floats
from mtconn.classifier.recipes import ANY_LANGUAGE_GROUPS
from mtconn.lexicon.lexicon import UNLISTED
from mtconn.text.tags import TagSet, default_tag_set

# A model file's `model.json`, or a part of it, and its other files by name.
Header = dict[str, Any]
Members = dict[str, bytes]
_FIRST_OF_TODAYS_LAYOUT = 3


def migrated(header: Header, members: Members) -> tuple[Header, Members]:
    """A model file's header and other files, as today's format lays them out.

    A damaged file raises a KeyError, a ValueError or the like, which the loader turns into one message.
    """
    if header["version"] >= _FIRST_OF_TODAYS_LAYOUT:
        return header, members
    if header["version"] == 1:
        header = _from_format_1(header)
    classifier = header["classifier"]
    if classifier["kind"] == "linear":
        classifier, members = _with_own_columns(classifier, members)
    elif classifier["kind"] == "learnt":
        classifier, members = _as_linear(classifier, members)
    lexicon = _lexicon(header, classifier["language"])
    return header | {"classifier": classifier, "lexicon": lexicon}, members


def _from_format_1(header: Header) -> Header:
    """Format 1 held only a linear classifier, with a threshold for each connective. Only English had a tag set."""
    profiles = header["connectives"]
    if header["language"] == "en":
        tag_set = default_tag_set()
    else:
        senses = {name: profile["senses"] for name, profile in profiles.items()}
        tag_set = TagSet.of_senses(header["language"], senses)
    return {
        "tags": tag_set.senses,
        "thresholds": {name: profile.get("threshold", 0) for name, profile in profiles.items()},
        "lexicon": None,
        "classifier": header | {"kind": "linear"},
    }


def _with_own_columns(classifier: Header, members: Members) -> tuple[Header, Members]:
    """Drop the columns of senses that a connective does not have.

    The old formats gave every feature a column for each sense of the whole model.
    """
    senses = classifier["senses"]
    unread = read_floats(members[WEIGHTS_FILE], STORED_FLOAT).reshape(-1, 1 + len(senses))
    parts = []
    for scope, features in classifier["features"].items():
        rows, unread = np.split(unread, [len(features)])
        own_senses = classifier["connectives"][scope]["senses"] if scope else senses
        sense_columns = [1 + senses.index(sense) for sense in own_senses]
        parts.append(rows[:, [0, *sense_columns]].tobytes())
    # Rows that belong to no feature stay, so that the loader finds the damage.
    parts.append(unread.tobytes())
    return classifier | {"clusters": {}}, {WEIGHTS_FILE: b"".join(parts)}


def _as_linear(classifier: Header, members: Members) -> tuple[Header, Members]:
    """A learnt classifier scored "no connective" as one more sense, in half precision, with its bias first."""
    if classifier["version"] != 1:
        raise ValueError("an unknown version of the learnt classifier")
    features = iter(members["features.txt"].decode().split("\n"))
    unread = read_floats(members["weights.f16"], "<f2")
    profiles = {}
    weights = {}
    for name, word in classifier["words"].items():
        profiles[name] = Profile(word["classes"], always_connective=True)
        width = len(word["classes"])
        own_features = [BIAS, *islice(features, word["features"])]
        own, unread = np.split(unread, [(word["features"] + 1) * width])
        # Today's first column says whether a word is a connective, and stays zero here.
        matrix = np.pad(own.reshape(-1, width), [(0, 0), (1, 0)])
        weights[name] = Weights(own_features, matrix)
    if len(unread):
        raise ValueError("weights that belong to no connective")
    clusters = classifier["word_classes"]
    linear = LinearClassifier(classifier["language"], ANY_LANGUAGE_GROUPS, profiles, weights, clusters)
    header, members = linear.pack()
    return header | {"kind": linear.kind}, members


def _lexicon(header: Header, source_language: str) -> Header | None:
    stored = header["lexicon"]
    if not stored:
        return None
    # English stood for a language that the user had not named.
    language = None if stored["language"] == source_language else stored["language"]
    translations = stored["translations"]
    if header["ratios"]:
        translations = _weighted(translations, header["ratios"])
    return {"language": language, "translations": translations}


def _weighted(translations: list[Header], ratios: dict[str, dict[str, dict[str, float]]]) -> list[Header]:
    """`ratios` listed every spelling once more, the most telling first, with its weight under each tag."""
    listed = {}
    for fields in translations:
        for form in fields["forms"]:
            listed[fields["connective"], form] = fields
    weighted = {}
    for connective, phrases in ratios.items():
        for phrase, weights in phrases.items():
            senseless = {"connective": connective, "forms": [phrase or UNLISTED], "senses": [], "weak": 0, "count": 0}
            fields = listed.get((connective, phrase), senseless)
            others = {tag: weight for tag, weight in weights.items() if tag not in fields["senses"]}
            if fields["senses"] or others:
                weighted[connective, fields["forms"][0]] = fields | {"weights": others}
    return list(weighted.values())
