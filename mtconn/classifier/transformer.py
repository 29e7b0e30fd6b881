"""A pretrained transformer with a linear layer on the connective's vector. Needs the `encoder` extra."""

import json
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple, Self

import numpy as np
import safetensors.torch
import torch
import transformers
from numpy.typing import NDArray
from tokenizers import Tokenizer

from mtconn.errors import MtconnError

ARCHITECTURES = ("bert", "camembert", "distilbert", "electra", "roberta", "xlm-roberta")
_PIECES_IN_A_BATCH = 512
# RoBERTa keeps two of its positions for itself.
_RESERVED_POSITIONS = 2
# A stored configuration may describe the network, but not choose the code that runs it.
_CODE_SETTINGS = re.compile(r"^_|implementation|auto_map|quantization")


# A passage, and the start and end in characters of each of the connective's tokens.
Place = tuple[str, list[tuple[int, int]]]


class Passage(NamedTuple):
    """A text as the ids of its word pieces. `uses` has the pieces of each connective, by its place's index."""

    pieces: list[int]
    uses: dict[int, list[int]]


class Transformer:
    """`network` has the encoder as `body` and the linear layer as `head`."""

    def __init__(self, body: Any, tokeniser: Tokenizer, outputs: int, device: str | None) -> None:
        head = torch.nn.Linear(body.config.hidden_size, outputs)
        # Training then starts from each connective's priors.
        torch.nn.init.zeros_(head.weight)
        torch.nn.init.zeros_(head.bias)
        self.device = checked_device(device)
        self.network = torch.nn.ModuleDict({"body": body, "head": head}).float().eval().to(self.device)
        self._tokeniser = tokeniser
        tokeniser.no_padding()
        tokeniser.enable_truncation(body.config.max_position_embeddings - _RESERVED_POSITIONS)
        tokeniser.encode_special_tokens = True  # "<s>" in a user's text is text

    @classmethod
    def pretrained(cls, name: str, layers: int | None, outputs: int, device: str | None) -> Self:
        """A model of the Hugging Face hub, or a folder, cut down to its lower `layers`."""
        checked_device(device)
        try:
            with _quiet():
                config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
                _cut(config, name, layers)
                tokeniser = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
                body = transformers.AutoModel.from_pretrained(name, config=config, use_safetensors=True)
        except (OSError, ValueError, safetensors.SafetensorError) as error:
            raise MtconnError(
                f"cannot load the encoder {name} ({_first_line(error)}); give a model of the Hugging Face hub, "
                "or a folder with config.json, tokenizer.json and model.safetensors"
            ) from error
        # Without its files, transformers makes up a tokeniser that knows no word.
        if len(tokeniser) <= len(tokeniser.all_special_tokens):
            raise MtconnError(f"the encoder {name} has no vocabulary; put its tokenizer.json beside its weights")
        return cls(body, tokeniser.backend_tokenizer, outputs, device)

    @classmethod
    def unpacked(cls, files: Sequence[bytes], outputs: int, device: str | None) -> Self:
        """The inverse of `packed`. It uses no network, and runs no code from the files."""
        checked_device(device)
        try:
            config, tokeniser, weights = files
            transformer = cls(_empty_body(json.loads(config)), Tokenizer.from_buffer(tokeniser), outputs, device)
            transformer.network.load_state_dict(safetensors.torch.load(weights))
        except MemoryError:
            raise
        except Exception as error:  # tokenizers raises nothing narrower
            raise MtconnError(f"the encoder is damaged ({_first_line(error)}); copy or train it again") from error
        return transformer

    def packed(self) -> list[bytes]:
        settings = _without_code_settings(self.network["body"].config.to_dict())
        weights = {name: tensor.cpu().contiguous() for name, tensor in self.network.state_dict().items()}
        return [
            json.dumps(settings, sort_keys=True).encode(),
            self._tokeniser.to_str().encode(),
            safetensors.torch.save(weights),
        ]

    def passages(self, places: Sequence[Place]) -> list[Passage]:
        by_text = defaultdict(list)
        for index, (text, _) in enumerate(places):
            by_text[text].append(index)
        passages = []
        for text, indices in by_text.items():
            encoding = self._tokeniser.encode(text)
            uses = {index: _pieces_at(places[index], encoding.offsets) for index in indices}
            passages.append(Passage(encoding.ids, uses))
        return passages

    def score(self, batch: Sequence[Passage]) -> tuple[list[int], torch.Tensor]:
        """The indices of the passages' uses, and a row of scores for each, from the mean vector of its pieces."""
        body = self.network["body"]
        width = max(len(passage.pieces) for passage in batch)
        indices = [index for passage in batch for index in passage.uses]
        pieces = torch.full((len(batch), width), body.config.pad_token_id or 0)
        is_text = torch.zeros_like(pieces)
        shares = torch.zeros(len(indices), len(batch), width)
        use = 0
        for row, passage in enumerate(batch):
            pieces[row, : len(passage.pieces)] = torch.tensor(passage.pieces)
            is_text[row, : len(passage.pieces)] = 1
            for own in passage.uses.values():
                shares[use, row, own] = 1 / max(len(own), 1)
                use += 1
        vectors = body(input_ids=pieces.to(self.device), attention_mask=is_text.to(self.device)).last_hidden_state
        # Scoring every piece costs little, and keeps a use's sums the same whatever other uses are asked for.
        scores = self.network["head"](vectors).flatten(0, 1)
        return indices, (shares.flatten(1).to(self.device).unsqueeze(2) * scores).sum(1)

    def score_all(self, places: Sequence[Place], batched: bool) -> NDArray[np.float64]:
        """A row of scores for each place. A CPU reads each passage alone, unless `batched`."""
        passages = self.passages(places)
        is_alone = self.device.type == "cpu" and not batched
        scores = np.zeros((len(places), self.network["head"].out_features))
        with torch.inference_mode():
            for batch in [[passage] for passage in passages] if is_alone else batches(passages):
                indices, rows = self.score(batch)
                scores[indices] = rows.cpu().numpy()
        if not np.isfinite(scores).all():
            raise MtconnError("the encoder's scores are no numbers; train it again with a lower --learning-rate")
        return scores


