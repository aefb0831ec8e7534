"""End-to-end tests of the workbench in headless Chromium."""

import re

import pytest
from playwright.sync_api import expect

from tests.reference_answers import get_erg_config
from tests.server.processes import (
    GERMAN_ENTRY,
    LONG_SENTENCE,
    append_text,
    start_server,
    submit_input,
    unpack_german_grammar,
    wait_until_idle,
)

SENTENCE = "Sandy gives a chair to Kim."

expect.set_options(timeout=60_000)


@pytest.fixture
def page(open_page, server):
    return open_page(server.url)


def click_button(page, name, scope="body"):
    page.locator(scope).get_by_role("button", name=name, exact=True).first.click()
    wait_until_idle(page)


def add_edge(page, span, name):
    """Filter the chart by `span`, and add the first edge with the rule or entry `name`."""
    page.get_by_role("button", name=re.compile(f"^{span} ")).click()
    wait_until_idle(page)
    row = page.locator(".edges tr", has=page.get_by_role("button", name=name, exact=True)).first
    row.get_by_role("button", name="Add", exact=True).click()
    wait_until_idle(page)


def unify_edges(page, host):
    page.select_option(".unifier select", host)
    wait_until_idle(page)
    click_button(page, "Unify", ".unifier")


def test_reading_is_drawn_and_generates_beside_the_plain_chart(page):
    submit_input(page, SENTENCE)
    expect(page.locator(".tree .form")).to_have_text([*SENTENCE[:-1].split(), "."])
    expect(page.locator(".dmrs .node")).to_have_count(7)
    expect(page.locator(".dmrs .arc")).to_have_count(6)
    expect(page.locator(".mrs")).to_contain_text("_give_v_1")
    click_button(page, "Generate from this reading")
    learned, plain = page.locator(".columns .card").all()
    expect(learned).to_contain_text("route: template")
    expect(plain.locator("tbody tr")).to_have_count(2)
    expect(page.locator(".tree .template")).to_have_count(1)


def test_avm_folds_highlights_searches_and_survives_a_reload(page, open_page):
    submit_input(page, SENTENCE)
    click_button(page, "S subject-head")
    click_button(page, "Fold all")
    expect(page.locator("[data-key='SYNSEM.HOOK']")).to_have_count(0)
    click_button(page, "SYNSEM")
    page.click("[data-key='#SYNSEM.HOOK']")
    expect(page.locator(".match [data-key='#CONT.HOOK'].highlighted")).to_be_visible()
    page.get_by_label("Path").fill("cont.hook.index.tense")  # Leads through a coreference.
    # `page.url` is updated by an event, which can arrive after `fill` has returned.
    for view in (page, open_page(page.evaluate("location.href"))):
        expect(view.locator(".match")).to_have_text("TENSEpres")
        expect(view.locator(".tree [aria-current=true] text")).to_have_text("S")

    click_button(page, "subject-phrase", "#inspector")
    expect(page.locator("#inspector pre")).to_contain_text("subject-phrase :=")
    expect(page.locator("#inspector dl .name").first).to_be_visible()
    page.go_back()
    expect(page.locator(".match")).to_have_text("TENSEpres")


