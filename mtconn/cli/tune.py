"""mtconn-tune"""

from mtconn.classifier.storage import DEFAULT_MODEL
from mtconn.cli.common import add_json, command, make_parser, show
from mtconn.cli.comparison_options import add_comparison, add_model, comparison_of
from mtconn.evaluation.comparison import Comparison
from mtconn.files.writing import protect_inputs
from mtconn.routing.outcomes import METRICS
from mtconn.routing.tuning import tune


@command
def main() -> None:
    parser = make_parser(
        "mtconn-tune",
        "Choose each connective's threshold on tuning data, from one translation by each system.",
        "mtconn-tune --source tune.en --reference tune.fr baseline.fr tagged.fr --output thresholds.tsv",
    )
    add_comparison(parser, 1, "the tagged system's output, from mtconn-tag --threshold 0")
    parser.add_argument("-o", "--output", required=True, metavar="FILE", help="the thresholds file to write")
    add_model(parser)
    parser.add_argument("--metric", choices=METRICS, default="bleu", help="what to maximise (default: bleu)")
    parser.add_argument("--plot", metavar="FILE", help="draw score against threshold (.png, .svg or .pdf)")
    parser.add_argument(
        "--test",
        nargs=4,
        metavar=("SOURCE", "REFERENCE", "BASELINE", "TAGGED"),
        help="score the thresholds on test data, with a five-fold paired t-test",
    )
    add_json(parser)
    args = parser.parse_args()
    test = None
    if args.test:
        source, reference, *systems = args.test
        test = Comparison(source, reference, systems, target=args.target, model=args.model, languages=args.languages)
    model = args.model or DEFAULT_MODEL
    tuning = comparison_of(args)
    protect_inputs(["-", args.output, args.plot], [*tuning.files, *(args.test or ())])
    report = tune(tuning, args.output, model=model, metric=args.metric, test=test, plot=args.plot)
    show(report, args.json)