def batches(passages: Iterable[Passage]) -> list[list[Passage]]:
    groups: list[list[Passage]] = []
    for passage in sorted(passages, key=lambda passage: len(passage.pieces)):
        if not groups or (len(groups[-1]) + 1) * len(passage.pieces) > _PIECES_IN_A_BATCH:
            groups.append([])
        groups[-1].append(passage)
    return groups


def checked_device(name: str | None) -> torch.device:
    """The device that was given, else the environment's, else the CPU; if this machine can compute on it."""
    name = name or os.environ.get("MTCONN_DEVICE") or "cpu"
    try:
        torch.ones(1, device=name).cpu()
    except (RuntimeError, AssertionError, ImportError) as error:
        raise MtconnError(
            f"cannot use the device {name!r} ({_first_line(error)}); "
            "set --device or MTCONN_DEVICE to cpu, or to one that torch has, such as cuda or mps"
        ) from error
    return torch.device(name)


def _cut(config: Any, name: str, layers: int | None) -> None:
    if config.model_type not in ARCHITECTURES:
        raise MtconnError(f"{name} is a {config.model_type} model; give one of these: {', '.join(ARCHITECTURES)}")
    if layers and layers > config.num_hidden_layers:
        raise MtconnError(f"{name} has {config.num_hidden_layers} layers, not {layers}; give fewer --layers")
    config.num_hidden_layers = layers or config.num_hidden_layers


def _empty_body(settings: dict[str, Any]) -> Any:
    if settings["model_type"] not in ARCHITECTURES:
        raise ValueError(f"unknown architecture {settings['model_type']!r}")
    with _quiet():
        return transformers.AutoModel.from_config(transformers.AutoConfig.for_model(**_without_code_settings(settings)))


def _without_code_settings(settings: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if not _CODE_SETTINGS.search(name)}


def _pieces_at(place: Place, offsets: Sequence[tuple[int, int]]) -> list[int]:
    """The pieces that overlap the connective. One beyond the encoder's reach has none, and gets its priors."""
    return [
        piece
        for piece, (piece_start, piece_end) in enumerate(offsets)
        if any(piece_start < end and start < piece_end for start, end in place[1])
    ]


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0][:120]


@contextmanager
def _quiet() -> Iterator[None]:
    """transformers would list the layers left out on purpose, and draw progress bars into logs."""
    logging = transformers.utils.logging
    verbosity, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()
