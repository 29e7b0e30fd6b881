"""How likely a pretrained translator finds a given translation. Needs the `judge` extra."""

import warnings
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import torch
import transformers
from transformers.modeling_outputs import BaseModelOutput

from mtconn.classifier.transformer import checked_device, first_line, quiet
from mtconn.errors import MtconnError
from mtconn.io.display import progress
from mtconn.text.languages import language_code

# Of both translations together. Each piece takes a row of scores as wide as the vocabulary.
_PIECES_IN_A_BATCH = 400
# The most that a model reads, if its configuration does not say.
_USUAL_LENGTH_LIMIT = 512
# transformers's label for a place that holds no piece.
_NO_LABEL = -100


class _Encoded(NamedTuple):
    """The ids of the word pieces of a source and its two translations. `number` is their place in the input."""

    number: int
    source: list[int]
    baseline: list[int]
    changed: list[int]

    @property
    def width(self) -> int:
        return max(len(self.baseline), len(self.changed))


class TranslationModel:
    """An encoder and decoder of the Hugging Face hub, or of a folder, set to translate one pair of languages."""

    def __init__(self, name: str, source_language: str, target_language: str) -> None:
        self._device = checked_device(None)
        try:
            with quiet(), warnings.catch_warnings(action="ignore"):
                config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
                if not config.is_encoder_decoder:
                    raise MtconnError(f"the judge {name} is no translation model; give one, such as Marian's or T5")
                self._tokeniser = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
                prefix = _choose_pair(config, self._tokeniser, source_language, target_language)
                if prefix is None:
                    raise _wrong_pair(name, source_language, target_language)
                network = transformers.AutoModelForSeq2SeqLM.from_pretrained(name, trust_remote_code=False)
        except (MtconnError, MemoryError):
            raise
        except Exception as error:  # the readers of weights and vocabularies raise nothing narrower
            raise MtconnError(
                f"cannot load the judge {name} ({first_line(error)}); it is fetched once from the Hugging Face hub, "
                "so connect to that, or give --judge-model a folder that holds a translation model"
            ) from error
        # Without its files, transformers makes up a tokeniser that knows no word.
        if len(self._tokeniser) <= len(self._tokeniser.all_special_tokens) + 1:
            raise MtconnError(f"the judge {name} has no vocabulary; put its tokeniser's files beside its weights")
        self._prefix = prefix
        self._network = network.float().eval().to(self._device)
        self._length_limit = min(
            self._tokeniser.model_max_length, getattr(config, "max_position_embeddings", _USUAL_LENGTH_LIMIT)
        )

    def gains(self, changes: Sequence[tuple[str, str, str]]) -> list[float | None]:
        """For each (source, baseline, changed), how much likelier the changed translation is. None if too long.

        The gain is the difference of the two mean log probabilities of a piece, times the mean number of pieces.
        A plain difference of sums would favour the shorter translation.
        """
        encoded = [self._encoded(number, *change) for number, change in enumerate(changes)]
        readable = [each for each in encoded if max(len(each.source), each.width) <= self._length_limit]
        gains: list[float | None] = [None] * len(changes)
        for batch in progress(list(_batches(readable)), "judging", "batches"):
            for each, (before, after) in zip(batch, self._mean_log_probabilities(batch), strict=True):
                mean_length = (len(each.baseline) + len(each.changed)) / 2
                gains[each.number] = (after - before) * mean_length
        return gains

    def _encoded(self, number: int, source: str, baseline: str, changed: str) -> _Encoded:
        # "</s>" in a user's text is text.
        options = {"split_special_tokens": True, "verbose": False}
        source_ids = self._tokeniser(self._prefix + source, **options).input_ids
        baseline_ids, changed_ids = self._tokeniser(text_target=[baseline, changed], **options).input_ids
        return _Encoded(number, source_ids, baseline_ids, changed_ids)

    def _mean_log_probabilities(self, batch: list[_Encoded]) -> list[list[float]]:
        """A row for each change, with the baseline's mean and then the changed translation's."""
        sources = self._padded([each.source for each in batch], self._tokeniser.pad_token_id)
        is_source = self._padded([[1] * len(each.source) for each in batch], 0)
        labels = self._padded([ids for each in batch for ids in (each.baseline, each.changed)], _NO_LABEL)
        with torch.inference_mode():
            # The source is encoded once, for both its translations.
            states = self._network.get_encoder()(input_ids=sources, attention_mask=is_source).last_hidden_state
            scores = self._network(
                encoder_outputs=BaseModelOutput(states.repeat_interleave(2, dim=0)),
                attention_mask=is_source.repeat_interleave(2, dim=0),
                decoder_input_ids=self._decoder_input(labels),
                use_cache=False,
            ).logits
            losses = torch.nn.functional.cross_entropy(scores.flatten(0, 1), labels.flatten(), reduction="none")
            means = -losses.view_as(labels).sum(dim=1) / (labels != _NO_LABEL).sum(dim=1)
        rows: list[list[float]] = means.view(-1, 2).tolist()
        return rows

    def _decoder_input(self, labels: torch.Tensor) -> torch.Tensor:
        """At each place the decoder is given the piece before."""
        if hasattr(self._network, "prepare_decoder_input_ids_from_labels"):
            return self._network.prepare_decoder_input_ids_from_labels(labels=labels)
        shifted = labels.roll(1, dims=1)
        shifted[:, 0] = self._network.config.decoder_start_token_id
        return shifted.masked_fill(shifted == _NO_LABEL, self._tokeniser.pad_token_id)

    def _padded(self, rows: list[list[int]], filler: int) -> torch.Tensor:
        width = max(map(len, rows))
        return torch.tensor([row + [filler] * (width - len(row)) for row in rows], device=self._device)


