"""lemminflect's dictionary, as a memory-mapped image.

lemminflect takes half a second to import and to read its tables, and the image a few milliseconds.
"""

import functools
import importlib.util
import os
import zlib

lazy import lemminflect

from ebl_nlg.files.image import CachedImage, Image, Sections, build_record_sections, pack_sections

type WordsByTag = dict[str, tuple[str, ...]]
type _Bucket = dict[str, WordsByTag]

_BUCKET_COUNT = 8192


def get_inflections(lemma: str) -> WordsByTag:
    """Return the forms of a lower-case `lemma` by Penn Treebank tag, the most usual first."""
    return _look_up_word("inflections", lemma)


def get_lemmas(form: str) -> WordsByTag:
    """Return the lemmas of a lower-case `form` by universal tag, such as "NOUN"."""
    return _look_up_word("lemmas", form)


def _look_up_word(table_name: str, word: str) -> WordsByTag:
    bucket: _Bucket = _load_image().load_record(table_name, _compute_bucket_index(word))
    return {tag: tuple(map(str.lower, words)) for tag, words in bucket.get(word, {}).items()}


def _compute_bucket_index(word: str) -> int:
    return zlib.crc32(word.encode(errors="replace")) % _BUCKET_COUNT


@functools.cache
def _load_image() -> Image:
    """Return the image for the installed lemminflect and this module, building it if necessary."""
    spec = importlib.util.find_spec("lemminflect")
    paths = [str(spec and spec.origin), __file__]
    sources = [(path, os.stat(path).st_mtime_ns) for path in paths]
    cached = CachedImage(repr(sources), "dictionary")
    return cached.open() or cached.store(_build_image())


def _build_image() -> bytes:
    # lemminflect has no public way to list its words.
    inflections, lemmatiser = lemminflect.Inflections(), lemminflect.Lemmatizer()
    tables = {
        "inflections": (inflections._getInflDict(), inflections._getOverridesDict()),
        "lemmas": (lemmatiser._getLemmaDict(), lemmatiser._getOverridesDict()),
    }
    sections: Sections = {}
    for table_name, (table, overrides) in tables.items():
        buckets: list[_Bucket] = [{} for _ in range(_BUCKET_COUNT)]
        for word in table | overrides:
            entry = table.get(word, {}) | overrides.get(word, {})
            buckets[_compute_bucket_index(word)][word] = entry
        sections |= build_record_sections(table_name, buckets)
    return pack_sections(sections)
