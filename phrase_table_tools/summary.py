"""What a rewriting did."""

from collections import Counter
from dataclasses import dataclass

from mtconn.files.display import table


@dataclass
class RewriteSummary:
    """How many new entries hold each connective with each tag. One with two tagged words counts under both."""

    added: Counter[tuple[str, str]]

    def __str__(self) -> str:
        rows = [(connective, tag, count) for (connective, tag), count in sorted(self.added.items())]
        return table(["connective", "tag", "entries added"], rows)
