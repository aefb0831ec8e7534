"""ACE's command line. Unlike click, argparse accepts `-1` and abbreviated long options."""

import argparse
import functools
from collections.abc import Sequence
from typing import NoReturn, override

from ebl_nlg.errors import EblError

type Flags = argparse.Namespace

_EPILOGUE = """environment:
  EBL_NLG_SUBGRAMMAR    a file made by `ebl-nlg train`, which speeds up -1 and -n
  EBL_NLG_RANKER        a file made by `ebl-nlg ranker train`, which orders the strings"""

_SWITCHES = {
    "-e": ("is_generating", "generate from MRSs, and do not parse"),
    "-E": ("tokenises", "print each sentence's tokens, and do not parse"),
    "-y": ("reads_yy", "read each line as YY tokens"),
    "--yy-rules": ("uses_yy_rules", "with -y, apply the rules that each token names to its form"),
    "-T": ("hides_trees", "omit the derivation of each reading"),
    "-R": ("hides_results", "omit the results"),
    "-q": ("hides_sentences", "omit the SENT: lines"),
    "-f": ("breaks_lines", "write each reading's MRS on several lines"),
    "--show-realization-trees": ("shows_trees", "add each string's derivation"),
    "--show-realization-mrses": ("shows_mrs", "add each string's MRS"),
    "--show-probability": ("shows_probability", "add each reading's probability"),
    "--rooted-derivations": ("shows_roots", "put each derivation below its root"),
    "--report-labels": ("shows_labels", "report trees with the grammar's node labels"),
    "--tsdb-notes": ("has_notes", "print a note on the run and on each item"),
    "--tsdb-stdout": ("uses_tsdb_protocol", "respond in the [incr tsdb()] protocol"),
    "--disable-subsumption-test": (
        "skips_subsumption_test",
        "accept strings that realise only part of the input",
    ),
}
# These tune ACE's own search.
_IGNORED_FLAGS = ("-p", "-X", "-v", "--disable-generalization", "--equivalence-packing")
# These prune or widen ACE's parses by a model of its own, so results can differ without them.
_IGNORED_WITH_WARNING = (
    "--ubertagging",
    "--uebertagging",
    "--pcfg",
    "--tnt-model",
    "--tnt-max-tags",
)
_UNSUPPORTED_FLAGS = {
    "-l": "LUI",
    "-t": "running as a client of [incr tsdb()]",
    "-m": "running under Arbiter",
    "-O": "forest output",
    "--itsdb-forest": "forest output",
}


class _FlagParser(argparse.ArgumentParser):
    @override
    def error(self, message: str) -> NoReturn:
        raise EblError(f"{self.format_usage()}{self.prog}: error: {message}")


def read_flags(arguments: Sequence[str], version: str) -> Flags:
    """Parse `arguments`. Raise `EblError` if they are invalid or include an unsupported flag."""
    parser = _build_parser(version)
    flags = parser.parse_args(arguments)
    for flag, feature in _UNSUPPORTED_FLAGS.items():
        if getattr(flags, flag) is not None:
            parser.error(f"{flag} is not supported ({feature})")
    if flags.disabled_signs:
        parser.error("-L is not supported; name the signs under generation-ignore-signs")
    if flags.maxent and flags.target:
        parser.error("-G cannot store --maxent; set maxent-model in config.tdl instead")
    if flags.udx not in (None, "", "all") and flags.source is None:
        flags.source, flags.udx = flags.udx, ""  # As in `--udx FILE`.
    flags.ignored = [flag for flag in _IGNORED_WITH_WARNING if getattr(flags, flag) is not None]
    flags.is_transferring = False  # The grammar decides this.
    flags.has_notes |= flags.uses_tsdb_protocol
    return flags


def _build_parser(version: str) -> argparse.ArgumentParser:
    parser = _FlagParser(
        prog="ebl-nlg-ace",
        usage="%(prog)s -g GRAMMAR [-e] [-1 | -n COUNT] [options] [FILE]\n"
        "       %(prog)s -g CONFIG -G OUT",
        description="Compile a grammar, parse, transfer or generate, with ACE's flags and output.",
        epilog=_EPILOGUE,
        # With a width, argparse need not import `shutil` to measure the terminal.
        formatter_class=functools.partial(argparse.RawDescriptionHelpFormatter, width=100),
    )
    add_argument = parser.add_argument
    add_argument("source", metavar="FILE", nargs="?", help="the inputs; by default, standard input")
    add_argument("-V", action="version", version=version)
    add_argument("-g", dest="grammar", required=True, help="a config.tdl, or a file made with -G")
    add_argument("-G", dest="target", metavar="OUT", help="compile the grammar to this file")
    add_argument("-1", dest="n", action="store_const", const=1, help="the best result only")
    add_argument(
        "-n",
        metavar="COUNT",
        type=parse_positive_integer,
        help="up to COUNT results; by default, all",
    )
    add_argument("-r", dest="roots", default="", help="roots to use instead of the grammar's")
    for flag, (name, help_text) in _SWITCHES.items():
        add_argument(flag, dest=name, action="store_true", help=help_text)
    add_argument(
        "--udx", metavar="all", nargs="?", const="", help="add the types of entries, or all types"
    )
    add_argument(
        "--timeout",
        metavar="S",
        type=parse_positive_integer,
        help="timeout for each input, in seconds",
    )
    for stage in ("chart", "unpack"):
        add_argument(
            f"--max-{stage}-megabytes",
            metavar="MB",
            type=parse_positive_integer,
            help="memory limit",
        )
    add_argument(
        "--max-words", metavar="N", type=parse_positive_integer, help="skip longer sentences"
    )
    add_argument(
        "--transfer-config", metavar="FILE", help="apply only the transfer rules that FILE names"
    )
    add_argument("--maxent", metavar="FILE", help="a model to use instead of the grammar's")
    add_argument("-L", dest="disabled_signs", nargs="?", help=argparse.SUPPRESS)
    for flag in _IGNORED_FLAGS:
        add_argument(flag, action="store_true", help=argparse.SUPPRESS)
    for flag in (*_IGNORED_WITH_WARNING, *_UNSUPPORTED_FLAGS):
        add_argument(flag, dest=flag, nargs="?", const="", help=argparse.SUPPRESS)
    return parser


def parse_positive_integer(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) < 2**31:
        raise argparse.ArgumentTypeError(f"expected a positive integer, got '{text}'")
    return int(text)
