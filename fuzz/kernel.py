"""Generation, parsing and training with well-formed random MRSs, sentences and rules."""

import contextlib
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

from ebl_nlg import (
    EblError,
    Generator,
    Grammar,
    Item,
    Parser,
    Subgrammar,
    Trainer,
    files,
    load_grammar,
)
from ebl_nlg.errors import Location
from ebl_nlg.semantics import simplemrs
from ebl_nlg.semantics.mrs import Mrs, Predication
from fuzz.mutation import TextMutator
from fuzz.toy import MRS_INPUTS, SENTENCES, ToyGrammar, discard_new_cache_files

_LIMITS = {"timeout": 0.25, "megabytes": 50}
_MUTATED_FILES = "types.tdl basics.tdl rules.tdl lexicon.tdl inflection.tdl top.tdl config.tdl"


class GrammarExerciser:
    """Runs inputs through every route of `grammar`, with a subgrammar trained on `mrs_inputs`."""

    def __init__(self, grammar: Grammar, mrs_inputs: Sequence[str]) -> None:
        self._grammar = grammar
        subgrammar = self._train([Item(1, Location(""), mrs) for mrs in mrs_inputs])
        self._generators = [
            Generator(grammar, invent_words=True, **_LIMITS),
            Generator(grammar, subgrammar, **_LIMITS),
            Generator(grammar, subgrammar, mode="strict", **_LIMITS),
        ]
        self._parser = Parser(grammar, subgrammar, labels=True, **_LIMITS)

    def generate(self, mrs: object) -> bool:
        return any(
            [generator.generate(mrs, 4, meanings=True).strings for generator in self._generators]
        )

    def check_mrs(self, mrs: str) -> None:
        if self.generate(mrs):
            with discard_new_cache_files():
                subgrammar = self._train([Item(1, Location(""), mrs)])
                Generator(self._grammar, subgrammar, learn=True, **_LIMITS).generate(mrs, 2)

    def check_sentence(self, text: str) -> None:
        for reading in self._parser.parse(text, 3).readings[-1:]:
            self.generate(simplemrs.encode(reading.mrs))
            self._train([Item(1, Location(""), text=text)])

    def _train(self, items: list[Item]) -> Subgrammar:
        trainer = Trainer(self._grammar, timeout=_LIMITS["timeout"])
        for item in items:
            trainer.add(item)
        return trainer.subgrammar()


class Target:
    def __init__(self, work_directory: Path) -> None:
        corpora = files.get_bundled_directory("corpora")
        mrs_inputs, sentences = (
            (corpora / name).read_text(encoding="utf-8").splitlines()[::6]
            for name in ("corpus.mrs", "corpus.txt")
        )
        self._toy = ToyGrammar(work_directory / "toy")
        self._inputs = {"toy": (MRS_INPUTS, SENTENCES), "english": (mrs_inputs, sentences)}
        self._exercisers = {
            "toy": GrammarExerciser(self._toy.grammar, MRS_INPUTS),
            "english": GrammarExerciser(load_grammar(), mrs_inputs),
        }
        self._mutators = {
            case: TextMutator(data for other, data in self.list_seeds() if other == case)
            for case, _ in dict(self.list_seeds()).items()
        }
        self._tdl_mutator = TextMutator(self._toy.files.values())

    def list_seeds(self) -> Iterator[tuple[str, bytes]]:
        for name, (mrs_inputs, sentences) in self._inputs.items():
            yield from ((f"{name} mrs", mrs.encode()) for mrs in mrs_inputs)
            yield from ((f"{name} sentence", text.encode()) for text in sentences)
        for name, content in self._toy.files.items():
            if name in _MUTATED_FILES.split() or name.endswith((".mtr", ".vpm")):
                yield name, content

    def mutate(self, case: str, data: bytes, rng: Random) -> bytes:
        name, _, kind = case.partition(" ")
        if kind == "sentence":
            return self._mutators[case].mutate(data, rng)
        if not kind:
            return rng.choice([self._tdl_mutator.replace_word, _remove_constraint])(data, rng)
        with contextlib.suppress(EblError, UnicodeError):
            if rng.random() < 0.7:
                mrs = simplemrs.decode(data.decode())
                _mutate_mrs(mrs, simplemrs.decode(rng.choice(self._inputs[name][0])), rng)
                return simplemrs.encode(mrs).encode()
        return self._mutators[case].replace_word(data, rng)

    def check(self, case: str, data: bytes) -> None:
        name, _, kind = case.partition(" ")
        if kind:
            getattr(self._exercisers[name], f"check_{kind}")(data.decode(errors="replace"))
            return
        with self._toy.load_with_file(name, data) as grammar:
            exerciser = GrammarExerciser(grammar, MRS_INPUTS[:2])
            for mrs in MRS_INPUTS:
                exerciser.generate(mrs)
            exerciser.check_sentence(SENTENCES[1])


def _remove_constraint(data: bytes, rng: Random) -> bytes:
    """Delete one TDL constraint. The grammar still compiles, but rules may recurse or drop EPs."""
    pattern = rb"\b[A-Z][-.A-Z\d]* [^\s,]+,|#\w+ &|, \[[^][]*\]|, [A-Z][-.A-Z\d]* [^\s,]+(?= \])"
    matches = list(re.finditer(pattern, data))
    start, end = rng.choice(matches).span() if matches else (0, 0)
    return data[:start] + data[end:]


def _mutate_mrs(mrs: Mrs, donor: Mrs, rng: Random) -> None:
    names = [*mrs.variables, *(f"{sort}{rng.randrange(400)}" for sort in "hxei")]
    first_variable, second_variable = rng.choice(names), rng.choice(names)
    ep, other = map(rng.choice, (mrs.predications or donor.predications, donor.predications))
    match rng.randrange(10):
        case 0:
            mrs.predications = [candidate for candidate in mrs.predications if candidate is not ep]
        case 1:
            mrs.predications += _duplicate_ep(ep, rng.choice([*[1, 2, 3] * 5, 8, 63, 125]), rng)
        case 2:
            mrs.predications.append(other)
        case 3:
            ep.predicate, ep.symbol, ep.constant = other.predicate, other.symbol, other.constant
        case 4:
            ep.arguments[rng.choice([*ep.arguments, *other.arguments, "ARG4"])] = first_variable
        case 5:
            ep.arguments.pop(rng.choice([*ep.arguments, ""]), None)
        case 6:
            ep.label = first_variable
        case 7:
            mrs.top, mrs.index = (
                rng.choice([mrs.top, first_variable, None]),
                rng.choice([second_variable, None]),
            )
        case 8:
            mrs.variables[first_variable] = rng.choice(list(donor.variables.values()))
        case _:
            constraints = rng.choice([mrs.hcons, mrs.hcons, mrs.icons])
            index = rng.randint(0, len(constraints))
            constraints[index : index + 1] = [
                (first_variable, "qeq", second_variable)
            ] * rng.randrange(3)


def _duplicate_ep(ep: Predication, count: int, rng: Random) -> list[Predication]:
    """Return `count` copies of `ep`, with new variables in a random subset of its roles."""
    renamed_roles = rng.sample(list(ep.arguments), rng.randint(0, len(ep.arguments)))
    return [
        Predication(
            ep.predicate,
            ep.label,
            ep.arguments | {role: f"{ep.arguments[role]}0{index}" for role in renamed_roles},
            ep.constant,
        )
        for index in range(count)
    ]
