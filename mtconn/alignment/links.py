"""Word links in Moses's notation: `0-0 1-2`, source first, counted from zero."""

import re

from mtconn.errors import bad_line

Links = list[tuple[int, int]]
_LINK = re.compile(r"([0-9]{1,9})-([0-9]{1,9})")


def parse_links(text: str, source_length: int, target_length: int) -> Links:
    """Raises ValueError, with the mend, for a link that is malformed or out of range."""
    links = []
    for item in text.split():
        if not (link := _LINK.fullmatch(item)):
            raise ValueError(f"{item[:40]!r} is no word link; write source-target positions, as in 0-0 1-2")
        source, target = int(link[1]), int(link[2])
        if source >= source_length or target >= target_length:
            raise ValueError(
                f"link {item} is outside {source_length} source and {target_length} target tokens; "
                "links count from 0, source first, over the same tokenised text"
            )
        links.append((source, target))
    return links


def links_on_line(path: object, number: int, text: str, source_length: int, target_length: int) -> Links:
    """`parse_links` for a line of a file."""
    try:
        return parse_links(text, source_length, target_length)
    except ValueError as error:
        raise bad_line(path, number, str(error)) from None


def format_links(links: Links) -> str:
    """The inverse of `parse_links`."""
    return " ".join(f"{source}-{target}" for source, target in links)
