"""mtconn-decode"""

from moses_scripts.stand_in import decode_file
from mtconn.cli.common import add_streams, command, make_parser


@command
def main() -> None:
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
