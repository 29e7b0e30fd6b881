"""mtconn-experiment"""

from moses_scripts.results import run_experiment
from mtconn.cli.common import command, make_parser, show


@command
def main() -> None:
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
