"""The ways to write a line with its tags. Each leaves Moses's markup as it came."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from mtconn.lexicon.lexicon import Lexicon, Translation
from mtconn.tagging.decisions import IN_THE_INPUT, TagDecision
from mtconn.text.markup import Markup, find_markup
from mtconn.text.preparation import token_offsets
from mtconn.text.tags import attach_tag
from mtconn.text.tokens import (
    BAR,
    escape,
    escape_reserved,
    is_factored,
    replace_spans,
    split_tokens,
    token_spans,
)

FORMATS = ("suffix", "factor", "xml", "lattice", "jsonl")
NO_TAG = "O"
# The value of `moses -xml-input` that leaves the fewest errors on the tuning set.
XML_MODE = "constraint"
# The least probability of a lattice's bare arc, which Moses falls back on if it does not know a tag.
_BACK_OFF = 0.001
_XML_OPTIONS = 5
_DIGITS = 4
# Unicode reserves it for a program's inner use, so no text has it.
_LITERAL_BAR = "\uffff"
Offsets = Sequence[tuple[int, int]]


def suffix(line: str, decisions: list[TagDecision]) -> str:
    """`even though_CONCESSION`, and every other character as it came."""
    tags = _tags_by_position(decisions)
    if not tags:
        return line
    tokens = line.split(" ", max(tags) + 1)
    # The usual line has no markup and single spaces, and can be split and joined, which is much faster.
    if all(tokens) and not ("<" in line or "\t" in line or line.endswith(("\r", "\n"))):
        for position, tag in tags.items():
            tokens[position] = attach_tag(tokens[position], tag)
        return " ".join(tokens)
    spans = token_spans(find_markup(line).text)
    replacements = []
    for position, tag in tags.items():
        start, end = spans[position]
        replacements.append((start, end, attach_tag(line[start:end], tag)))
    return replace_spans(line, replacements)


def in_plain_text(plain: str, offsets: Offsets, decisions: list[TagDecision]) -> str:
    """`While_CONTRAST he ate,`: a line that was never tokenised, with nothing changed but for the tags."""
    insertions = []
    new = [decision for decision in decisions if decision.set_by != IN_THE_INPUT]
    for position, tag in _tags_by_position(new).items():
        _, end = offsets[position]
        insertions.append((end, end, f"_{tag}"))
    return replace_spans(plain, insertions)


def escaped(line: str) -> str:
    """A line without tags, but as safe for the decoder as `factor`, `xml` and `lattice` make it."""
    markup = find_markup(line)
    return _joined(_safe_tokens(markup.text), line, markup)


def factor(line: str, decisions: list[TagDecision]) -> str:
    """`while|CONTRAST he|O`: one more factor on every token."""
    markup = find_markup(line)
    tags = _tags_by_position(decisions)
    tokens = []
    for position, token in enumerate(_safe_tokens(markup.text)):
        if position in tags:
            word, bar, factors = token.partition("|")
            token = word.lower() + bar + factors
        tokens.append(f"{token}|{tags.get(position, NO_TAG)}")
    return _joined(tokens, line, markup)


def xml(line: str, decisions: list[TagDecision], lexicon: Lexicon) -> str:
    """`<c translation="car||puisque" prob="0.6||0.4">since</c>`, for `moses -xml-input` with XML_MODE."""
    markup = find_markup(line)
    tokens = _safe_tokens(markup.text)
    for decision in decisions:
        options = lexicon.options(decision.connective, decision.tag) if decision.tag else []
        if options:
            tokens[decision.start] = _opening_tag(options[:_XML_OPTIONS]) + tokens[decision.start]
            tokens[decision.end - 1] += "</c>"
    return _joined(tokens, line, markup)


def lattice(line: str, decisions: list[TagDecision]) -> str:
    """Python Lattice Format, for `moses -inputtype 2`: an arc for each tag, and one for the bare word."""
    # Moses takes an empty lattice for the end of its input, so an empty line gets a space as its one word.
    tokens = _safe_tokens(line) or [" "]
    nodes = [f"({_arc(token, 1)})," for token in tokens]
    for decision in decisions:
        arcs = _weighted_forms(tokens[decision.end - 1], decision)
        nodes[decision.end - 1] = f"({''.join(map(_arc, arcs, arcs.values()))}),"
    return f"({''.join(nodes)})"


def jsonl(decisions: list[TagDecision], tokens: list[str] | None = None, offsets: Offsets | None = None) -> str:
    """One JSON object that lists every connective. For plain text, it has the tokens and character offsets too."""
    record: dict[str, object] = {"connectives": [_record(decision, offsets) for decision in decisions]}
    if tokens is not None:
        record["tokens"] = tokens
    return json.dumps(record)


def with_bars(line: str, delimiter: str) -> str:
    """A line with `|` in place of a system's own factor `delimiter`, as the rest of mtconn reads factors."""
    return line.replace(BAR, _LITERAL_BAR).replace(delimiter, BAR)


