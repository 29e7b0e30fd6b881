"""The commands that make a model: mtconn-learn, mtconn-train and mtconn-project."""

import argparse
import sys
from dataclasses import fields, replace
from typing import Any

from mtconn.classifier.features.groups import GROUPS
from mtconn.classifier.recipes import RECIPES, FineTuning
from mtconn.classifier.storage import model_file
from mtconn.classifier.training import Training, score_model
from mtconn.classifier.treebanks.labelled_corpus import TREEBANK_FORMATS, LabelledCorpus
from mtconn.cli import common
from mtconn.cli.common import bitext_of, comma_list, command, make_parser, options_for, show
from mtconn.errors import MtconnError
from mtconn.io.outputs import protect_inputs
from mtconn.learning.learner import learn_model
from mtconn.lexicon.baseline import BaselineTranslations
from mtconn.projection.evaluation import ALL, PAPER_GROUPS, evaluate_projection, score_projected
from mtconn.projection.labelling import project_labels
from mtconn.projection.study import study_projection
from mtconn.projection.training import LIGHT_GROUPS, train_projected

_PROJECTION: dict[str, Any] = {"metavar": "PROJECTION", "help": "a file from mtconn-project label"}


@command
def learn_command() -> None:
    parser = make_parser(
        "mtconn-learn",
        "Learn from a parallel corpus which connectives are ambiguous, their tags, and when to write each.\n"
        "Writes a model for --model, and a report on standard output.\n"
        "An English source starts from the model en. Without --alignment, the words are aligned here.",
        "mtconn-learn corpus.fr corpus.en --languages fr en --alignment aligned.grow-diag-final-and -o my.model",
    )
    common.add_bitext(parser)
    common.add_languages(parser, "their codes, such as fr en", required=True)
    parser.add_argument("-o", "--output", required=True, metavar="MODEL", help="the model file to write")
    parser.add_argument(
        "--words",
        metavar="FILE|all",
        help="the words and phrases to try, one a line, or every frequent word (default: the connectives)",
    )
    parser.add_argument("--html", metavar="FILE", help="also write the report as a web page")
    parser.add_argument("--lexicon", metavar="FILE", help="also write each tag's translations as a sheet to edit")
    parser.add_argument("--own-weights", action="store_true", help="learn the weights even where a lexicon ships")
    common.add_json(parser)
    common.add_workers(parser)
    args = parser.parse_args()
    corpus = bitext_of(args)
    protect_inputs(["-", args.output, args.html, args.lexicon], [*corpus.paths, args.words])
    show(learn_model(corpus, args.output, languages=args.languages, **options_for(learn_model, args)), args.json)


def _train_parser() -> argparse.ArgumentParser:
    parser = make_parser(
        "mtconn-train",
        "Train a sense classifier, and report its scores on the test split or by cross-validation.",
        "mtconn-train labels.tsv --output my.mtconn\n"
        "  mtconn-train gum/ --format gum --recipe pt --encoder FacebookAI/roberta-base --context -o pt.mtconn\n"
        "  mtconn-train pdtb/ --format pdtb2 --text raw/ --trees mrg/ --recipe pt-full --oracle",
    )
    parser.add_argument("corpus", nargs="+", help="labelled files or folders")
    _add_treebank(parser, "labels")
    model = parser.add_argument_group("model")
    model.add_argument("--recipe", choices=RECIPES, default="eu", help="the model to start from (default: eu)")
    model.add_argument("--features", type=comma_list, metavar="A,B", help=f"from: {', '.join(GROUPS)}")
    model.add_argument("--connectives", type=comma_list, metavar="A,B", help="the words to label")
    model.add_argument("--design", choices=("separate", "shared"), help="a model per connective, or one for all")
    model.add_argument("--oracle", action="store_true", help="use the corpus's own trees and clauses")
    model.add_argument("--context", action="store_true", help="read each sentence after the one before it")
    model.add_argument("--extra", action="append", default=[], metavar="FILE", help="labels only to train on")
    model.add_argument("--thresholds", metavar="FILE", help="store these in the model")
    _add_encoder(parser)
    common.add_baseline(parser)
    common.add_target(parser)
    action = parser.add_argument_group("what to do")
    action.add_argument("-o", "--output", metavar="FILE", help="write the model")
    trial = action.add_mutually_exclusive_group()
    trial.add_argument("--on", choices=("dev", "test"), help="the split to score (default: test)")
    trial.add_argument("--folds", type=int, metavar="N", help="cross-validate over documents")
    trial.add_argument("--by-genre", action="store_true", help="cross-validate over GUM's genres")
    action.add_argument("--ablate", action="store_true", help="also score without each group, and each alone")
    only = action.add_mutually_exclusive_group()
    only.add_argument("--no-report", action="store_true", help="write the model without scoring it")
    only.add_argument("--score", metavar="MODEL", help="only score this trained model")
    only.add_argument("--write-sentences", metavar="FILE", help="only write the lines for --translations")
    common.add_json(parser)
    return parser


