import os

import pytest

from ebl_nlg import files
from ebl_nlg.errors import EblError, InputError, StoredFileError


@pytest.fixture
def path(tmp_path):
    return tmp_path / "file"


def test_read_text_strips_byte_order_mark_and_normalises_newlines(path):
    path.write_bytes(b"\xef\xbb\xbfa\r\nb\rc\n")
    assert files.read_text(path) == "a\nb\nc\n"


def test_invalid_utf8_byte_is_reported_with_its_line(path):
    path.write_bytes(b"\xef\xbb\xbfa\nb\n\xe9\n")
    with pytest.raises(InputError, match="file:3: byte 0xe9 is not UTF-8"):
        files.read_text(path)


def test_failed_write_preserves_target_and_removes_temporary_file(path, monkeypatch):
    def raise_disk_full(_):
        raise OSError(28, "No space left on device")

    path.write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", raise_disk_full)
    with pytest.raises(EblError, match="no space left"):
        files.write_atomically(path, b"new")
    assert path.read_bytes() == b"old"
    assert list(path.parent.iterdir()) == [path]


def test_atomic_write_preserves_symbolic_links_and_permissions(path, tmp_path):
    path.touch(0o600)
    link = tmp_path / "link"
    link.symlink_to(path)
    files.write_atomically(link, b"new")
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (b"new", 0o600)


def test_versioned_file_has_a_fixed_layout(path):
    files.write_versioned(path, "model", 1, b"abc")
    assert path.read_bytes() == (
        b"ebl-nlg model 1 3 3a5604577fec820fbce71549107c768e23a22c9f1f5db8f07d196b1ee629bba7\nabc"
    )
    assert files.read_versioned(path, "model", 2) == (1, b"abc")


@pytest.mark.parametrize(
    ("corrupt_data", "cause"),
    [
        (lambda data: data[:-1], "truncated"),
        (lambda data: data[:20], "truncated"),
        (lambda data: b"", "empty"),
        (lambda data: data[:-1] + b"x", "corrupt"),
        (lambda data: data + b"x", "corrupt"),
        (lambda data: data.replace(b"model 2", b"model 1"), "corrupt"),
        (lambda data: b"hello\n", "not a model file"),
    ],
)
def test_corrupt_versioned_file_is_rejected_with_the_cause(path, corrupt_data, cause):
    files.write_versioned(path, "model", 2, b"abc")
    path.write_bytes(corrupt_data(path.read_bytes()))
    with pytest.raises(StoredFileError) as raised:
        files.read_versioned(path, "model", 2)
    assert cause in raised.value.message


def test_other_kind_or_newer_version_is_rejected(path):
    files.write_versioned(path, "model", 2, b"abc")
    with pytest.raises(StoredFileError, match="a model file, not a subgrammar file"):
        files.read_versioned(path, "subgrammar", 2)
    with pytest.raises(StoredFileError, match="upgrade"):
        files.read_versioned(path, "model", 1)
