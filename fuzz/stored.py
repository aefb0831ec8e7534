"""The files that ebl-nlg writes, and its readers of dialogues, n-best lists, CSV files and runs.

A file that users exchange is also tested with a recomputed checksum, as if another release or an
editor had written it. A cache file is only corrupted.
"""

import gzip
import io
import json
import lzma
import shutil
from collections.abc import Iterator
from pathlib import Path
from random import Random

import attrs
import numpy as np

from ebl_nlg import Generator, Item, Parser, dialogue, files, load_grammar, load_subgrammar, train
from ebl_nlg.errors import Location
from ebl_nlg.grammar.snapshots import open_grammar, save_snapshot
from ebl_nlg.ranking import Ranker, train_ranker
from ebl_nlg.tools.compare.generation import compare_runs, read_run
from ebl_nlg.treebanking.choices import Choices
from fuzz.mutation import TextMutator, mutate_bytes
from fuzz.toy import MRS_INPUTS, SENTENCES, ToyGrammar, discard_new_cache_files
from tests.dialogue.test_responder import DIALOGUES, NEURAL_SETTINGS, SOURCES
from tests.ranking.test_ranker import FAST_SETTINGS, build_examples, build_wordings

_EXCHANGED_KINDS = ("subgrammar", "snapshot", "ranker", "dialogue")
_TURNS = b'{"turns": ["Tea?", "Yes.", "Milk?"]}\ncontext\tmessage\tresponse\n"a ""b"""\tc\td\n'
_TEXT_SEEDS = [
    ("dialogues", _TURNS),
    ("dialogues", gzip.compress(_TURNS, mtime=0)),
    ("dialogues", lzma.compress(_TURNS)),
    ("n-best", b"0 ||| a &amp; b ||| LM= -1.5 TM: 2 3e-1 ||| -4\n1 ||| c ||| LM= 0 ||| 0\n"),
    ("ratings", b'id,candidate,rating,better\r\nk1,"Yes, tea.",4,A\r\nk2,\'-,"4,5",tie\r\n'),
    ("run", b'{"id": 1, "status": "ok", "strings": ["Kim slept."]}\n'),
    ("choices", (files.get_bundled_directory("corpora") / "unseen.txt.choices").read_bytes()),
]
_ARRAY_MUTATIONS = {
    "set": lambda array, index, value: (
        np.put(array, [index] * bool(array.size), value, "wrap") or array
    ),
    "cut": lambda array, index, _: np.atleast_1d(array)[..., :index],
    "drop": lambda array, index, _: np.atleast_1d(array)[:index],
    "flatten": lambda array, *_: array.ravel(),
    "retype": lambda array, index, _: array.astype(
        ["?", "u1", "i1", "i8", "f2", "f8", "U2"][index % 7]
    ),
}


def _ignore_error(error: Exception) -> None:
    """Discard `error`, since invalid lines are expected."""


