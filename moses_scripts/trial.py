"""mtconn-diff, and its trial: one document, translated without tags and with them, and then compared."""

import argparse
import os
import sys
from pathlib import Path

from moses_scripts.cli import add_translating
from moses_scripts.translation.translator import Translator
from mtconn.cli.common import command, make_parser, options_for, show
from mtconn.cli.evaluation import add_comparison, add_judge, add_reports, comparison_of, judge_for
from mtconn.errors import MtconnError, describe
from mtconn.evaluation.changes import diff_translations
from mtconn.evaluation.comparison import Comparison
from mtconn.evaluation.exports import write_page
from mtconn.evaluation.inputs import NamedLines
from mtconn.evaluation.judge import Judge
from mtconn.io.lines import TextInput
from mtconn.io.outputs import protect_inputs
from mtconn.io.scratch import Scratch, mapped


def try_document(
    translator: Translator, source: TextInput, *, lines: bool = False, format: str | None = None
) -> Comparison:
    """The comparison of a document's translations without tags and with them, by the translator's rewritten folder."""
    system = translator.system
    if not system.model:
        raise MtconnError(f"{system.ini.path} knows no tags; give the folder that mtconn-rewrite wrote")
    rows = Scratch(translator.trial(source, lines=lines, format=format))
    comparison = Comparison(
        NamedLines(describe(source), mapped(lambda row: row.source, rows)),
        None,
        [
            NamedLines("the baseline", mapped(lambda row: row.baseline, rows)),
            NamedLines("the tagged system", mapped(lambda row: row.tagged, rows)),
        ],
        model=system.folder,
        languages=translator.languages,
    )
    comparison.files += [source, *system.files]
    return comparison


@command
def diff_command() -> None:
    parser = make_parser(
        "mtconn-diff",
        "List the sentences whose translation changed, with their connectives, tags and changed words.\n"
        "Given no translations, it makes both with the folder of --model. It takes no reference.",
        "mtconn-diff --model tagged/ --source document.txt --judge --html changes.html\n"
        "  mtconn-diff --model tagged/ --source input.tok.en baseline.fr output.fr",
    )
    add_comparison(parser, "?", "the output to compare with it", reference="unused")
    add_judge(parser)
    parser.add_argument("--worst-first", action="store_true", help="list the changes by the judge's gain")
    add_reports(parser, "write a page on which you can filter the changes and correct their tags")
    add_translating(parser)
    args = parser.parse_intermixed_args()
    if args.worst_first and not (args.judge or args.judge_model):
        parser.error("--worst-first takes the judge; add --judge")
    if args.baseline and not args.systems:
        parser.error("give both translations, or none to make them with --model")
    if args.baseline:
        args.systems = [args.systems]
        comparison = comparison_of(args)
        protect_inputs(["-", args.html], comparison.files)
        judge = judge_for(args, comparison.languages)
    else:
        if not args.model or not Path(args.model).exists():
            parser.error("give two translations, or --model with the folder that mtconn-rewrite wrote")
        if args.alignments or args.target:
            parser.error("--alignment and --target are for translations that you give")
        comparison, judge = _trial(args)
    report = diff_translations(comparison, judge=judge, worst_first=args.worst_first)
    if args.html:
        write_page(args.html, comparison, report)
    if args.json:
        show(report, as_json=True)
    elif not args.html:
        show(report.text(colour=sys.stdout.isatty() and not os.environ.get("NO_COLOR")))
    elif args.html != "-":
        show(report.display())


def _trial(args: argparse.Namespace) -> tuple[Comparison, Judge | None]:
    """A missing judge and a clash of files are named before the long work."""
    with Translator(args.model, **options_for(Translator, args)) as translator:
        protect_inputs(["-", args.html], [args.source, *translator.system.files])
        judge = judge_for(args, translator.languages)
        return try_document(translator, args.source, lines=args.lines, format=args.format), judge
