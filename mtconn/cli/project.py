"""mtconn-project"""

import argparse
import sys

from mtconn.classifier.storage import model_file
from mtconn.cli import common
from mtconn.cli.corpus_options import add_bitext, bitext_of
from mtconn.cli.encoder_options import add_encoder, fine_tuning_of
from mtconn.corpora.labelled_corpus import LabelledCorpus
from mtconn.files.writing import protect_inputs
from mtconn.projection.evaluation import ALL, PAPER_GROUPS, evaluate_projection, score_projected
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
    _add_label(actions.add_parser("label", help="label a parallel corpus and write a projection file"))
    _add_study(actions.add_parser("study", help="compare the two languages"))
    _add_train(actions.add_parser("train", help="write a model for the target language"))
    _add_evaluate(actions.add_parser("evaluate", help="score the paper's systems against a treebank"))
    _add_score(actions.add_parser("score", help="score a model against a treebank"))
    return parser


def _add_label(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(action=_label)
    add_bitext(parser)
    parser.add_argument("-o", "--output", default="-", metavar="FILE", help="default: standard output")
    parser.add_argument("--language", type=str.lower, default="zh", metavar="CODE", help="the target's (default: zh)")
    english = parser.add_mutually_exclusive_group()
    english.add_argument("--model", default="pdtb100", metavar="NAME|PATH", help="for English (default: pdtb100)")
    english.add_argument("--labels", metavar="FILE", help="your own label file for the English side")
    parser.add_argument("--trees", metavar="FILE", help="the target's constituent trees, one to a line")
    parser.add_argument("--parse", action="store_true", help="derive missing trees from spaCy's dependency parse")
    parser.add_argument("--connectives", metavar="FILE", help="target expressions to try (Chinese has its own list)")
    parser.add_argument("--paper-harvest", action="store_true", help="use links alone: no list, no English markers")


def _add_study(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(action=_study)
    _add_projection(parser)
    parser.add_argument("gold", nargs="*", metavar="TREEBANK", help="count ambiguity in these labelled files")
    common.add_treebank(parser, "pdtb3")
    common.add_json(parser)


def _add_train(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(action=_train)
    _add_projection(parser)
    parser.add_argument("-o", "--output", required=True, metavar="FILE", help="the model to write")
    _add_learning(parser)
    parser.add_argument("--teacher", metavar="MODEL", help="learn this encoder's labels instead of the projected ones")
    add_encoder(parser)
    parser.add_argument("--english", nargs="+", metavar="TREEBANK", help="English labels for the encoder to learn too")
    common.add_treebank(parser, "gum")


def _add_evaluate(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(action=_evaluate)
    _add_projection(parser)
    _add_scoring(parser)
    parser.add_argument("--folds", type=common.fold_count, default=10, metavar="N", help="default: 10")
    parser.add_argument("--ablate", action="store_true", help="also the connective alone and with each group")
    _add_learning(parser)


def _add_score(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(action=_score)
    parser.add_argument("model", metavar="MODEL", help="zh, or a file from mtconn-project train")
    _add_scoring(parser)


def _add_projection(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("projection", metavar="PROJECTION", help="a file from mtconn-project label")


def _add_learning(parser: argparse.ArgumentParser) -> None:
    features = parser.add_mutually_exclusive_group()
    features.add_argument(
        "--features", type=common.comma_list, metavar="A,B", help=f"default: {','.join(LIGHT_GROUPS)}"
    )
    features.add_argument(
        "--paper-features", action="store_const", const=PAPER_GROUPS, dest="features", help="the paper's nine"
    )
    parser.set_defaults(features=LIGHT_GROUPS)
    parser.add_argument(
        "--skip", type=common.comma_list, default=(), metavar="A,B", help="English connectives not to learn from"
    )


def _add_scoring(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("gold", nargs="+", metavar="TREEBANK", help="labelled files or folders")
    parser.add_argument("--on", choices=(ALL, "dev", "test"), default=ALL, help="the split to score (default: all)")
    common.add_treebank(parser, "pdtb3")
    common.add_json(parser)


def _label(args: argparse.Namespace) -> None:
    summary = project_labels(
        bitext_of(args),
        args.output,
        language=args.language,
        model=args.model,
        labels=args.labels,
        trees=args.trees,
        parse=args.parse,
        connectives=args.connectives,
        paper_harvest=args.paper_harvest,
    )
    print(summary, file=sys.stderr)


def _study(args: argparse.Namespace) -> None:
    gold = _treebank(args.gold, args) if args.gold else None
    protect_inputs(["-"], [args.projection, *(gold.files if gold else ())])
    common.show(study_projection(args.projection, gold), args.json)


def _train(args: argparse.Namespace) -> None:
    train_projected(
        args.projection,
        args.output,
        groups=args.features,
        skip=args.skip,
        fine_tuning=fine_tuning_of(args),
        english=_treebank(args.english, args) if args.english else None,
        teacher=args.teacher,
    )


def _evaluate(args: argparse.Namespace) -> None:
    gold = _treebank(args.gold, args)
    protect_inputs(["-"], [args.projection, *gold.files])
    report = evaluate_projection(
        args.projection,
        gold,
        groups=args.features,
        skip=args.skip,
        split=args.on,
        folds=args.folds,
        ablate=args.ablate,
    )
    common.show(report, args.json)


def _score(args: argparse.Namespace) -> None:
    gold = _treebank(args.gold, args)
    protect_inputs(["-"], [model_file(args.model), *gold.files])
    common.show(score_projected(args.model, gold, split=args.on), args.json)


def _treebank(paths: list[str], args: argparse.Namespace) -> LabelledCorpus:
    return LabelledCorpus(paths, args.format, args.text, args.trees, args.splits)


@common.command
def main() -> None:
    args = _parser().parse_args()
    args.action(args)
