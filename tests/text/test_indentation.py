from ebl_nlg.text.indentation import indent_dmrs, indent_mrs, indent_tree


def test_tree_has_one_node_per_line_and_ignores_brackets_in_strings():
    tree = '("S" ("(" (")")) ("V" ("V" ("a \\" (b"))))'
    assert indent_tree(tree) == '("S"\n  ("(" (")"))\n  ("V"\n    ("V" ("a \\" (b"))))'


def test_derivation_keeps_tokens_on_the_line_of_their_entry():
    udf = '(root (1 np 0 0 1 (2 kim 0 0 1 ("Kim" 7 "token [ +FORM \\"(\\" ]"))))'
    assert indent_tree(udf).split("\n") == [
        "(root",
        "  (1 np 0 0 1",
        '    (2 kim 0 0 1 ("Kim" 7 "token [ +FORM \\"(\\" ]"))))',
    ]


def test_mrs_has_one_line_per_section_and_ep():
    lines = [
        "[ TOP: h0",
        "  INDEX: e2 [ e TENSE: past ]",
        '  RELS: < [ named LBL: h3 CARG: "] [  RELS:" ARG0: x4 [ x NUM: sg ] ]',
        '          [ "_a b"<0:3> LBL: h1 ARG0: e2 ] >',
        "  HCONS: < h0 qeq h1 > ]",
    ]
    assert indent_mrs(" ".join(map(str.strip, lines))).split("\n") == lines


def test_dmrs_has_one_line_per_node_and_link():
    lines = ["dmrs {", "  [top=1]", '  1 [named("a; ] b") x];', "  2 [q];", "  2:RSTR/H -> 1;", "}"]
    assert indent_dmrs(" ".join(map(str.strip, lines))).split("\n") == lines
