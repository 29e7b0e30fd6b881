"""mtconn-decode and mtconn-experiment"""

from moses_scripts.results import run_experiment
from moses_scripts.stand_in import decode_file
from mtconn.cli.common import add_streams, command, make_parser, show


@command
def decode() -> None:
    parser = make_parser(
        "mtconn-decode",
        "A stand-in for trying mtconn without Moses: NLTK's stack decoder on a text Moses model.\n"
        "It suits a few short sentences, never reorders, and reads only plain or suffix-tagged input.",
        "mtconn-tag < input.tok.en | mtconn-decode -f tagged-model/moses.ini",
    )
    parser.add_argument("-f", "--config", required=True, metavar="MOSES_INI")
    add_streams(parser)
    args = parser.parse_args()
    decode_file(args.config, args.input, args.output)


@command
def experiment() -> None:
    parser = make_parser(
        "mtconn-experiment",
        "Train, tune, decode and score every condition with Moses, which MOSES_ROOT names.\n"
        "Run it again to resume, or after changing an input: only what is out of date runs.",
        "MOSES_ROOT=~/mosesdecoder mtconn-experiment experiment.toml",
    )
    parser.add_argument("config", metavar="CONFIG", help="a TOML file")
    parser.add_argument("--dry-run", action="store_true", help="print the steps that would run")
    args = parser.parse_args()
    show(run_experiment(args.config, dry_run=args.dry_run))