class Target:
    def __init__(self, work_directory: Path) -> None:
        # Remove the files of earlier builds, which `_cache_paths` would otherwise include.
        shutil.rmtree(files.get_cache_directory())
        self._file, self._key, self._toy = (
            work_directory / "input",
            work_directory / "key",
            ToyGrammar(work_directory / "toy"),
        )
        self._valid_paths = {name: work_directory / name for name in _EXCHANGED_KINDS}
        if not all(path.exists() for path in self._valid_paths.values()):
            self._train()
        dialogue.write_pairs(self._file, self._key, [("a", "b", "c")], {"x": ["d"], "y": ["e"]})
        self._use_subgrammar(self._valid_paths["subgrammar"])
        self._cache_paths = {
            path.suffix: path for path in sorted(files.get_cache_directory().glob("*.[ipt]*"))
        }
        self._arrays = {
            kind: dict(np.load(io.BytesIO(self._read_payload(kind))))
            for kind in ("ranker", "dialogue")
        }
        self._mutators = {
            case: TextMutator([data]) for case, data in reversed(list(self.list_seeds()))
        }

    def _train(self) -> None:
        items = [Item(1, Location(""), mrs) for mrs in MRS_INPUTS[:3]]
        items.append(Item(2, Location(""), text=SENTENCES[0]))
        train(self._toy.grammar, items).save(self._valid_paths["subgrammar"])
        save_snapshot(self._toy.grammar, self._valid_paths["snapshot"])
        train_ranker(list(build_examples()), settings=FAST_SETTINGS).save(
            self._valid_paths["ranker"]
        )
        neural = attrs.evolve(NEURAL_SETTINGS, hidden=8, epochs=1)
        settings = dialogue.DialogueSettings(sources=SOURCES, neural=neural, candidate_count=10)
        dialogue.train_responder(DIALOGUES * 4, DIALOGUES, settings).save(
            self._valid_paths["dialogue"]
        )

    def _read_payload(self, kind: str) -> bytes:
        return self._valid_paths[kind].read_bytes().partition(b"\n")[2]

    def list_seeds(self) -> Iterator[tuple[str, bytes]]:
        yield from _TEXT_SEEDS
        yield "subgrammar file", self._valid_paths["subgrammar"].read_bytes()
        yield "subgrammar payload", self._read_payload("subgrammar")
        yield "snapshot payload", self._read_payload("snapshot")
        for kind, arrays in self._arrays.items():
            yield f"{kind} payload", self._read_payload(kind)
            yield f"{kind} document", arrays["document"].tobytes()
            yield f"{kind} arrays", b"[]"
        yield from (
            (f"cache {suffix}", path.read_bytes()) for suffix, path in self._cache_paths.items()
        )

    def mutate(self, case: str, data: bytes, rng: Random) -> bytes:
        kind, _, part = case.partition(" ")
        if part == "arrays":
            name, mutation = rng.choice([*self._arrays[kind]]), rng.choice([*_ARRAY_MUTATIONS])
            value = rng.choice([0, 1, -1, 100, 2**31 - 1, -(2**31), 1e38, float("nan")])
            return json.dumps([[name, mutation, rng.randrange(-2, 40), value]]).encode()
        if kind == "cache" or (part == "payload" and kind in self._arrays):
            return mutate_bytes(data)
        return self._mutators[case].mutate(data, rng)

    def check(self, case: str, data: bytes) -> None:
        kind, _, part = case.partition(" ")
        if kind == "cache":
            return self._check_cache(self._cache_paths[part], data)
        if part in ("document", "arrays"):
            data = self._build_archive(kind, part, data)
        if part in ("", "file"):
            self._file.write_bytes(data)
        else:
            _, *name, version, _, _ = (
                self._valid_paths[kind].read_bytes().partition(b"\n")[0].split()
            )
            content = files.pack_versioned(b" ".join(name).decode(), int(version), data)
            self._file.write_bytes(content)
        with discard_new_cache_files():
            return self._use_file(kind, self._file)

    def _build_archive(self, kind: str, part: str, data: bytes) -> bytes:
        arrays, archive = dict(self._arrays[kind]), io.BytesIO()
        if part == "document":
            arrays["document"] = np.frombuffer(data, np.uint8)
        for name, mutation, index, value in json.loads(data) if part == "arrays" else ():
            with np.errstate(all="ignore"):
                arrays[name] = _ARRAY_MUTATIONS[mutation](
                    arrays[name].copy(), index, np.array(value)
                )
        np.savez(archive, **arrays)
        return archive.getvalue()

    def _check_cache(self, path: Path, data: bytes) -> None:
        expected = self._use_subgrammar(self._valid_paths["subgrammar"])
        files.write_atomically(path, data, sync=False)
        if path.suffix == ".parsed":
            self._cache_paths[".image"].unlink()
        assert self._use_subgrammar(self._valid_paths["subgrammar"]) == expected

    def _use_file(self, kind: str, path: Path) -> None:
        match kind:
            case "subgrammar":
                self._use_subgrammar(path)
                load_subgrammar(path).pruned().save(path)
            case "snapshot":
                open_grammar(path)
            case "ranker":
                Ranker.load(path).rank(build_wordings("Kim", "stoat"), ["What do we give Kim?"])
            case "dialogue":
                responder = dialogue.Responder.load(path)
                for source in responder.sources:
                    responder.respond(DIALOGUES[0][:2], source=source, candidate_count=3)
            case "dialogues":
                dialogue.extract_triples(dialogue.read_dialogues(path, _ignore_error))
            case "n-best":
                dialogue.read_nbest(path, _ignore_error)
            case "ratings":
                dialogue.read_references([path], _ignore_error)
                dialogue.tally_judgements([path], self._key, _ignore_error)
            case "run":
                "".join(map(str, compare_runs(read_run(path), ()))).encode()
            case "choices":
                Choices(path).save({})

    def _use_subgrammar(self, path: Path) -> list[list[str]]:
        subgrammar, grammar = load_subgrammar(path), load_grammar(self._toy.config)
        Parser(grammar, subgrammar, timeout=1).parse(SENTENCES[0])
        generator = Generator(grammar, subgrammar, timeout=1)
        return [generator.generate(mrs, 2).strings for mrs in MRS_INPUTS]
