from ebl_nlg import load_grammar


def assert_entries_equal_their_definitions(grammar):
    lexicon, unifier = grammar.lexicon, grammar.context.unifier
    for entry_id in range(len(lexicon.names)):
        entry, definitions = lexicon.get_entry(entry_id), lexicon.get_definitions(entry_id)
        assert entry.structure == grammar.builder.build_instance(definitions, "entry")
        root = unifier.load(entry.structure)
        assert entry.words == grammar.reader.read_orthography(root)
        assert entry.relations == grammar.reader.read_relation_signatures(root, False)
        assert (entry.name, entry.location) == (definitions[0].name, definitions[0].location)


def test_bundled_entries_equal_their_definitions_and_share_prototypes():
    grammar = load_grammar()
    assert_entries_equal_their_definitions(grammar)
    assert grammar.image.count_records("entry prototypes") < len(grammar.lexicon.names) / 2


def test_prototype_preserves_repeated_strings_and_strings_of_types(toy):
    lexicon = """
        bora := name & [ ORTH < "Bora", "Bora" >, KEY.CARG "Bora" ].
        new-york := name & [ ORTH < "New", "York" >, KEY.CARG "NYC" ].
        named := noun & [ ORTH < "named" >, KEY.PRED "named" ]."""
    assert_entries_equal_their_definitions(toy(lexicon=lexicon))
