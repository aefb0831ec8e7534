"""The manual's pages, and the blocks, links and sections in them."""

import itertools
import re
from pathlib import Path

import attrs
from markdown_it import MarkdownIt

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", ROOT / "corpora" / "README.md", *sorted(ROOT.glob("docs/*.md"))]

_MARKDOWN = MarkdownIt().enable("table")
_NOT_RUN = re.compile(r"<!-- not run: \S.* -->\s*")


@attrs.frozen
class Block:
    language: str
    text: str
    location: str
    is_run: bool


def get_page_name(page):
    return page.relative_to(ROOT).as_posix()


def read_blocks(page):
    return [
        Block(
            token.info.strip(),
            token.content,
            f"{page.name}:{token.map[0] + 1}",
            is_run=not (previous and _NOT_RUN.fullmatch(previous.content)),
        )
        for previous, token in itertools.pairwise([None, *_parse_page(page)])
        if token.type in ("fence", "code_block")
    ]


def read_links(page):
    spans = [span for token in _parse_page(page) for span in token.children or ()]
    return [target for span in spans if (target := span.attrGet("href") or span.attrGet("src"))]


def read_code_spans(page):
    spans = [span for token in _parse_page(page) for span in token.children or ()]
    return [span.content for span in spans if span.type == "code_inline"]


def read_sections(page):
    """Return the text under each heading, including subsections, keyed by its GitHub anchor."""
    lines = page.read_text(encoding="utf-8").splitlines()
    headings = [
        (token.tag, token.map[0], title.content)
        for token, title in itertools.pairwise(_parse_page(page))
        if token.type == "heading_open"
    ]
    texts_by_anchor = {}
    for level, start, title in headings:
        end = next((line for tag, line, _ in headings if line > start and tag <= level), None)
        anchor = re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")
        texts_by_anchor[anchor] = "\n".join(lines[start:end])
    return texts_by_anchor


def read_linked_text(page, link):
    """Return the text of the page or section that the relative `link` refers to."""
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return read_sections(target)[anchor] if anchor else target.read_text(encoding="utf-8")


def _parse_page(page):
    return _MARKDOWN.parse(page.read_text(encoding="utf-8"))
