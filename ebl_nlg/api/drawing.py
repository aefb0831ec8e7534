"""Trees as HTML nested lists, which remain readable without the style sheet."""

from collections.abc import Iterable, Iterator
from html import escape

from ebl_nlg.chart.derivation import Derivation
from ebl_nlg.ebl.templates import Tree

MAX_TREES = 10  # The number of derivations that `render_result` draws.

# Each daughter draws its half of the horizontal line, and each mother the vertical line below it.
TREE_STYLE = """
.ebl-tree { overflow-x: auto; padding: 4px 0; font: 12px/1.3 system-ui, sans-serif; }
.ebl-tree.ebl-tree ul { display: flex; margin: 0; padding: 0; list-style: none; }
.ebl-tree.ebl-tree li { position: relative; flex: 1 0 auto; display: flex; flex-direction: column;
  align-items: center; margin: 0; padding: 0 5px; white-space: pre; }
.ebl-tree > ul { width: max-content; }
.ebl-tree.ebl-tree li > ul { position: relative; padding-top: 7px; }
.ebl-tree.ebl-tree li li { padding-top: 8px; }
.ebl-tree li > ul::before, .ebl-tree li li::before, .ebl-tree li li::after {
  content: ""; position: absolute; top: 0; height: 7px; border: 0 solid #8b95a1; }
.ebl-tree li > ul::before { left: 50%; border-left-width: 1px; }
.ebl-tree li li::after { left: 50%; right: 0; border-left-width: 1px; }
.ebl-tree li li::before { left: 0; right: 50%; }
.ebl-tree li li:not(:first-child)::before, .ebl-tree li li:not(:last-child)::after {
  border-top-width: 1px; }
.ebl-tree mark { padding: 0 4px; border-radius: 3px; background: #2a78d630; color: inherit; }
.ebl-tree i { font-size: 14px; font-weight: 600; }
"""


def render_derivation(derivation: Derivation) -> str:
    """Return `derivation` above its inflected words, with each template's top node marked."""
    return _wrap_tree(_render_derivation_node(derivation, map(" ".join, derivation.words)))


def render_template(tree: Tree, entries: Iterable[str]) -> str:
    """Return `tree`, with one of `entries` below each lexical type."""
    return _wrap_tree(_render_template_node(tree, iter(entries)))


def render_result(heading: str, strings: list[str], derivations: list[Derivation]) -> str:
    parts = [f"<style>{TREE_STYLE}</style><p>{escape(heading)}</p>"]
    for rank, text in enumerate(strings):
        title = f"<b>{escape(text)}</b>"
        if rank < min(len(derivations), MAX_TREES):
            tree, open_attribute = render_derivation(derivations[rank]), "" if rank else " open"
            parts.append(f"<details{open_attribute}><summary>{title}</summary>{tree}</details>")
        else:
            parts.append(f"<div>{title}</div>")
    return "".join(parts)


def _render_derivation_node(node: Derivation, forms: Iterator[str]) -> str:
    label = escape(node.sign.name)
    if node.template_name:
        label = f'<mark title="template {escape(node.template_name)}">{label}</mark>'
    daughters = [_render_derivation_node(daughter, forms) for daughter in node.daughters]
    return _render_branch(label, daughters or [_render_leaf(next(forms))])


def _render_template_node(tree: Tree, entries: Iterator[str]) -> str:
    if isinstance(tree, str):
        return _render_branch(escape(tree), [_render_leaf(next(entries))])
    return _render_branch(
        escape(str(tree[0])), [_render_template_node(daughter, entries) for daughter in tree[1:]]
    )


def _render_branch(label: str, daughters: list[str]) -> str:
    return f"<li>{label}<ul>{''.join(daughters)}</ul></li>"


def _render_leaf(text: str) -> str:
    return f"<li><i>{escape(text)}</i></li>"


def _wrap_tree(node: str) -> str:
    return f'<div class="ebl-tree"><ul>{node}</ul></div>'
