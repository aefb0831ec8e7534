import pytest

from ebl_nlg import Generator, Item, train
from ebl_nlg.errors import Location
from tests.toys import build_intransitive_mrs


@pytest.mark.parametrize(
    "corrupt",
    [
        lambda content, image: b"",
        lambda content, image: content[:-1],
        lambda content, image: content[:-30] + bytes([content[-30] ^ 1]) + content[-29:],
        lambda content, image: image,
    ],
    ids=["empty", "truncated", "bit flip", "wrong kind"],
)
def test_corrupt_template_cache_is_rebuilt(toy, tmp_path, monkeypatch, corrupt):
    monkeypatch.setenv("EBL_NLG_CACHE", str(tmp_path / "cache"))
    grammar = toy()
    subgrammar = train(grammar, [Item(1, Location("corpus"), build_intransitive_mrs())])
    Generator(grammar, subgrammar)
    [image], [cached] = (tmp_path.glob(f"cache/*.{kind}") for kind in ("image", "templates"))
    corrupted = corrupt(cached.read_bytes(), image.read_bytes())
    cached.write_bytes(corrupted)
    result = Generator(grammar, subgrammar, mode="template").generate(build_intransitive_mrs("fox"))
    assert result.strings == ["Fox slept"]
    assert cached.read_bytes() != corrupted
