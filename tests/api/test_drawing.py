from xml.etree import ElementTree

from ebl_nlg import Generator
from ebl_nlg.api.drawing import render_template
from tests.toys import build_intransitive_mrs, build_transitive_mrs


def parse_html(html):
    return ElementTree.fromstring(f"<body>{html.replace('<details open>', '<details>')}</body>")


def format_brackets(item):
    daughters = [format_brackets(daughter) for daughter in item.findall("ul/li")]
    return f"({' '.join([item.text, *daughters])})" if daughters else item.findtext("i")


def test_result_html_has_derivation_above_escaped_words(toy):
    grammar = toy(lexicon='odd := noun & [ ORTH < "<script>&\\"" >, KEY.PRED "_odd_n_1" ].')
    result = Generator(grammar).generate(build_transitive_mrs(thing="odd"))
    page = parse_html(result._repr_html_())
    assert page.findtext(".//summary/b") == 'Fox saw <script>&"'
    assert [leaf.text for leaf in page.iter("i")] == ["fox", "saw", '<script>&"']
    names = [item.text for item in page.iter("li") if item.text]
    assert names == [node.sign.name for node in result.derivations[0].nodes()]


def test_a_result_without_strings_shows_its_reason(toy):
    page = parse_html(Generator(toy()).generate(build_intransitive_mrs("stoat"))._repr_html_())
    assert "_stoat_n_1" in page.findtext("p")


def test_template_html_escapes_names():
    html = render_template(("<script>", ('"rule"', "a&b"), "</ul>"), ["<x>", "y"])
    assert (
        format_brackets(parse_html(html).find("div/ul/li"))
        == '(<script> ("rule" (a&b <x>)) (</ul> y))'
    )
