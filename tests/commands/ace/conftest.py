import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from tests.parsing_toys import SYNONYMS
from tests.toys import write_toy

ROOT = Path(__file__).resolve().parents[3]

# The alarm turns a missing response into a failure instead of a hang.
LAUNCHER = """#!{python}
import signal, sys
signal.alarm(300)
sys.stdout.reconfigure(write_through=False)  # Buffered as for users, whatever the environment.
sys.path.insert(0, {root!r})
from {module} import {function}
sys.exit({function}())
"""
SPECIAL_CHARACTERS_ENTRY = r"""odd := noun & [ ORTH < "<script>\"(a\\" >, KEY.PRED "_odd_n_1" ]."""


@pytest.fixture(scope="session")
def executable(tmp_path_factory):
    """The console script that pyproject.toml declares, for this checkout."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    module, function = project["scripts"]["ebl-nlg-ace"].split(":")
    path = tmp_path_factory.mktemp("bin") / "ebl-nlg-ace"
    substitutions = {
        "python": sys.executable,
        "root": str(ROOT),
        "module": module,
        "function": function,
    }
    path.write_text(LAUNCHER.format(**substitutions), encoding="utf-8")
    path.chmod(0o755)
    return str(path)


@pytest.fixture(scope="session")
def config(tmp_path_factory):
    lexicon = f"{SYNONYMS['lexicon']}\n{SPECIAL_CHARACTERS_ENTRY}"
    return str(write_toy(tmp_path_factory.mktemp("toy"), lexicon=lexicon))


@pytest.fixture
def run_ace(executable, config):
    """Return a function that pipes `lines` to the command, by default with the toy grammar."""

    def invoke_ace(flags, *lines, grammar=config):
        return subprocess.run(
            [executable, "-g", str(grammar), *flags.split()],
            input="".join(f"{line}\n" for line in lines),
            capture_output=True,
            encoding="utf-8",
            errors="surrogateescape",
            check=False,
        )

    return invoke_ace