def test_keyboard_alone_reaches_an_avm(page):
    page.keyboard.type(f"{SENTENCE}\n")
    wait_until_idle(page)
    for _ in range(20):
        page.keyboard.press("Tab")
        if page.locator(".tree .node:focus").count():
            break
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Enter")
    expect(page.locator("#inspector h2")).to_have_text("subject-head")
    for key in ("i", *["Tab"] * 6, "ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("[data-key=SYNSEM]:focus")).to_have_attribute("aria-expanded", "false")
    page.keyboard.press("Escape")
    expect(page.locator("#inspector")).to_be_hidden()


def test_failed_parse_links_to_definitions_and_the_chart(page):
    submit_input(page, "The dogs sleeps.")
    expect(page.locator(".finding .clash").first).to_contain_text(re.compile(r"\.tdl:\d+"))
    page.locator(".clash li .name").first.click()
    expect(page.locator("#inspector pre").first).to_contain_text(":=")
    click_button(page, "The dogs")
    expect(page.locator(".spans [aria-pressed=true]")).to_have_attribute(
        "title", re.compile("^0–2")
    )


def test_failed_generation_links_to_an_ep_and_offers_a_fix(page):
    submit_input(page, SENTENCE)
    click_button(page, "Generate from this reading")
    submit_input(page, page.input_value("textarea[name=input]").replace("_chair_", "_chiar_"))
    page.get_by_role("button", name="Edges with _chiar_n_1").click()
    expect(page.locator(".chip[aria-pressed=true]")).to_contain_text("_chiar_n_1")
    page.go_back()
    click_button(page, "Apply")
    expect(page.locator("#overview")).to_contain_text("Sandy gives Kim a chair.")
    click_button(page, "Chart")
    page.get_by_role("button", name="_chair_n_1").click()
    click_button(page, "Nothing else covered")
    expect(page.locator(".edges .surface").last).to_have_text("chair")


def test_markup_in_the_input_stays_text(page):
    markup = "<img src=x onerror=alert(1)>"
    click_button(page, "Generate")
    submit_input(page, f'[ TOP: h0 RELS: < [ "{markup}" LBL: h1 ARG0: e2 ] > ]')
    expect(page.locator("#detail")).to_contain_text(markup)
    page.get_by_label("Type, rule or entry").fill(markup)
    page.keyboard.press("Enter")
    expect(page.locator("#inspector")).to_contain_text(markup)
    expect(page.locator("img")).to_have_count(0)


def test_matrix_grammar_unifies_edges_and_reloads(open_page, shared, tmp_path):
    directory = unpack_german_grammar(shared, tmp_path)
    with start_server("-g", directory) as server:
        page = open_page(server.url)
        submit_input(page, "den Mann schläft")
        click_button(page, "Chart")
        add_edge(page, "0–2", "spec-head")
        add_edge(page, "2–3", "schläft")
        unify_edges(page, "subj-head")
        clash = page.locator("#inspector .clash")
        expect(clash.locator(".value")).to_have_text(["acc", "nom"])
        expect(clash).to_contain_text(re.compile(r"german\.tdl:\d+"))
        clash.locator("h3 button").click()
        expect(page.locator(".match")).to_have_text("CASEnom")
        page.locator(".unifier .chip").first.click()
        click_button(page, "Unify", ".unifier")
        expect(page.locator("#inspector")).to_contain_text("They unify.")

        click_button(page, "Results")
        submit_input(page, "der Hund schläft")
        expect(page.locator("#overview")).to_contain_text("0 readings")
        append_text(directory / "lexicon.tdl", GERMAN_ENTRY)
        expect(page.locator("#changes")).to_contain_text(re.compile("lexicon.tdl.*Added.*hund"))
        expect(page.locator(".tree .form")).to_have_count(3)

        append_text(directory / "lexicon.tdl", "Katze := no-such-type.\n")
        line_count = (directory / "lexicon.tdl").read_text(encoding="utf-8").count("\n")
        expect(page.locator("#grammar-error")).to_contain_text(f"lexicon.tdl:{line_count}")
        submit_input(page, "der Mann sieht den Hund")
        expect(page.locator(".tree .form")).to_have_count(5)


def test_erg_shows_a_long_sentence_and_its_chart(open_page, shared):
    with start_server("-g", get_erg_config(shared), "--timeout", 80) as server:
        page = open_page(server.url)
        submit_input(page, LONG_SENTENCE)
        expect(page.locator(".tree .form")).to_have_count(32)
        page.locator(".tree .node").first.click()
        page.get_by_label("Path").fill("SYNSEM.LOCAL.CAT.HEAD")
        expect(page.locator(".match")).to_contain_text("verb")

        click_button(page, "Chart")
        title = page.locator("#detail h2").last
        assert int(title.inner_text().split()[0].replace(",", "")) > 5000
        page.get_by_label("Rule or entry", exact=True).select_option("seminar_n1")
        wait_until_idle(page)
        assert set(page.locator(".edges td:first-child").all_inner_texts()) == {"11–12"}
        click_button(page, "seminar")
        click_button(page, "seminar_n1", ".edges")
        expect(page.locator("#inspector pre")).to_contain_text('"_seminar_n_1_rel"')
