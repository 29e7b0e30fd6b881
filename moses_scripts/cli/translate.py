"""mtconn-translate"""

from moses_scripts.translation.translator import Translator
from mtconn.cli.common import add_streams, add_timeout, command, make_parser


@command
def main() -> None:
    parser = make_parser(
        "mtconn-translate",
        "Translate a plain document with a Moses model, rewritten or not, into finished text.\n"
        "Splits sentences, tokenises, cases, tags, decodes, and puts the paragraphs together again.",
        "mtconn-translate tagged-model/ < document.txt > document.fr",
    )
    parser.add_argument("folder", metavar="FOLDER", help="the folder that holds moses.ini")
    add_streams(parser)
    parser.add_argument("--lines", action="store_true", help="one line out for each line in; split no sentences")
    parser.add_argument(
        "--moses", metavar="PATH", help="the decoder or its folder (default: MOSES_ROOT, then PATH, then a stand-in)"
    )
    parser.add_argument(
        "--languages", nargs=2, metavar=("SOURCE", "TARGET"), help="their codes (default: told from the folder)"
    )
    parser.add_argument(
        "--truecase-model", metavar="FILE", help="the source's (default: the case is told from the folder)"
    )
    add_timeout(parser)
    args = parser.parse_intermixed_args()
    translator = Translator(
        args.folder,
        languages=args.languages,
        moses=args.moses,
        truecase_model=args.truecase_model,
        timeout=args.timeout,
    )
    translator.translate_file(args.input, args.output, lines=args.lines)
