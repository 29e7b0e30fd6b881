"""mtconn-train"""

import argparse
from dataclasses import replace

from mtconn.classifier.fine_tuning import FineTuning
from mtconn.classifier.recipes import RECIPES
from mtconn.classifier.storage import model_file
from mtconn.classifier.training import Training, score_model
from mtconn.cli import common
from mtconn.cli.encoder_options import add_encoder, fine_tuning_of
from mtconn.corpora.labelled_corpus import LabelledCorpus
from mtconn.errors import MtconnError
from mtconn.features.groups import GROUPS
from mtconn.files.writing import protect_inputs
from mtconn.spotting.baseline import BaselineTranslations


def _parser() -> argparse.ArgumentParser:
    parser = common.make_parser(
        "mtconn-train",
        "Train a sense classifier, and report its scores on the test split or by cross-validation.",
        "mtconn-train labels.tsv --output my.mtconn\n"
        "  mtconn-train gum/ --format gum --recipe pt --encoder FacebookAI/roberta-base --context -o pt.mtconn\n"
        "  mtconn-train pdtb/ --format pdtb2 --text raw/ --trees mrg/ --recipe pt-full --oracle",
    )
    parser.add_argument("corpus", nargs="+", help="labelled files or folders")
    common.add_treebank(parser, "labels")
    model = parser.add_argument_group("model")
    model.add_argument("--recipe", choices=RECIPES, default="eu", help="the model to start from (default: eu)")
    model.add_argument("--features", type=common.comma_list, metavar="A,B", help=f"from: {', '.join(GROUPS)}")
    model.add_argument("--connectives", type=common.comma_list, metavar="A,B", help="the words to label")
    model.add_argument("--design", choices=("separate", "shared"), help="a model per connective, or one for all")
    model.add_argument("--oracle", action="store_true", help="use the corpus's own trees and clauses")
    model.add_argument("--context", action="store_true", help="read each sentence after the one before it")
    model.add_argument("--extra", action="append", default=[], metavar="FILE", help="labels only to train on")
    model.add_argument("--thresholds", metavar="FILE", help="store these in the model")
    add_encoder(parser)
    common.add_baseline(parser)
    common.add_target(parser)
    action = parser.add_argument_group("what to do")
    action.add_argument("-o", "--output", metavar="FILE", help="write the model")
    trial = action.add_mutually_exclusive_group()
    trial.add_argument("--on", choices=("dev", "test"), help="the split to score (default: test)")
    trial.add_argument("--folds", type=common.fold_count, metavar="N", help="cross-validate over documents")
    trial.add_argument("--by-genre", action="store_true", help="cross-validate over GUM's genres")
    action.add_argument("--ablate", action="store_true", help="also score without each group, and each alone")
    only = action.add_mutually_exclusive_group()
    only.add_argument("--no-report", action="store_true", help="write the model without scoring it")
    only.add_argument("--score", metavar="MODEL", help="only score this trained model")
    only.add_argument("--write-sentences", metavar="FILE", help="only write the lines for --translations")
    common.add_json(parser)
    return parser


def _fine_tuning(args: argparse.Namespace) -> FineTuning | None:
    if args.score and (args.encoder or args.device):
        raise MtconnError("--score trains nothing; drop the encoder's options, and choose a device with MTCONN_DEVICE")
    fine_tuning = fine_tuning_of(args)
    if fine_tuning and (args.features or args.ablate):
        raise MtconnError("an encoder has no feature groups; drop --features and --ablate")
    return fine_tuning


@common.command
def main() -> None:
    args = _parser().parse_args()
    treebank = LabelledCorpus(args.corpus, args.format, args.text, args.trees, args.splits)
    baseline = BaselineTranslations(args.translator, args.translations, args.target)
    fine_tuning = _fine_tuning(args)
    protect_inputs(["-", args.output], [*treebank.files, *args.extra, args.score and model_file(args.score)])
    if args.score:
        if args.by_genre:
            raise MtconnError("--by-genre trains a model for each genre; drop it, or drop --score")
        common.show(score_model(args.score, treebank, baseline, on=args.on, context=args.context), args.json)
        return
    changes = {"groups": args.features, "connectives": args.connectives, "design": args.design}
    recipe = replace(RECIPES[args.recipe], **{name: value for name, value in changes.items() if value})
    training = Training(
        treebank, recipe, args.extra, args.oracle, baseline, fine_tuning=fine_tuning, context=args.context
    )
    if args.write_sentences:
        training.write_sentences(args.write_sentences)
        return
    if args.output:
        training.save(args.output, args.thresholds)
    if not args.no_report:
        common.show(training.report(args.folds, args.ablate, on=args.on, by_genre=args.by_genre), args.json)
