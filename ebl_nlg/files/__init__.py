"""File reading and writing, versioned files, output checks, locks and the cache directory."""

from ebl_nlg.files.cache import get_cache_directory, get_sources_directory, mark_used, trim_cache
from ebl_nlg.files.package import PACKAGE_DIRECTORY, compute_code_digest, get_bundled_directory
from ebl_nlg.files.plain import (
    PathLike,
    decode_text,
    describe_os_error,
    make_absolute,
    make_relative,
    read_bytes,
    read_header,
    read_text,
    write_atomically,
)
lazy from ebl_nlg.files.guard import (
    DIRECTORY,
    EMPTY_DIRECTORY,
    GRAMMAR_ROLE,
    INPUT_ROLE,
    NEW_FILE,
    OutputKind,
    check_output,
    declare_output,
    guard_outputs,
    is_same_file,
    protect_files,
    write_output,
)
lazy from ebl_nlg.files.locking import lock_file
lazy from ebl_nlg.files.versioned import (
    build_versioned_kind,
    pack_versioned,
    read_versioned,
    write_versioned,
)

__all__ = [
    "DIRECTORY",
    "EMPTY_DIRECTORY",
    "GRAMMAR_ROLE",
    "INPUT_ROLE",
    "NEW_FILE",
    "PACKAGE_DIRECTORY",
    "OutputKind",
    "PathLike",
    "build_versioned_kind",
    "check_output",
    "compute_code_digest",
    "declare_output",
    "decode_text",
    "describe_os_error",
    "get_bundled_directory",
    "get_cache_directory",
    "get_sources_directory",
    "guard_outputs",
    "is_same_file",
    "lock_file",
    "make_absolute",
    "make_relative",
    "mark_used",
    "pack_versioned",
    "protect_files",
    "read_bytes",
    "read_header",
    "read_text",
    "read_versioned",
    "trim_cache",
    "write_atomically",
    "write_output",
    "write_versioned",
]
