"""mtconn-route"""

from mtconn.cli.common import add_streams, add_timeout, command, make_parser
from mtconn.cli.tagging_options import add_tagging, tagging_of
from mtconn.routing.router import combine, route


@command
def main() -> None:
    parser = make_parser(
        "mtconn-route",
        "Translate each sentence with the tagged system if all its labels are confident enough,\n"
        "and with the baseline otherwise. Translations come out in the order of the input.",
        'mtconn-route --baseline "moses -f model/moses.ini" --tagged "moses -f tagged/moses.ini" < input.tok.en',
    )
    add_streams(parser)
    parser.add_argument("--baseline", required=True, metavar="CMD", help="the baseline decoder's shell command")
    parser.add_argument("--tagged", required=True, metavar="CMD", help="the tagged decoder's shell command")
    parser.add_argument(
        "--combine",
        action="store_true",
        help="--baseline and --tagged are finished output files, the second from --threshold 0 input",
    )
    parser.add_argument("--log", metavar="FILE", help="write each decision as a line of JSON")
    add_tagging(parser, ("suffix", "factor", "xml", "lattice"))
    add_timeout(parser)
    args = parser.parse_args()
    tagging = tagging_of(args)
    if args.combine:
        combine(args.input, args.output, args.baseline, args.tagged, tagging, log=args.log)
    else:
        route(args.input, args.output, args.baseline, args.tagged, tagging, log=args.log, timeout=args.timeout)
