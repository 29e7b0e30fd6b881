"""mtconn-tune"""

from mtconn.cli.common import add_json, command, make_parser, show
from mtconn.cli.comparison_options import add_comparison, comparison_of
from mtconn.evaluation.comparison import Comparison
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
    parser.add_argument("--model", default="eu", metavar="NAME|PATH", help="the classifier (default: eu)")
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
    test = args.test and Comparison(args.test[0], args.test[1], args.test[2:], target=args.target)
    report = tune(comparison_of(args), args.output, model=args.model, metric=args.metric, test=test, plot=args.plot)
    show(report, args.json)
