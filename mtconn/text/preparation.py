"""Plain text to tokens and back, by sacremoses or, for Chinese, jieba."""

import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path

from mtconn.errors import MtconnError, import_extra
from mtconn.files.reading import StrPath, read_lines
from mtconn.files.writing import write_lines
from mtconn.text.connectives import UNSPACED_LANGUAGES
from mtconn.text.tokens import escape


@cache
def tokeniser(language: str, truecase_model: str | None = None) -> Callable[[str], str]:
    """A function from a plain line to a tokenised, escaped and perhaps truecased one."""
    tokenise = _segmenter() if language in UNSPACED_LANGUAGES else _moses_tokeniser(language)
    if truecase_model is None:
        return tokenise
    truecase = _truecaser(truecase_model)
    return lambda line: truecase(tokenise(line))


@cache
def detokeniser(language: str) -> Callable[[str], str]:
    """A function from a tokenised line to a plain one."""
    from sacremoses import MosesDetokenizer

    moses = MosesDetokenizer(language)
    return lambda line: moses.detokenize(line.split())


def _moses_tokeniser(language: str) -> Callable[[str], str]:
    from sacremoses import MosesTokenizer

    moses = MosesTokenizer(language)
    return lambda line: moses.tokenize(line, return_str=True)


def _segmenter() -> Callable[[str], str]:
    cut = import_extra("rjieba", "zh").cut
    return lambda line: escape(" ".join(" ".join(cut(line)).split()))


def _truecaser(model: StrPath) -> Callable[[str], str]:
    from sacremoses import MosesTruecaser

    # sacremoses reads only a plain file, by name.
    with tempfile.TemporaryDirectory() as folder:
        plain = Path(folder, "model")
        write_lines(plain, read_lines(model))
        try:
            moses = MosesTruecaser(str(plain))
        except (ValueError, AttributeError) as error:
            problem = str(error).replace(repr(str(plain)), "file")
            raise MtconnError(f"{model}: {problem}; give the output of train-truecaser.perl") from error
    # use_known keeps the capitals inside a sentence, as truecase.perl does.
    return lambda line: moses.truecase(line, return_str=True, use_known=True)
