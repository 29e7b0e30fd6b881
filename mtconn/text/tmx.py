"""Picking the two sides of a translation memory by their languages."""

import logging
from collections.abc import Iterable, Iterator
from functools import lru_cache

from langcodes import Language, tag_distance

from mtconn.errors import MtconnError, describe
from mtconn.io.tmx import read_units
from mtconn.text.languages import DEFAULT_TARGET, language_code, same_language

log = logging.getLogger(__name__)


def read_tmx(name: object, data: Iterable[bytes], source: str | None, target: str | None) -> Iterator[tuple[str, str]]:
    """The text of each unit that has both languages.

    Without `source`, the header's is taken, or the first unit's. Without `target`, it is French or the only other one.
    """
    seen: set[str] = set()
    pairs = 0
    skipped = 0
    source = getattr(source, "tag", source)
    target = getattr(target, "tag", target)
    for unit in read_units(name, data):
        tags = tuple(filter(language_code, unit.texts))
        seen.update(tags)
        source = source or next(filter(language_code, unit.source_tags), None)
        source_tag = _pick(source, tags)
        if source_tag and not target:
            target = _other_language(name, tags, source_tag)
        target_tag = _pick(target, tags)
        if not (source and target and source_tag and target_tag):
            skipped += 1
            continue
        # A bare code stands for the first variant that it picks, so that two scripts are never mixed.
        source = source_tag if source.isalpha() else source
        target = target_tag if target.isalpha() else target
        pairs += 1
        yield unit.texts[source_tag], unit.texts[target_tag]
    wanted = f"{source or 'a source language'} and {target or 'another language'}"
    if not pairs:
        found = ", ".join(sorted(seen)) or "none"
        raise MtconnError(f"{describe(name)}: no TMX unit has both {wanted}; its languages are: {found}")
    if skipped:
        log.info("%s: %d units without both %s are left out", describe(name), skipped, wanted)


@lru_cache(maxsize=1024)
def _pick(wanted: str | None, tags: tuple[str, ...]) -> str | None:
    """The variant of a language that is nearest to the wanted one. Another region will do, but no other script."""
    if not wanted:
        return None
    own = [tag for tag in tags if same_language(tag, wanted)]
    try:
        if not wanted.isalpha():
            own = [tag for tag in own if tag.isalpha() or _script(tag) == _script(wanted)]
        return min(own, key=lambda tag: tag_distance(wanted, tag), default=None)
    except ValueError:  # a region of a tool's own
        return next(iter(own), None)


def _script(tag: str) -> str | None:
    return Language.get(tag).maximize().script


def _other_language(name: object, tags: tuple[str, ...], source: str) -> str | None:
    others = sorted({language_code(tag) or "" for tag in tags if not same_language(tag, source)})
    if DEFAULT_TARGET in others:
        return DEFAULT_TARGET
    if len(others) > 1:
        raise MtconnError(f"{describe(name)} translates {source} into {', '.join(others)}; name the target language")
    return next(iter(others), None)
