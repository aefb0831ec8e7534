"""Compile the modules that start with `# cython:`, and copy the bundled data into the package."""

import os
import shutil
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_py import build_py

BUNDLED_DIRECTORIES = ("grammars", "corpora")
DEFAULT_FLAGS = [] if os.name == "nt" else ["-O2", "-g0"]

# The build that fuzz/build.sh makes. It needs clang, and runs only under fuzz/run.py.
IS_CHECKED = bool(os.environ.get("EBL_NLG_CHECKED"))
CHECKED_FLAGS = [
    "-O1",
    "-gline-tables-only",
    "-fsanitize=address,undefined,fuzzer-no-link",
    "-fno-sanitize-coverage=trace-cmp",
]


def is_kernel_module(source: Path) -> bool:
    with source.open(encoding="utf-8") as stream:
        return stream.readline().startswith("# cython:")


def build_extension(source: Path) -> Extension:
    name = ".".join(source.with_suffix("").parts)
    flags = CHECKED_FLAGS if IS_CHECKED else DEFAULT_FLAGS
    return Extension(name, [source.as_posix()], extra_compile_args=flags)


class BuildWithBundledData(build_py):
    def run(self) -> None:
        super().run()
        for directory in filter(os.path.isdir, BUNDLED_DIRECTORIES):
            target = Path(self.build_lib, "ebl_nlg", "bundled", directory)
            shutil.rmtree(target, ignore_errors=True)
            shutil.copytree(directory, target)


setup(
    ext_modules=cythonize(
        [
            build_extension(path)
            for path in sorted(Path("ebl_nlg").rglob("*.py"))
            if is_kernel_module(path)
        ],
        build_dir="build/cython",
        compiler_directives={"language_level": 3, "nonecheck": IS_CHECKED},
    ),
    cmdclass={"build_py": BuildWithBundledData},
    options={"build_ext": {"parallel": os.cpu_count()}},
)
