"""The entry point. `-V` imports no other module, because PyDelphin runs it twice per start."""

import gc
import sys

from ebl_nlg.version import VERSION
lazy from ebl_nlg.commands.ace.flags import read_flags
lazy from ebl_nlg.commands.ace.session import serve
lazy from ebl_nlg.commands.ace.startup_failure import report_startup_failure
lazy from ebl_nlg.commands.running import EXIT_FATAL_ERROR, run_command
lazy from ebl_nlg.errors import EblError

# Callers choose a protocol by the first line.
VERSION_TEXT = f"ACE version 0.9.30\nas implemented by ebl-nlg {VERSION}"


def main() -> None:
    if sys.argv[1:] == ["-V"]:
        print(VERSION_TEXT)
        return
    gc.disable()  # Start-up allocates many objects and no garbage. `serve` enables it again.
    run_command(lambda: sys.exit(_run_session(sys.argv[1:])))


def _run_session(arguments: list[str]) -> int:
    try:
        flags = read_flags(arguments, VERSION_TEXT)
    except EblError as error:
        report_startup_failure(str(error), arguments)
        return EXIT_FATAL_ERROR
    return serve(flags)


if __name__ == "__main__":
    main()
