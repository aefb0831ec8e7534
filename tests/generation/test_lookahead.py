"""The lookahead filter prunes only edges that validation would reject."""

import pytest

from ebl_nlg import Generator
from ebl_nlg.chart.options import Shortcuts
from ebl_nlg.semantics.simplemrs import decode
from tests.toys import build_intransitive_mrs


def compare_lookahead(grammar, mrs, **settings):
    """Assert that lookahead changes no string. Return the strings and the pruned edge count."""
    strings, edge_counts = [], []
    for uses_lookahead in (True, False):
        generator = Generator(grammar, shortcuts=Shortcuts(lookahead=uses_lookahead), **settings)
        strings.append(sorted(generator.generate(mrs, None).strings))
        chart = generator.realiser.chart_counters
        edge_counts.append(chart.passive_count + chart.packed_count)
    assert strings[0] == strings[1]
    return strings[0], edge_counts[1] - edge_counts[0]


GENRES = {
    "types": """genre := *top*. formal := genre. slang := genre. sign :+ [ GENRE genre ].
        unary :+ [ GENRE #g, ARGS < [ GENRE #g ] > ].
        binary :+ [ GENRE #g, ARGS < [ GENRE #g ], [ GENRE #g ] > ].""",
    "lexicon": 'chook := noun & [ ORTH < "chook" >, KEY.PRED "_hen_n_1", GENRE slang ].',
    "top": ":begin :instance. formal_root := sign & [ CAT s, GENRE formal ]. :end :instance.",
}


def test_word_with_genre_incompatible_with_all_roots_is_pruned(toy):
    strings, pruned_count = compare_lookahead(
        toy(**GENRES), build_intransitive_mrs(), roots=["formal_root"]
    )
    assert (strings, pruned_count > 0) == (["Hen slept"], True)


def test_word_with_genre_compatible_with_one_root_is_not_pruned(toy):
    actual = compare_lookahead(
        toy(**GENRES), build_intransitive_mrs(), roots=["formal_root", "root"]
    )
    assert actual == (["Chook slept", "Hen slept"], 0)


@pytest.mark.parametrize("file", ["rules", "inflection"])
def test_word_is_not_pruned_if_a_rule_does_not_share_genre(toy, file):
    daughter = "np" if file == "rules" else "n"
    rule = f"""quote := sign & [ CAT quoted, CONT #m, ARGS < [ CAT {daughter}, CONT #m ] > ].
        unquote := unary & [ CAT {daughter}, ARGS < [ CAT quoted ] > ].
        quote :+ [ GENRE formal, ARGS.FIRST.GENRE slang ]."""
    grammar = toy(**GENRES | {"types": GENRES["types"] + "quoted := category.", file: rule})
    strings, _ = compare_lookahead(grammar, build_intransitive_mrs(), roots=["formal_root"])
    assert strings == ["Chook slept", "Hen slept"]


def test_feature_that_phrases_delete_does_not_prune(toy):
    grammar = toy(**GENRES, config="deleted-daughters := ARGS GENRE.")
    strings, _ = compare_lookahead(grammar, build_intransitive_mrs(), roots=["formal_root"])
    assert strings == ["Chook slept", "Hen slept"]


ASPECTS = {
    "types": """aspect := *top*. perfect := aspect. no-aspect := aspect. bare := category.
        event :+ [ ASPECT aspect ].""",
    "semi": "ASPECT : ASPECT\n perfect <> perfect\n * >> no-aspect",
    "lexicon": """has-slept := intransitive &
        [ ORTH < "has", "slept" >, KEY [ PRED "_sleep_v_1", ARG0.ASPECT perfect ] ].""",
}


def build_aspect_mrs(value):
    return build_intransitive_mrs().replace("INDEX: e2", f"INDEX: e2 [ e ASPECT: {value} ]")


def test_output_only_vpm_value_prunes_edges(toy):
    strings, pruned_count = compare_lookahead(toy(**ASPECTS), build_aspect_mrs("no-aspect"))
    assert (strings, pruned_count > 0) == (["Hen slept"], True)
    assert compare_lookahead(toy(**ASPECTS), build_intransitive_mrs()) == (
        ["Hen has slept", "Hen slept"],
        0,
    )


