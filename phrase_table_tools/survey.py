"""What is remembered of a table while it streams by. Its size depends on the tag set, not on the table."""

from collections import defaultdict
from dataclasses import dataclass, field

from phrase_table_tools.entries import Entry
from phrase_table_tools.layout import Layout

# As many as Moses loads for a source phrase by default.
_KEPT_ENTRIES = 20


@dataclass
class Survey:
    """Tokens are as the table spells them, with all their factors."""

    # Every token that could carry a tag, with its one-word entries if it has any.
    entries_by_token: defaultdict[str, list[Entry]] = field(default_factory=lambda: defaultdict(list))
    # The shortest entries that hold each connective, which show the table's languages.
    examples: defaultdict[str, list[Entry]] = field(default_factory=lambda: defaultdict(list))
    # The tokens, with a tag or without, that have a one-word entry in the rewritten table.
    translatable: set[str] = field(default_factory=set)

    def update(self, other: "Survey", layout: Layout) -> None:
        """Take in the survey of another part of the table."""
        self.translatable |= other.translatable
        for own, new in ((self.entries_by_token, other.entries_by_token), (self.examples, other.examples)):
            for key, entries in new.items():
                own[key] = _best([*own[key], *entries], layout)

    def trimmed(self, layout: Layout) -> "Survey":
        """This survey with only the best entries under each key."""
        survey = Survey()
        survey.update(self, layout)
        return survey


def _best(entries: list[Entry], layout: Layout) -> list[Entry]:
    """The shortest, and among those the likeliest. The order of the table does not matter."""
    entries.sort(key=lambda entry: (len(entry.source), -layout.probability(entry), entry.source, entry.target))
    return entries[:_KEPT_ENTRIES]
