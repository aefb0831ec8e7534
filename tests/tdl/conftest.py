import pytest

from ebl_nlg.tdl.reader import TdlReader


@pytest.fixture
def read_tdl(tmp_path):
    """Return a function that writes `text` to `main.tdl`, and `other_files`, and reads it."""

    def read_tdl(text, **other_files):
        for name, content in {"main": text, **other_files}.items():
            (tmp_path / f"{name}.tdl").write_bytes(content.encode())
        reader = TdlReader()
        reader.read(tmp_path / "main.tdl")
        return reader

    return read_tdl