def test_vpm_value_whose_source_types_have_no_glb_does_not_prune(toy):
    files = ASPECTS | {
        "types": ASPECTS["types"] + "habitual := aspect.",
        "lexicon": ASPECTS["lexicon"]
        + """sleeps := intransitive &
            [ ORTH < "sleeps" >, KEY [ PRED "_sleep_v_1", ARG0.ASPECT habitual ] ].""",
    }
    strings, _ = compare_lookahead(toy(**files), build_aspect_mrs("no-aspect"))
    assert strings == ["Hen sleeps", "Hen slept"]


def test_lookahead_is_off_if_a_root_conflicts_with_it(toy):
    root = ":begin :instance. perfect_root := sign & [ CAT s, CONT.HOOK.INDEX.ASPECT perfect ]."
    grammar = toy(**ASPECTS, top=f"{root} :end :instance.")
    strings, _ = compare_lookahead(grammar, build_aspect_mrs("no-aspect"), roots=["perfect_root"])
    assert strings == ["Hen slept"]


FOCUS = {
    "config": "enable-icons := yes. icons-left := IARG1. icons-right := IARG2.",
    "types": """icons := *top* & [ IARG1 individual, IARG2 individual ].
        focus := icons. plain := icons. mrs :+ [ ICONS diff-list ]. word :+ [ CONT.ICONS <! !> ].
        plain-list := list. plain-cons := plain-list & cons & [ FIRST plain, REST plain-list ].
        passing := binary & [ CONT.ICONS [ LIST #a, LAST #c ],
          ARGS < [ CONT.ICONS [ LIST #a, LAST #b ] ], [ CONT.ICONS [ LIST #b, LAST #c ] ] > ].""",
    "rules": """subject-head :+ passing. head-object :+ passing.
        fronted := binary &
          [ CAT s, CONT [ HOOK #hook & [ INDEX #e ],
                          ICONS [ LIST < focus & [ IARG1 #e, IARG2 #x ] . #a >, LAST #c ] ],
            ARGS < [ CAT vp, SUBJ #x, CONT [ HOOK #hook, ICONS [ LIST #a, LAST #b ] ] ],
                   [ CAT np, CONT [ HOOK.INDEX #x, ICONS [ LIST #b, LAST #c ] ] ] > ].""",
    "top": """:begin :instance. unfocused := sign & [ CAT s, CONT.ICONS.LIST plain-list ].
        :end :instance.""",
}


def test_rule_that_adds_disallowed_icons_is_pruned(toy):
    strings, pruned_count = compare_lookahead(
        toy(**FOCUS), build_intransitive_mrs(), roots=["unfocused"]
    )
    assert (strings, pruned_count > 0) == (["Hen slept"], True)
    assert compare_lookahead(toy(**FOCUS), build_intransitive_mrs()) == (
        ["Hen slept", "Slept hen"],
        0,
    )


def test_rule_is_not_pruned_if_another_rule_can_drop_its_icons(toy):
    rule = """forget := sign & [ CAT top, CONT [ HOOK #h, RELS #r, HCONS #q, ICONS <! !> ],
        ARGS < [ CAT s, CONT [ HOOK #h, RELS #r, HCONS #q ] ] > ]."""
    changes = {
        "types": FOCUS["types"] + "top := category.",
        "rules": FOCUS["rules"] + rule,
        "top": FOCUS["top"].replace("CAT s", "CAT top"),
    }
    strings, _ = compare_lookahead(
        toy(**FOCUS | changes), build_intransitive_mrs(), roots=["unfocused"]
    )
    assert strings == ["Hen slept", "Slept hen"]


def test_icons_that_root_allows_only_late_in_its_list_is_not_rejected(toy):
    items = ", ".join(["plain"] * 20)
    root = f"late := sign & [ CAT s, CONT.ICONS.LIST < {items}, focus > ]."
    grammar = toy(**FOCUS | {"top": f":begin :instance. {root} :end :instance."})
    with_focus = decode(build_intransitive_mrs().removesuffix("]") + "ICONS: < e2 focus x3 > ]")
    assert Generator(grammar, roots=["late"]).realiser.describe_rejected_icons(with_focus) is None