@command
def train_command() -> None:
    args = _train_parser().parse_args()
    corpus = _treebank(args.corpus, args)
    baseline = BaselineTranslations(args.translator, args.translations, args.target)
    encoder = _fine_tuning_of(args)
    if encoder and (args.score or args.features or args.ablate):
        raise MtconnError("--encoder trains a model without feature groups; drop --score, --features and --ablate")
    protect_inputs(["-", args.output], [*corpus.files, *args.extra, args.score and model_file(args.score)])
    if args.score:
        if args.by_genre:
            raise MtconnError("--by-genre trains a model for each genre; drop it, or drop --score")
        show(score_model(args.score, corpus, baseline, on=args.on, context=args.context), args.json)
        return
    changes = {"groups": args.features, "connectives": args.connectives, "design": args.design}
    recipe = replace(RECIPES[args.recipe], **{name: value for name, value in changes.items() if value})
    training = Training(corpus, recipe, args.extra, args.oracle, baseline, fine_tuning=encoder, context=args.context)
    if args.write_sentences:
        training.write_sentences(args.write_sentences)
        return
    if args.output:
        training.save(args.output, args.thresholds)
    if not args.no_report:
        show(training.report(args.folds, args.ablate, on=args.on, by_genre=args.by_genre), args.json)


def _project_parser() -> argparse.ArgumentParser:
    parser = make_parser(
        "mtconn-project",
        "Project the labels of English connectives onto another language, and learn its classifier from them.",
        "mtconn-project label --raw corpus.en corpus.zh --output projection.jsonl.gz\n"
        "  mtconn-project train projection.jsonl.gz --output my-zh.mtconn",
    )
    actions = parser.add_subparsers(dest="action", required=True)
    _add_label(actions.add_parser("label", help="label a parallel corpus and write a projection file"))
    _add_study(actions.add_parser("study", help="compare the two languages"))
    _add_train(actions.add_parser("train", help="write a model for the target language"))
    _add_evaluate(actions.add_parser("evaluate", help="score the paper's systems against a treebank"))
    _add_score(actions.add_parser("score", help="score a model against a treebank"))
    return parser


def _add_label(parser: argparse.ArgumentParser) -> None:
    common.add_bitext(parser)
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
    parser.add_argument("projection", **_PROJECTION)
    parser.add_argument("gold", nargs="*", metavar="TREEBANK", help="count ambiguity in these labelled files")
    _add_treebank(parser, "pdtb3")
    common.add_json(parser)


