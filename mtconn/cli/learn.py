"""mtconn-learn"""

from mtconn.cli.common import add_json, add_workers, command, make_parser, show
from mtconn.cli.corpus_options import add_bitext, bitext_of
from mtconn.files.writing import protect_inputs
from mtconn.learning.learner import learn_model


@command
def main() -> None:
    parser = make_parser(
        "mtconn-learn",
        "Learn from a parallel corpus which connectives are ambiguous, their tags, and when to write each.\n"
        "Writes a model for --model, and a report on standard output.\n"
        "Without --alignment, the words are aligned here, which takes far longer than learning.",
        "mtconn-learn corpus.fr corpus.en --languages fr en --alignment aligned.grow-diag-final-and -o my.model",
    )
    add_bitext(parser)
    parser.add_argument(
        "--languages", nargs=2, required=True, metavar=("SOURCE", "TARGET"), help="language codes, such as fr en"
    )
    parser.add_argument("-o", "--output", required=True, metavar="MODEL", help="the model file to write")
    parser.add_argument(
        "--words",
        metavar="FILE|all",
        help="the words and phrases to try, one a line, or every frequent word (default: the connectives)",
    )
    parser.add_argument("--html", metavar="FILE", help="also write the report as a web page")
    parser.add_argument("--lexicon", metavar="FILE", help="also write each tag's translations as a sheet to edit")
    add_json(parser)
    add_workers(parser)
    args = parser.parse_args()
    corpus = bitext_of(args)
    protect_inputs(["-", args.output, args.html, args.lexicon], [*corpus.paths, args.words])
    report = learn_model(
        corpus,
        args.output,
        languages=args.languages,
        words=args.words,
        html=args.html,
        lexicon=args.lexicon,
        jobs=args.jobs,
        scheduler=args.scheduler,
    )
    show(report, args.json)
