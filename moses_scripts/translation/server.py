"""Translating with a running `moses --server`, which other people may be using too."""

import re
from collections.abc import Generator, Iterable
from functools import cached_property
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from multiprocessing.pool import ThreadPool
from typing import TypeVar
from urllib.parse import urlsplit
from xml.parsers.expat import ExpatError
from xmlrpc import client

from mtconn.errors import MtconnError
from mtconn.text.tags import TagSet
from mtconn.text.tokens import split_tokens

T = TypeVar("T")
DEFAULT_TIMEOUT = 60.0
# Moses takes 15 connections, and some are left for others.
_IN_FLIGHT = 8
_LONGEST_WORD = 200
# Markup aborts the server. XML has no control characters, and xmlrpc-c nothing beyond U+FFFD, such as emoji.
_UNSAFE = re.compile(r"[|<>\[\]]|[^!-\ud7ff\ue000-\ufffd]|mtconnword")
# No model knows such a word, so the server copies it.
_PLACEHOLDER = re.compile(r"mtconnword\d+x")
_UNKNOWN_WORD = "mtconnword0x"
_SEGMENT = re.compile(r"\|\d+-\d+(?:,[^|]*)?\||^\|lm=[^|]*\|")


class Server:
    """`tags` are those that the server must know. `delimiter` stands between the factors of its input."""

    def __init__(self, url: str, timeout: float | None, tags: TagSet | None, delimiter: str) -> None:
        try:
            parts = urlsplit(url if "://" in url else f"http://{url}")
            if parts.scheme not in ("http", "https") or not parts.hostname:
                raise ValueError(url)
            self._host = parts.hostname
            self._port = parts.port
        except (TypeError, ValueError):
            raise MtconnError(f"server is {url!r}; give its URL, as in http://127.0.0.1:8080") from None
        self._connect = HTTPSConnection if parts.scheme == "https" else HTTPConnection
        self._path = parts.path if parts.path.strip("/") else "/RPC2"
        self._name = f"the server at {url}"
        self._timeout = timeout or DEFAULT_TIMEOUT
        self._tags = tags
        self._delimiter = delimiter
        self._known: set[str] = set()

    def translate(self, batches: Iterable[tuple[T, list[str]]]) -> Generator[tuple[T, list[str]], None, None]:
        # Unlike an executor's, these threads do not keep a failed or interrupted command waiting.
        with ThreadPool(_IN_FLIGHT) as threads:
            for payload, lines in batches:
                self._check_tags(lines)
                yield payload, list(threads.imap(self._translate_line, lines))

    def _check_tags(self, lines: list[str]) -> None:
        """Ask for each tagged word alone, once. A server copies or drops a word that it does not know."""
        tags = self._tags
        if not tags:
            return
        words = {token for line in lines for token in split_tokens(line) if "_" in token and tags.count_in(token)}
        for word in sorted(words - self._known):
            answer = self._translate_line(word)
            if not answer or word in answer:
                raise MtconnError(f"{self._name} does not know {word}; start it with this folder's moses.ini")
            self._known.add(word)

    def _translate_line(self, line: str) -> str:
        tokens = split_tokens(line)
        hidden = {}
        for position, token in enumerate(tokens):
            if _UNSAFE.search(token) or self._delimiter in token or len(token) > _LONGEST_WORD:
                tokens[position] = f"mtconnword{position}x"
                hidden[tokens[position]] = token
        answer = self._without_notes(self._ask(" ".join(tokens)), tokens) if tokens else ""
        return _PLACEHOLDER.sub(lambda match: hidden.get(match[0], match[0]), answer)

    def _without_notes(self, answer: str, source: list[str]) -> str:
        """A server follows its own command line: `-t` adds `|0-1|`, and `-mark-unknown` marks each copied word."""
        words = split_tokens(_SEGMENT.sub(" ", answer))
        own_words = set(words).difference(source)
        # Only a word that holds a source word can be a marked copy, and only then is the server asked for its marks.
        if any(token in word for word in own_words for token in source):
            prefix, suffix = self._unknown_marks
            unmarked = {f"{prefix}{token}{suffix}": token for token in source}
            words = [unmarked.get(word, word) for word in words]
        return " ".join(words)

    @cached_property
    def _unknown_marks(self) -> tuple[str, str]:
        """What the server writes before and after a word that it does not know."""
        answer = _SEGMENT.sub(" ", self._ask(_UNKNOWN_WORD)).strip()
        prefix, found, suffix = answer.partition(_UNKNOWN_WORD)
        return (prefix, suffix) if found else ("", "")

    def _ask(self, text: str) -> str:
        # ServerProxy has no timeout.
        request = client.dumps(({"text": text},), "translate").encode()
        try:
            connection = self._connect(self._host, self._port, timeout=self._timeout)
            try:
                connection.request("POST", self._path, request, {"Content-Type": "text/xml", "Connection": "close"})
                (answer,), _ = client.loads(connection.getresponse().read())
            finally:
                connection.close()
            if isinstance(answer, dict) and isinstance(translation := answer.get("text"), str):
                return translation
        except TimeoutError:
            raise MtconnError(f"waited {self._timeout:g} s for {self._name}; check it, or raise --timeout") from None
        except OSError as error:
            cause = error.strerror or error
            raise MtconnError(f"no answer from {self._name} ({cause}); check that it runs and has loaded") from None
        except client.Fault as fault:
            cause = " ".join(fault.faultString.split())
            raise MtconnError(f"{self._name} refused a sentence ({cause}); see its log") from None
        except (HTTPException, ExpatError, client.ResponseError, ValueError):
            pass
        raise MtconnError(f"{self._name} does not answer as moses --server does; check the URL")
