"""The options for fine-tuning an encoder, which mtconn-train and mtconn-project share."""

import argparse
from dataclasses import fields

from mtconn.classifier.fine_tuning import FineTuning
from mtconn.cli import common
from mtconn.errors import MtconnError


def add_encoder(parser: argparse.ArgumentParser) -> None:
    """An option for each field of `FineTuning`."""
    group = parser.add_argument_group("encoder (needs the extra of that name)")
    group.add_argument("--encoder", metavar="NAME|DIR", help="fine-tune this pretrained model, in place of features")
    group.add_argument("--epochs", type=common.positive, metavar="N", help=f"default: {FineTuning.epochs}")
    group.add_argument("--learning-rate", type=float, metavar="R", help=f"default: {FineTuning.learning_rate}")
    group.add_argument("--layers", type=common.positive, metavar="N", help="keep only the lower N layers")
    group.add_argument("--frozen-layers", type=int, metavar="N", help="do not train the lowest N")
    group.add_argument("--most-uses", type=common.positive, metavar="N", help="of a connective to draw in an epoch")
    group.add_argument("--device", help="such as cuda or mps (default: $MTCONN_DEVICE, or cpu)")


def fine_tuning_of(args: argparse.Namespace) -> FineTuning | None:
    """The settings that were given, or None without an encoder."""
    settings = {field.name: getattr(args, field.name) for field in fields(FineTuning)}
    given = {name: value for name, value in settings.items() if value is not None}
    if given and args.encoder is None:
        raise MtconnError(f"--{next(iter(given)).replace('_', '-')} is for fine-tuning; give --encoder too")
    return FineTuning(**given) if given else None