def _add_train(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("projection", **_PROJECTION)
    parser.add_argument("-o", "--output", required=True, metavar="FILE", help="the model to write")
    _add_learning(parser)
    parser.add_argument("--teacher", metavar="MODEL", help="learn this encoder's labels instead of the projected ones")
    _add_encoder(parser)
    parser.add_argument("--english", dest="gold", nargs="+", metavar="TREEBANK", help="labels for the encoder too")
    _add_treebank(parser, "gum")


def _add_evaluate(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("projection", **_PROJECTION)
    _add_scoring(parser)
    parser.add_argument("--folds", type=int, default=10, metavar="N", help="default: 10")
    parser.add_argument("--ablate", action="store_true", help="also the connective alone and with each group")
    _add_learning(parser)


def _add_score(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="zh, or a file from mtconn-project train")
    _add_scoring(parser)


def _add_learning(parser: argparse.ArgumentParser) -> None:
    features = parser.add_mutually_exclusive_group()
    features.add_argument("--features", dest="groups", type=comma_list, metavar="A,B", help="mtconn-train lists them")
    features.add_argument("--paper-features", action="store_const", const=PAPER_GROUPS, dest="groups", help="all nine")
    parser.set_defaults(groups=LIGHT_GROUPS)
    parser.add_argument("--skip", type=comma_list, default=(), metavar="A,B", help="English words not to learn from")


def _add_scoring(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("gold", nargs="+", metavar="TREEBANK", help="labelled files or folders")
    parser.add_argument("--on", dest="split", choices=(ALL, "dev", "test"), default=ALL, help="default: all")
    _add_treebank(parser, "pdtb3")
    common.add_json(parser)


def _treebank(paths: list[str], args: argparse.Namespace) -> LabelledCorpus:
    return LabelledCorpus(paths, args.format, args.text, args.trees, args.splits)


@command
def project_command() -> None:
    args = _project_parser().parse_args()
    if args.action == "label":
        print(project_labels(bitext_of(args), args.output, **options_for(project_labels, args)), file=sys.stderr)
        return
    gold = _treebank(args.gold, args) if args.gold else None
    if args.action == "train":
        options = options_for(train_projected, args)
        train_projected(args.projection, args.output, fine_tuning=_fine_tuning_of(args), english=gold, **options)
        return
    scored = model_file(args.model) if args.action == "score" else args.projection
    protect_inputs(["-"], [scored, *(gold.files if gold else ())])
    if gold is None or args.action == "study":
        show(study_projection(scored, gold), args.json)
    elif args.action == "evaluate":
        show(evaluate_projection(scored, gold, **options_for(evaluate_projection, args)), args.json)
    else:
        show(score_projected(scored, gold, split=args.split), args.json)


def _add_encoder(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("encoder (needs the extra of that name)")
    group.add_argument("--encoder", metavar="NAME|DIR", help="fine-tune this pretrained model, in place of features")
    group.add_argument("--epochs", type=int, metavar="N", help=f"default: {FineTuning.epochs}")
    group.add_argument("--learning-rate", type=float, metavar="R", help=f"default: {FineTuning.learning_rate}")
    group.add_argument("--layers", type=int, metavar="N", help="keep only the lower N layers")
    group.add_argument("--frozen-layers", type=int, metavar="N", help="do not train the lowest N")
    group.add_argument("--most-uses", type=int, metavar="N", help="of a connective to draw in an epoch")
    group.add_argument("--device", help="such as cuda or mps (default: $MTCONN_DEVICE, or cpu)")


def _fine_tuning_of(args: argparse.Namespace) -> FineTuning | None:
    settings = {field.name: getattr(args, field.name) for field in fields(FineTuning)}
    given = {name: value for name, value in settings.items() if value is not None}
    if given and args.encoder is None:
        raise MtconnError(f"--{next(iter(given)).replace('_', '-')} is for fine-tuning; give --encoder too")
    return FineTuning(**given) if given else None


def _add_treebank(parser: argparse.ArgumentParser, default_format: str) -> None:
    group = parser.add_argument_group("labelled corpus")
    group.add_argument("--format", choices=TREEBANK_FORMATS, default=default_format, help=f"default: {default_format}")
    group.add_argument("--text", metavar="DIR", help="the raw texts of pdtb2 and pdtb3 files")
    group.add_argument("--trees", metavar="DIR", help="their Penn Treebank trees")
    group.add_argument("--splits", metavar="FILE", help="a sheet of doc and split (train, dev, test)")
