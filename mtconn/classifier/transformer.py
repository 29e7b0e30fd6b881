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

from mtconn.classifier.encoder import Place
from mtconn.errors import MtconnError

ARCHITECTURES = ("bert", "camembert", "distilbert", "electra", "roberta", "xlm-roberta")
_PIECES_IN_A_BATCH = 512
# RoBERTa keeps two of its positions for itself.
_RESERVED_POSITIONS = 2
# A stored configuration may describe the network, but not choose the code that runs it.
_CODE_SETTINGS = re.compile(r"^_|implementation|auto_map|quantization")


class Passage(NamedTuple):
    """A text as the encoder reads it."""

    # The ids of its word pieces.
    pieces: list[int]
    # For each connective in it: the index of its `Place`, and the positions of its pieces.
    uses: dict[int, list[int]]


class Transformer:
    """`network` has the encoder as `body` and the linear layer as `head`."""

    def __init__(self, body: Any, tokeniser: Tokenizer, outputs: int, device: str | None) -> None:
        head = torch.nn.Linear(body.config.hidden_size, outputs)
        # Training then starts from each connective's priors.
        torch.nn.init.zeros_(head.weight)
        torch.nn.init.zeros_(head.bias)
        self.device = checked_device(device)
        network = torch.nn.ModuleDict({"body": body, "head": head})
        self.network = network.float().eval().to(self.device)
        self._tokeniser = tokeniser
        tokeniser.no_padding()
        tokeniser.enable_truncation(body.config.max_position_embeddings - _RESERVED_POSITIONS)
        tokeniser.encode_special_tokens = True  # "<s>" in a user's text is text

    @classmethod
    def pretrained(cls, name: str, layers: int | None, outputs: int, device: str | None) -> Self:
        """A model of the Hugging Face hub, or a folder, cut down to its lower `layers`."""
        checked_device(device)
        try:
            with quiet():
                config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
                _cut(config, name, layers)
                tokeniser = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
                body = transformers.AutoModel.from_pretrained(name, config=config, use_safetensors=True)
        except (OSError, ValueError, safetensors.SafetensorError) as error:
            raise MtconnError(
                f"cannot load the encoder {name} ({first_line(error)}); give a model of the Hugging Face hub, "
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
            body = _empty_body(json.loads(config))
            transformer = cls(body, Tokenizer.from_buffer(tokeniser), outputs, device)
            transformer.network.load_state_dict(safetensors.torch.load(weights))
        except MemoryError:
            raise
        except Exception as error:  # tokenizers raises nothing narrower
            raise MtconnError(f"the encoder is damaged ({first_line(error)}); copy or train it again") from error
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
        """One passage for each distinct text among the places."""
        by_text = defaultdict(list)
        for index, place in enumerate(places):
            by_text[place.text].append(index)
        passages = []
        for text, indices in by_text.items():
            encoding = self._tokeniser.encode(text)
            uses = {index: _pieces_at(places[index], encoding.offsets) for index in indices}
            passages.append(Passage(encoding.ids, uses))
        return passages

    def score(self, batch: Sequence[Passage]) -> tuple[list[int], torch.Tensor]:
        """The indices of the passages' uses, and a row of scores for each: the mean of its pieces' scores."""
        body = self.network["body"]
        width = max(len(passage.pieces) for passage in batch)
        indices = [index for passage in batch for index in passage.uses]
        pieces = torch.full((len(batch), width), body.config.pad_token_id or 0)
        is_text = torch.zeros_like(pieces)
        # How much each piece of the batch counts in each use's mean.
        shares = torch.zeros(len(indices), len(batch), width)
        use = 0
        for row, passage in enumerate(batch):
            pieces[row, : len(passage.pieces)] = torch.tensor(passage.pieces)
            is_text[row, : len(passage.pieces)] = 1
            for positions in passage.uses.values():
                shares[use, row, positions] = 1 / max(len(positions), 1)
                use += 1

        encoded = body(input_ids=pieces.to(self.device), attention_mask=is_text.to(self.device))
        # Scoring every piece costs little, and keeps a use's sums the same whatever other uses are asked for.
        piece_scores = self.network["head"](encoded.last_hidden_state).flatten(0, 1)
        piece_shares = shares.flatten(1).to(self.device).unsqueeze(2)
        return indices, (piece_shares * piece_scores).sum(1)

    def score_all(self, places: Sequence[Place], batched: bool) -> NDArray[np.float64]:
        """A row of scores for each place. A CPU reads each passage alone, unless `batched`."""
        passages = self.passages(places)
        is_alone = self.device.type == "cpu" and not batched
        groups = [[passage] for passage in passages] if is_alone else batches(passages)
        scores = np.zeros((len(places), self.network["head"].out_features))
        with torch.inference_mode():
            for batch in groups:
                indices, rows = self.score(batch)
                scores[indices] = rows.cpu().numpy()
        if not np.isfinite(scores).all():
            raise MtconnError("the encoder's scores are no numbers; train it again with a lower --learning-rate")
        return scores


def batches(passages: Iterable[Passage]) -> list[list[Passage]]:
    """Groups of passages of similar length. Each is padded to its longest, and the padding counts towards its size."""
    groups: list[list[Passage]] = []
    for passage in sorted(passages, key=lambda passage: len(passage.pieces)):
        if not groups or (len(groups[-1]) + 1) * len(passage.pieces) > _PIECES_IN_A_BATCH:
            groups.append([])
        groups[-1].append(passage)
    return groups


def checked_device(name: str | None) -> torch.device:
    """The named device, or else that of MTCONN_DEVICE, or else the CPU. One that cannot compute here is refused."""
    name = name or os.environ.get("MTCONN_DEVICE") or "cpu"
    try:
        torch.ones(1, device=name).cpu()
    except (RuntimeError, AssertionError, ImportError) as error:
        raise MtconnError(
            f"cannot use the device {name!r} ({first_line(error)}); "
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
    with quiet():
        config = transformers.AutoConfig.for_model(**_without_code_settings(settings))
        return transformers.AutoModel.from_config(config)


def _without_code_settings(settings: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if not _CODE_SETTINGS.search(name)}


def _pieces_at(place: Place, offsets: Sequence[tuple[int, int]]) -> list[int]:
    """The pieces that overlap the connective. One beyond the encoder's reach has none, and gets its priors."""
    return [
        piece
        for piece, (piece_start, piece_end) in enumerate(offsets)
        if any(piece_start < end and start < piece_end for start, end in place.characters)
    ]


def first_line(error: Exception) -> str:
    """The start of a library's error, short enough to quote in a message."""
    return str(error).strip().partition("\n")[0][:120]


@contextmanager
def quiet() -> Iterator[None]:
    """Silence transformers. It would warn of the layers that we leave out, and draw progress bars into logs."""
    logging = transformers.utils.logging
    verbosity = logging.get_verbosity()
    had_bars = logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()
