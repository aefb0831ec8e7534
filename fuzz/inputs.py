"""MRS in every form, JSON Lines, sentence files and profiles."""

import contextlib
import gzip
import json
import shutil
from collections.abc import Iterator
from pathlib import Path
from random import Random

from delphin import dmrs
from delphin.codecs import dmrsjson, dmrx, mrsjson, mrx, simpledmrs
from delphin.codecs import simplemrs as delphin_simplemrs

from ebl_nlg.corpus import Item, profiles, read_corpus, read_items, read_sentences
from ebl_nlg.errors import EblError, Location
from ebl_nlg.semantics import simplemrs
from ebl_nlg.semantics.formats import to_delphin, to_mrs
from fuzz.mutation import TextMutator, mutate_bytes

MRS = """[ LTOP: h0 INDEX: e2 [ e SF: prop TENSE: past ] RELS: < [ proper_q<0:3> LBL: h4 ARG0: x3
 RSTR: h5 BODY: h6 ] [ named<0:3> LBL: h7 CARG: "Kim" ARG0: x3 [ x NUM: sg ] ]
 [ "_sleep_v_1_rel"<4:9> "slept" LBL: h1 ARG0: e2 ARG1: x3 ] >
 HCONS: < h0 qeq h1 h5 qeq h7 > ICONS: < e2 topic x3 > ]"""
_LINE = MRS.replace("\n", "")
_TREEBANK_SCHEMA = b"""
tree:\n  parse-id :integer :key\n  t-version :integer\n  t-active :integer\n
preference:\n  parse-id :integer :key\n  t-version :integer\n  result-id :integer\n"""


def _generate_documents() -> Iterator[str]:
    mrs = delphin_simplemrs.decode(MRS)
    yield f"{MRS}\n\n; A comment.\n{_LINE} {_LINE}\n"
    yield f'SENT: Kim slept.\n{_LINE} ;  (1 root 0 0 1 ("kim"))\nNOTE: 1 readings\n\nSKIP: x\n'
    yield "Kim slept.\nThe hens [sic] saw {a} fox.\n"
    for value in (_LINE, mrsjson.to_dict(mrs)):
        yield json.dumps({"id": 7, "mrs": value, "text": "Kim slept.", "context": ["Who?"]}) + "\n"
    for codec in (mrsjson, mrx, dmrsjson, dmrx, simpledmrs):
        value = mrs if codec in (mrsjson, mrx) else dmrs.from_mrs(mrs)
        yield codec.encode(value)
        yield codec.dumps([value], indent=True)


class Target:
    def __init__(self, work_directory: Path) -> None:
        self._file, self._profile = work_directory / "input", work_directory / "profile"
        shutil.rmtree(self._profile, ignore_errors=True)
        readings = (profiles.ProfileResult("Kim slept.", _LINE, '(1 root 0 0 1 ("kim"))'),) * 2
        items = [Item(item_id, Location(""), text="Kim slept.") for item_id in (1, 2, 3)]
        profiles.write_profile(
            self._profile, [profiles.ProfileRow(item, readings) for item in items]
        )
        self._tables = {path.name: path.read_bytes() for path in self._profile.iterdir()}
        self._tables["relations"] += _TREEBANK_SCHEMA
        self._tables |= {"tree": b"1@1@1\n2@1@0\n", "preference": b"1@1@1\n"}
        self._tables["result.gz"] = gzip.compress(self._tables["result"], mtime=0)
        self._mutator = TextMutator(data for case, data in self.list_seeds() if case != "result.gz")

    def list_seeds(self) -> Iterator[tuple[str, bytes]]:
        for document in _generate_documents():
            yield "file", document.encode()
            yield "text", document.encode()
        yield from self._tables.items()

    def mutate(self, case: str, data: bytes, rng: Random) -> bytes:
        return mutate_bytes(data) if case == "result.gz" else self._mutator.mutate(data, rng)

    def check(self, case: str, data: bytes) -> None:
        if case == "text":
            _check_mrs(data.decode(errors="surrogateescape"))
        elif case == "file":
            self._file.write_bytes(data)
            _check_items(self._file)
        else:
            for name, content in (self._tables | {case: data}).items():
                (self._profile / name).write_bytes(content)
            (self._profile / ("result" if case == "result.gz" else "result.gz")).unlink()
            _check_items(self._profile)
            list(profiles.read_profile_strings(self._profile))


def _check_items(source: Path) -> None:
    for item in [*read_items(source), *read_corpus(source), *read_sentences(source)]:
        f"{item.id} {item.text} {item.context} {item.derivation} {item.error}".encode()
    for item in read_items(source):
        with contextlib.suppress(EblError):
            _check_mrs(item.mrs)


def _check_mrs(value: object) -> None:
    """Check that an accepted MRS can be serialised and converted for PyDelphin."""
    mrs = to_mrs(value)
    simplemrs.encode(mrs).encode()
    to_delphin(mrs)
