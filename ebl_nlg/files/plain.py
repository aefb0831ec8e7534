"""Reading text and writing files safely, with errors that name the file and the cause."""

import contextlib
import os
import stat
from pathlib import Path

from ebl_nlg.errors import EblError, InputError, Location
from ebl_nlg.lazy_patterns import compile_lazily

type PathLike = str | os.PathLike[str]

TEMPORARY_NAME = compile_lazily(r"\.[0-9a-f]{16}\.tmp")  # An interrupted write can leave one.
_HEADER_BYTES = 4096


def make_absolute(path: PathLike) -> str:
    """Return `path` as an absolute path that still goes through the same symbolic links.

    A path that is recorded in this form follows a link that is later given another target. `..` is
    kept only where it follows a link.
    """
    result = Path(path).absolute()
    if ".." in result.parts:
        parts, result = result.parts, Path()
        for part in parts:
            can_collapse = part == ".." and result.name != ".." and not os.path.islink(result)
            result = result.parent if can_collapse else result / part
    return str(result)


def make_relative(path: PathLike, directory: PathLike) -> str:
    """Return `path` relative to `directory` if that is possible, with forward slashes."""
    with contextlib.suppress(ValueError):  # On Windows, `path` is on another drive.
        path = os.path.relpath(path, directory)
    return Path(path).as_posix()


def is_special_file(path: PathLike) -> bool:
    """Return True if `path` exists and is not a regular file.

    In this order of tests, a regular file that another process creates meanwhile gives False.
    """
    return os.path.exists(path) and not os.path.isfile(path)


def read_header(path: PathLike) -> bytes:
    """Return the first 4 KiB of `path`, or b"" if it is not a readable regular file."""
    if os.path.isfile(path):
        with contextlib.suppress(OSError), open(path, "rb") as stream:
            return stream.read(_HEADER_BYTES)
    return b""


def read_bytes(path: PathLike, error: type[EblError] = InputError) -> bytes:
    """Return the content of `path`. Raise `error` if it cannot be read."""
    try:
        return Path(path).read_bytes()
    except (OSError, ValueError) as cause:
        raise error(
            f"cannot read the file: {describe_os_error(cause)}", Location(str(path))
        ) from None


def decode_text(data: bytes, path: PathLike, error: type[EblError] = InputError) -> str:
    """Decode `data` as UTF-8, dropping a byte-order mark and normalising newlines to LF."""
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as cause:
        line = cause.object.count(b"\n", 0, cause.start) + 1
        message = f"byte 0x{cause.object[cause.start]:02x} is not UTF-8; save the file as UTF-8"
        raise error(message, Location(str(path), line)) from None


def read_text(path: PathLike, error: type[EblError] = InputError) -> str:
    """Return the text of a UTF-8 file, or raise `error`."""
    return decode_text(read_bytes(path, error), path, error)


def describe_os_error(cause: Exception) -> str:
    """Return the message of `cause`, without the error number and the file name."""
    return (getattr(cause, "strerror", None) or str(cause)).lower()


def write_atomically(path: PathLike, data: bytes, *, sync: bool = True) -> None:
    """Write `data` so that `path` always holds either the old content or the new.

    With `sync`, this also holds after a power failure. A checksummed cache does not need it.
    """
    try:
        if is_special_file(path):
            Path(path).write_bytes(data)  # A pipe or a device must not be replaced.
        else:
            _replace_file(Path(os.path.realpath(path)), data, sync)
    except (OSError, ValueError) as cause:
        raise EblError(
            f"cannot write the file: {describe_os_error(cause)}", Location(str(path))
        ) from None


def _replace_file(target: Path, data: bytes, sync: bool) -> None:
    temporary_path = target.with_name(f".{os.urandom(8).hex()}.tmp")
    try:
        with temporary_path.open("xb") as stream:
            with contextlib.suppress(OSError):
                temporary_path.chmod(stat.S_IMODE(target.stat().st_mode))
            stream.write(data)
            if sync:
                stream.flush()
                os.fsync(stream.fileno())
        temporary_path.replace(target)
    finally:
        temporary_path.unlink(missing_ok=True)
