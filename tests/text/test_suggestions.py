from ebl_nlg.text.suggestions import find_similar_names


def test_names_are_sorted_by_similarity_and_limited_to_max_count():
    known = {"intransitive", "transitive", "ditransitive-verb", "noun"}
    assert find_similar_names("transitve", known, max_count=2) == ["transitive", "intransitive"]


def test_one_substitution_in_three_characters_is_similar():
    assert find_similar_names("Kin", ["Kim", "Sandy"]) == ["Kim"]


def test_predicates_that_share_only_affixes_are_not_similar():
    assert find_similar_names("_hen_n_1", ["_fox_n_1"]) == []