def _batches(changes: list[_Encoded]) -> Iterator[list[_Encoded]]:
    """Changes of like length go together, so that little time is spent on padding."""
    batch: list[_Encoded] = []
    for change in sorted(changes, key=lambda each: each.width):
        pieces = 2 * change.width * (len(batch) + 1)
        if batch and pieces > _PIECES_IN_A_BATCH:
            yield batch
            batch = []
        batch.append(change)
    if batch:
        yield batch


def _choose_pair(config: Any, tokeniser: Any, source: str, target: str) -> str | None:
    """Set a model to a pair, and give the words that must open each source. None if it does not name the pair."""
    # T5 lists its tasks, each with a prefix.
    tasks = getattr(config, "task_specific_params", None) or {}
    if task := tasks.get(f"translation_{source}_to_{target}"):
        return str(task.get("prefix", ""))

    # M2M100, NLLB and mBART have a token for each language.
    if hasattr(tokeniser, "src_lang"):
        codes = [token.strip("_") for token in tokeniser.all_special_tokens]
        source_code = _code_for(source, codes)
        target_code = _code_for(target, codes)
        if not (source_code and target_code):
            return None
        tokeniser.src_lang = source_code
        tokeniser.tgt_lang = target_code
        return ""

    # Marian names its pair, as in "fr+es" to "en". One with several targets is told which, as in ">>fr<<".
    if not _code_for(source, _declared(tokeniser, "source_lang")):
        return None
    if targets := [token.strip("<>") for token in getattr(tokeniser, "supported_language_codes", ())]:
        target_code = _code_for(target, targets)
        return f">>{target_code}<< " if target_code else None
    return "" if _code_for(target, _declared(tokeniser, "target_lang")) else None


def _declared(tokeniser: Any, setting: str) -> list[str]:
    return str(tokeniser.init_kwargs.get(setting) or "").split("+")


def _code_for(language: str, codes: list[str]) -> str | None:
    """A model's own spelling of a language, such as `fra_Latn` for `fr`."""
    return min((code for code in codes if language_code(code) == language), key=len, default=None)


def _wrong_pair(name: str, source: str, target: str) -> MtconnError:
    return MtconnError(
        f"the judge {name} does not say that it translates {source} to {target}; give a model that does, such as "
        f"Helsinki-NLP/opus-mt-{source}-{target}, or set source_lang and target_lang in its tokenizer_config.json"
    )
