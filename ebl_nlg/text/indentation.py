"""Multi-line layouts of the one-line notations that ebl-nlg writes. Only whitespace changes."""

from ebl_nlg.lazy_patterns import compile_lazily

_STRING = r'"(?:[^"\\]|\\.)*+"'
_TREE_TOKEN = compile_lazily(rf"\({_STRING}(?:{_STRING}|[^()\"])*+\)|[()]|(?:{_STRING}|[^()\"])++")
_WORD = compile_lazily(rf'(?:{_STRING}|[^\s"])++')
_MRS_SECTIONS = ("INDEX:", "RELS:", "HCONS:", "ICONS:")


def indent_tree(tree: str) -> str:
    """Return a labelled tree or a UDF derivation with one node on each line.

    A leaf stays on the line of its mother.
    """
    text, depth = "", 0
    for token in _TREE_TOKEN.findall(tree):
        if token == "(" and depth:
            text = f"{text.rstrip()}\n{'  ' * depth}"
        depth += (token == "(") - (token == ")")
        text += token
    return text


def indent_mrs(mrs: str) -> str:
    """Return SimpleMRS, as `simplemrs.encode` writes it, with each section and EP on one line."""
    parts: list[str] = []
    depth = 0
    for word in _WORD.findall(mrs):
        separator = " " if parts else ""
        if depth == 1 and word in _MRS_SECTIONS and len(parts) > 1:
            separator = "\n  "
        elif depth == 1 and word == "[" and parts[-1] == " ]":
            separator = "\n" + " " * len("  RELS: < ")
        depth += (word == "[") - (word == "]")
        parts.append(separator + word)
    return "".join(parts)


def indent_dmrs(dmrs: str) -> str:
    """Return SimpleDMRS with each node and link on one line."""
    text = ""
    for word in _WORD.findall(dmrs):
        starts_line = text.endswith(("{", "]", ";"))
        text += ("\n" if word == "}" else "\n  " if starts_line else " ") + word
    return text.lstrip()