def _without_bars(line: str, delimiter: str) -> str:
    return line.replace(BAR, delimiter).replace(_LITERAL_BAR, BAR)


def _record(decision: TagDecision, offsets: Offsets | None) -> dict[str, object]:
    record: dict[str, object] = {
        "start": decision.start,
        "end": decision.end,
        "connective": decision.connective,
        "sense": decision.sense,
        "tag": decision.tag,
        "confidence": round(decision.confidence, _DIGITS),
        "probabilities": {name: round(value, _DIGITS) for name, value in decision.probabilities.items()},
    }
    if decision.set_by:
        record["set_by"] = decision.set_by
    if decision.paired:
        record["paired"] = decision.paired
    if offsets:
        record["char_start"] = offsets[decision.start][0]
        record["char_end"] = offsets[decision.end - 1][1]
    return record


def _tags_by_position(decisions: list[TagDecision]) -> dict[int, str]:
    """A tag goes on its connective's last token."""
    return {decision.end - 1: decision.tag for decision in decisions if decision.tag}


def _safe_tokens(text: str) -> list[str]:
    """Tokens in which nothing but a factor separator is markup to Moses."""
    tokens = split_tokens(text)
    if is_factored(text):
        return ["|".join(map(escape_reserved, token.split("|"))) for token in tokens]
    return split_tokens(escape_reserved(text))


def _joined(tokens: list[str], line: str, markup: Markup) -> str:
    if not markup.tags:
        return " ".join(tokens)
    spans = token_spans(markup.text)
    replacements = [(start, end, token) for (start, end), token in zip(spans, tokens, strict=True)]
    return replace_spans(line, replacements).removesuffix("\r")


def _opening_tag(options: list[Translation]) -> str:
    total = sum(option.count + 1 for option in options)
    forms = []
    probabilities = []
    for option in options:
        for form in option.free_forms:
            forms.append(escape(form))
            probabilities.append(f"{(option.count + 1) / total:.3g}")
    return f'<c translation="{"||".join(forms)}" prob="{"||".join(probabilities)}">'


def _weighted_forms(token: str, decision: TagDecision) -> dict[str, float]:
    weights = {}
    for tag, probability in decision.tag_probabilities.items():
        if probability >= _BACK_OFF:
            weights[attach_tag(token, tag)] = probability
    weights[token] = max(1 - sum(weights.values()), _BACK_OFF)
    total = sum(weights.values())
    return {form: weight / total for form, weight in weights.items()}


def _arc(word: str, probability: float) -> str:
    quoted = word.replace("\\", "\\\\").replace("'", "\\'")
    return f"('{quoted}',{probability:.4g},1),"


class PlainLine(NamedTuple):
    """A line as it came, and the tokens that were made of it."""

    text: str
    tokens: str


class LabelledLines(NamedTuple):
    """Tokenised lines without tags, and the decisions for each. `plain` has those that came untokenised, by index."""

    lines: list[str]
    decisions: list[list[TagDecision]]
    plain: Mapping[int, PlainLine] = {}


@dataclass(frozen=True)
class Writer:
    """Writes labelled lines in one of the FORMATS. Only `xml` needs a `lexicon`."""

    format: str
    lexicon: Lexicon | None = None
    keep_text: bool = False
    factor_delimiter: str = BAR

    def write(self, chunk: LabelledLines) -> list[str]:
        pairs = zip(chunk.lines, chunk.decisions, strict=True)
        if self.format == "suffix" and self.factor_delimiter == BAR:
            # Most lines have no connective, and a call for each would double their cost.
            written = [suffix(line, decisions) if decisions else line for line, decisions in pairs]
        else:
            written = [self.write_line(line, decisions) for line, decisions in pairs]
        if self.keep_text or self.format == "jsonl":
            for index, plain in chunk.plain.items():
                written[index] = self._with_offsets(plain, chunk.decisions[index])
        return written

    def write_line(self, line: str, decisions: list[TagDecision]) -> str:
        if self.factor_delimiter == BAR:
            return self._formatted(line, decisions)
        formatted = self._formatted(with_bars(line, self.factor_delimiter), decisions)
        return _without_bars(formatted, self.factor_delimiter)

    def _formatted(self, line: str, decisions: list[TagDecision]) -> str:
        if self.format == "xml":
            assert self.lexicon is not None
            return xml(line, decisions, self.lexicon)
        if self.format == "jsonl":
            return jsonl(decisions)
        writers = {"suffix": suffix, "factor": factor, "lattice": lattice}
        return writers[self.format](line, decisions)

    def _with_offsets(self, plain: PlainLine, decisions: list[TagDecision]) -> str:
        tokens = split_tokens(find_markup(plain.tokens).text)
        offsets = token_offsets(find_markup(plain.text).text, tokens) if decisions else []
        if self.format == "jsonl":
            return jsonl(decisions, tokens, offsets)
        return in_plain_text(plain.text, offsets, decisions)
