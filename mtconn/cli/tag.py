"""mtconn-tag"""

from mtconn.cli.common import add_streams, add_workers, command, make_parser
from mtconn.cli.tagging_options import add_tagging, tagging_of
from mtconn.tagging.formats import FORMATS
from mtconn.tagging.stream import tag_file


@command
def main() -> None:
    parser = make_parser(
        "mtconn-tag",
        "Label connectives with their sense. Reads Moses-tokenised text; writes one line for each line.",
        "mtconn-tag < input.tok.en | moses -f tagged-model/moses.ini",
    )
    add_streams(parser)
    add_tagging(parser, FORMATS)
    add_workers(parser)
    args = parser.parse_args()
    tag_file(args.input, args.output, tagging_of(args), jobs=args.jobs, scheduler=args.scheduler)
