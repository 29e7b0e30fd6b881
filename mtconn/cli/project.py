"""mtconn-project"""

import argparse
import sys

from mtconn.alignment.bitext import Bitext
from mtconn.cli import common
from mtconn.corpora.labelled_corpus import LabelledCorpus
from mtconn.projection.evaluation import ALL, PAPER_GROUPS, evaluate_projection
from mtconn.projection.labelling import project_labels
from mtconn.projection.learning import LIGHT_GROUPS, train_projected
from mtconn.projection.study import study_projection


def _parser() -> argparse.ArgumentParser:
    parser = common.make_parser(
        "mtconn-project",
        "Project the labels of English connectives onto another language, and learn its classifier from them.",
        "mtconn-project label --raw corpus.en corpus.zh --output projection.jsonl.gz\n"
        "  mtconn-project train projection.jsonl.gz --output my-zh.mtconn",
    )
    actions = parser.add_subparsers(required=True)

    label = actions.add_parser("label", help="label a parallel corpus and write a projection file")
    label.set_defaults(action=_label)
    common.add_bitext(label)
    label.add_argument("-o", "--output", default="-", metavar="FILE", help="default: standard output")
    label.add_argument("--language", type=str.lower, default="zh", metavar="CODE", help="the target's (default: zh)")
    english = label.add_mutually_exclusive_group()
    english.add_argument("--model", default="pdtb100", metavar="NAME|PATH", help="for English (default: pdtb100)")
    english.add_argument("--labels", metavar="FILE", help="your own label file for the English side")
    label.add_argument("--trees", metavar="FILE", help="the target's constituent trees, one to a line")
    label.add_argument("--parse", action="store_true", help="derive missing trees from spaCy's dependency parse")

    study = actions.add_parser("study", help="compare the two languages")
    train = actions.add_parser("train", help="write a model for the target language")
    evaluate = actions.add_parser("evaluate", help="score projection against a treebank")
    for action, run in ((study, _study), (train, _train), (evaluate, _evaluate)):
        action.set_defaults(action=run)
        action.add_argument("projection", metavar="PROJECTION", help="a file from mtconn-project label")
    study.add_argument("gold", nargs="*", metavar="TREEBANK", help="count ambiguity in these labelled files")
    train.add_argument("-o", "--output", required=True, metavar="FILE", help="the model to write")
    evaluate.add_argument("gold", nargs="+", metavar="TREEBANK", help="labelled files or folders")
    evaluate.add_argument("--on", choices=(ALL, "dev", "test"), default=ALL, help="the split to score (default: all)")
    evaluate.add_argument("--folds", type=common.fold_count, default=10, metavar="N", help="default: 10")
    evaluate.add_argument("--ablate", action="store_true", help="also the connective alone and with each group")
    for action in (train, evaluate):
        features = action.add_mutually_exclusive_group()
        features.add_argument(
            "--features", type=common.comma_list, metavar="A,B", help=f"default: {','.join(LIGHT_GROUPS)}"
        )
        features.add_argument(
            "--paper-features", action="store_const", const=PAPER_GROUPS, dest="features", help="the paper's nine"
        )
        action.set_defaults(features=LIGHT_GROUPS)
        action.add_argument(
            "--skip", type=common.comma_list, default=(), metavar="A,B", help="English connectives not to learn from"
        )
    for action in (study, evaluate):
        common.add_treebank(action, "pdtb3")
        common.add_json(action)
    return parser


def _label(args: argparse.Namespace) -> None:
    summary = project_labels(
        Bitext(args.source_file, args.target_file, args.alignment, args.raw),
        args.output,
        language=args.language,
        model=args.model,
        labels=args.labels,
        trees=args.trees,
        parse=args.parse,
    )
    print(summary, file=sys.stderr)


def _study(args: argparse.Namespace) -> None:
    common.show(study_projection(args.projection, _gold(args) if args.gold else None), args.json)


def _train(args: argparse.Namespace) -> None:
    train_projected(args.projection, args.output, groups=args.features, skip=args.skip)


def _evaluate(args: argparse.Namespace) -> None:
    report = evaluate_projection(
        args.projection,
        _gold(args),
        groups=args.features,
        skip=args.skip,
        split=args.on,
        folds=args.folds,
        ablate=args.ablate,
    )
    common.show(report, args.json)


def _gold(args: argparse.Namespace) -> LabelledCorpus:
    return LabelledCorpus(args.gold, args.format, args.text, args.trees, args.splits)


@common.command
def main() -> None:
    args = _parser().parse_args()
    args.action(args)
