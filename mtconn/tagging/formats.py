"""The ways to write a line with its labels."""

import json
from collections.abc import Callable
from functools import partial

from mtconn.errors import MtconnError
from mtconn.files.reading import StrPath
from mtconn.spotting.lexicon import Lexicon, load_lexicon
from mtconn.tagging.decision import TagDecision
from mtconn.text.tags import attach_tag
from mtconn.text.tokens import escape, escape_reserved, is_factored, replace_tokens, split_tokens

Writer = Callable[[str, list[TagDecision]], str]

FORMATS = ("suffix", "factor", "xml", "lattice", "jsonl")
NO_TAG = "O"
# The least probability of a lattice's bare arc, which Moses falls back on if it does not know a tag.
_BACK_OFF = 0.001
_XML_OPTIONS = 5
_DIGITS = 4


def writer_for(name: str, target: StrPath = "fr", with_tokens: bool = False) -> Writer:
    """The function that writes a format. `with_tokens` makes `jsonl` list them."""
    if name == "xml":
        return partial(xml, lexicon=load_lexicon(target))
    if name == "jsonl":
        return partial(jsonl, with_tokens=with_tokens)
    if name not in FORMATS:
        raise MtconnError(f"unknown format {name!r}; choose from {', '.join(FORMATS)}")
    return {"suffix": suffix, "factor": factor, "lattice": lattice}[name]


def suffix(line: str, labels: list[TagDecision]) -> str:
    """`even though_CONCESSION`, and every other character as it came."""
    if not (labels and any(label.tag for label in labels)):
        return line
    tokens = split_tokens(line)
    return replace_tokens(line, {x.end - 1: attach_tag(tokens[x.end - 1], x.tag) for x in labels if x.tag})


def factor(line: str, labels: list[TagDecision]) -> str:
    """`while|CONTRAST he|O`: one more factor on every token."""
    tokens = _safe_tokens(line)
    tags = [NO_TAG] * len(tokens)
    for label in labels:
        if label.tag:
            word, bar, factors = tokens[label.end - 1].partition("|")
            tokens[label.end - 1], tags[label.end - 1] = word.lower() + bar + factors, label.tag
    return " ".join(f"{token}|{tag}" for token, tag in zip(tokens, tags, strict=True))


def xml(line: str, labels: list[TagDecision], lexicon: Lexicon) -> str:
    """`<c translation="car||puisque" prob="0.6||0.4">since</c>`, for `moses -xml-input exclusive`."""
    tokens = _safe_tokens(line)
    for label in labels:
        if label.tag and (options := lexicon.options(label.connective, label.tag)[:_XML_OPTIONS]):
            total = sum(option.count + 1 for option in options)
            pairs = [(form, (option.count + 1) / total) for option in options for form in option.free_forms]
            forms = "||".join(escape(form) for form, _ in pairs)
            probabilities = "||".join(f"{probability:.3g}" for _, probability in pairs)
            tokens[label.start] = f'<c translation="{forms}" prob="{probabilities}">{tokens[label.start]}'
            tokens[label.end - 1] += "</c>"
    return " ".join(tokens)


def lattice(line: str, labels: list[TagDecision]) -> str:
    """Python Lattice Format, for `moses -inputtype 2`: an arc for each tag, and one for the bare word."""
    # Moses takes an empty lattice for the end of its input, so an empty line gets a space as its one word.
    columns = [{token: 1.0} for token in _safe_tokens(line) or [" "]]
    for label in labels:
        (token,) = columns[label.end - 1]
        arcs = {attach_tag(token, tag): p for tag, p in label.tag_probabilities.items() if p >= _BACK_OFF}
        bare = max(1 - sum(arcs.values()), _BACK_OFF)
        total = bare + sum(arcs.values())
        columns[label.end - 1] = {word: p / total for word, p in (arcs | {token: bare}).items()}
    nodes = ("".join(f"('{_quoted(word)}',{p:.4g},1)," for word, p in arcs.items()) for arcs in columns)
    return "(" + "".join(f"({node})," for node in nodes) + ")"


def jsonl(line: str, labels: list[TagDecision], with_tokens: bool) -> str:
    """One JSON object that lists every candidate."""
    tokens = {"tokens": split_tokens(line)} if with_tokens else {}
    return json.dumps({"connectives": list(map(_record, labels)), **tokens})


def _record(label: TagDecision) -> dict[str, object]:
    return {
        "start": label.start,
        "end": label.end,
        "connective": label.connective,
        "sense": label.sense,
        "tag": label.tag,
        "confidence": round(label.confidence, _DIGITS),
        "probabilities": {name: round(value, _DIGITS) for name, value in label.probabilities.items()},
        **({"paired": label.paired} if label.paired else {}),
    }


def _safe_tokens(line: str) -> list[str]:
    """Tokens in which nothing but a factor separator is markup to Moses."""
    tokens = split_tokens(line)
    if "|" in line and is_factored(tokens):
        return ["|".join(map(escape_reserved, token.split("|"))) for token in tokens]
    return split_tokens(escape_reserved(line))


def _quoted(word: str) -> str:
    return word.replace("\\", "\\\\").replace("'", "\\'")
