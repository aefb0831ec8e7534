import pytest

from ebl_nlg import EblError, Generator, Parser, Subgrammar
from ebl_nlg.chart.limits import ResourceLimiter
from ebl_nlg.errors import StaleInputError
from ebl_nlg.generation.realiser import Realiser
from ebl_nlg.generation.task import GenerationTask
from ebl_nlg.semantics.formats import to_mrs
from tests.toys import ADVERBS, build_adverb_mrs, build_intransitive_mrs, build_transitive_mrs


def start_task(realiser, mrs):
    return realiser.start_task(to_mrs(mrs), ResourceLimiter())


@pytest.mark.parametrize(
    "start_other_input",
    [
        lambda realiser: start_task(realiser, build_intransitive_mrs()),
        lambda realiser: Generator(realiser.grammar).generate(build_intransitive_mrs()),
        lambda realiser: Parser(realiser.grammar).parse("Kim slept"),
    ],
    ids=["same realiser", "other generator", "parser"],
)
def test_task_and_forest_are_stale_after_next_input(toy, start_other_input):
    realiser = Realiser(toy(**ADVERBS))
    task = start_task(realiser, build_adverb_mrs(2))
    forest = task.build_forest()
    realisations = task.unpack_realisations(forest)
    first = next(realisations)
    start_other_input(realiser)
    for use_stale_state in (
        task.build_forest,
        forest.get_coverages,
        lambda: next(realisations),
        lambda: task.extract_mrs(first.derivation),
    ):
        with pytest.raises(StaleInputError, match="stale"):
            use_stale_state()


def test_forest_is_stale_after_next_search_of_same_task(toy):
    task = start_task(Realiser(toy(**ADVERBS)), build_adverb_mrs(2))
    earlier = task.unpack_realisations(task.build_forest())
    next(earlier)
    later = task.unpack_realisations(task.build_forest())
    with pytest.raises(StaleInputError, match="stale"):
        next(earlier)
    assert sorted(text for text, _ in later) == ["Hen slept a0 a1", "Hen slept a1 a0"]


def test_disabled_subsumption_test_accepts_less_specific_mrs(toy):
    grammar, mrs = toy(), build_intransitive_mrs().replace("h0 qeq h1", "h0 qeq h1 h9 qeq h4")
    assert Generator(grammar).generate(mrs).strings == []
    assert Generator(grammar, subsumption_test=False).generate(mrs).strings == ["Hen slept"]
    with pytest.raises(EblError, match="subsumption_test=False requires subgrammar=None"):
        Generator(grammar, Subgrammar(), subsumption_test=False)


def test_child_limiter_has_deadline_and_remaining_memory_of_parent():
    expired = ResourceLimiter(1e-9).create_child()
    assert expired.poll_clock()
    assert expired.limit == "the time limit of 1e-09 s was reached"
    parent = ResourceLimiter(megabytes=3)
    parent.charge_memory(2 * 2**20)
    child = parent.create_child(megabytes=2)
    assert not child.charge_memory(3 * 2**19)
    assert (child.limit, parent.limit) == ("the memory limit of 3 MB was reached", None)


def test_spelling_variants_of_a_failed_structure_are_not_all_verified(toy, monkeypatch):
    rules = [f"suffix-{letter} := %suffix (* {letter}) noun-inflection." for letter in "abcdefgh"]
    # This verb is cheaper than "saw", and fails verification because it has no tense.
    verb = 'x := transitive & [ ORTH < "x" >, KEY.PRED "_see_v_1" ].'
    grammar = toy(inflection="\n".join(rules), lexicon=verb)
    mrs = (
        build_transitive_mrs().replace("[ x NUM: sg ]", "").replace("e2", "e2 [ e TENSE: past ]", 1)
    )
    realise_derivation, derivations = GenerationTask.realise_derivation, []

    def record_derivation(task, derivation, validator):
        derivations.append(derivation)
        return realise_derivation(task, derivation, validator)

    monkeypatch.setattr(GenerationTask, "realise_derivation", record_derivation)
    first = Generator(grammar).generate(mrs).strings
    assert 30 < len(derivations) < 50
    task = start_task(Realiser(grammar), mrs)
    strings = [text for text, _ in task.unpack_realisations(task.build_forest())]
    assert strings[:1] == first
    assert len(strings) == len(set(strings)) == 10 * 10
    assert all(" saw " in text for text in strings)
