"""Word links in Moses's notation: `0-0 1-2`, source first, counted from zero."""

import re
from functools import lru_cache

from mtconn.errors import bad_line

Links = list[tuple[int, int]]
# Gold alignments write p or ? for a link that is possible but not sure.
_LINK = re.compile(r"([0-9]{1,9})[-pP?]([0-9]{1,9})")
# fast_align can add the alignment's score.
_SCORE = re.compile(r"\|\|\|\s*[-+]?([0-9.]+(e[-+]?[0-9]+)?|inf|nan)\s*$", re.IGNORECASE)


def parse_links(text: str, source_length: int, target_length: int) -> Links:
    """Raises ValueError, with the mend, for a link that is malformed or out of range."""
    if "|||" in text:
        text = _SCORE.sub("", text)
    links = list(map(_parse_link, text.split()))
    for source, target in links:
        if source >= source_length or target >= target_length:
            raise ValueError(
                f"link {source}-{target} is outside {source_length} source and {target_length} target tokens; "
                f"{_range_mend(links, source_length, target_length)}"
            )
    return links


# The same few thousand links make up any corpus.
@lru_cache(maxsize=2**14)
def _parse_link(item: str) -> tuple[int, int]:
    link = _LINK.fullmatch(item)
    if not link:
        raise ValueError(f"{item[:40]!r} is no word link; write source-target positions, as in 0-0 1-2")
    return int(link[1]), int(link[2])


def _range_mend(links: Links, source_length: int, target_length: int) -> str:
    if all(0 < source <= source_length and 0 < target <= target_length for source, target in links):
        return "these seem to count from 1, but links count from 0: subtract 1 from each position"
    if all(source < target_length and target < source_length for source, target in links):
        return "they fit with the sides swapped, but links give the source first: check the order of the two texts"
    return "links count from 0, source first, over the same tokenised text"


def links_on_line(path: object, number: int, text: str, source_length: int, target_length: int) -> Links:
    """`parse_links` for a line of a file."""
    try:
        return parse_links(text, source_length, target_length)
    except ValueError as error:
        raise bad_line(path, number, str(error)) from None


def format_links(links: Links) -> str:
    """The inverse of `parse_links`."""
    return " ".join(f"{source}-{target}" for source, target in links)
