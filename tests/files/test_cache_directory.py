import hashlib
import os
import time

import pytest

from ebl_nlg import files, load_grammar
from ebl_nlg.grammar.snapshots import open_grammar, save_snapshot
from tests.toys import write_toy


@pytest.fixture
def cache_directory(tmp_path, monkeypatch):
    monkeypatch.setenv("EBL_NLG_CACHE", str(tmp_path / "cache"))
    return files.get_cache_directory()


def set_age(path, seconds):
    os.utime(path, (time.time() - seconds,) * 2)


def write_entry(directory, name, age):
    key = hashlib.sha256(name.encode()).digest()
    path = directory / f"{key.hex()[:32]}.{name}"
    path.write_bytes(key.ljust(100))
    set_age(path, age)
    return path


def list_files(directory):
    return {path for path in directory.rglob("*") if path.is_file()}


def test_eviction_removes_the_least_recently_used_entries(cache_directory):
    ages = {"a": 4000, "b": 3000, "c": 2000, "d": 1000}
    paths = [write_entry(cache_directory, name, age) for name, age in ages.items()]
    files.mark_used(paths[0])
    files.trim_cache(200)
    assert [path.exists() for path in paths] == [True, False, False, True]
    files.trim_cache(0)
    assert [path.exists() for path in paths] == [True, False, False, False]


def test_eviction_removes_every_kind_of_entry_and_no_other_file(cache_directory, tmp_path):
    (cache_directory / "data").mkdir()
    for name in ("thesis", "data/corpus.mrs", "photo.image", f"{'ab' * 16}.image"):
        (cache_directory / name).write_text("user data")
    expected = list_files(cache_directory)
    config = write_toy(tmp_path / "toy")
    save_snapshot(load_grammar(config), tmp_path / "toy.dat")
    config.unlink()
    open_grammar(tmp_path / "toy.dat")
    assert {".image", ".parsed", ".sources"} <= {path.suffix for path in cache_directory.iterdir()}
    for path in list_files(cache_directory):
        set_age(path, 5000)
    files.trim_cache(0)
    assert list_files(cache_directory) == expected


def test_other_files_do_not_count_towards_the_size_limit(cache_directory):
    entry = write_entry(cache_directory, "image", 5000)
    (cache_directory / f"{'ab' * 16}.jpg").write_bytes(bytes(1000))
    files.trim_cache(100)
    assert entry.exists()


def test_cache_is_a_subdirectory_of_a_nonempty_directory(tmp_path, monkeypatch):
    monkeypatch.setenv("EBL_NLG_CACHE", str(tmp_path))
    (tmp_path / "thesis").touch()
    assert files.get_cache_directory().parent == tmp_path
