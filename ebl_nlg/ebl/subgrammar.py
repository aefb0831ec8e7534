"""A subgrammar and its file, which refers to the grammar by names and so survives its edits."""

import hashlib
import json
import os
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any, get_args

from ebl_nlg import files
from ebl_nlg.ebl.templates import Kind, Template, Tree, Use, iterate_subtrees
from ebl_nlg.errors import EblError, Location, StoredFileError
from ebl_nlg.files.json_text import decode_json
from ebl_nlg.grammar.grammar import get_bundled_config

FORMAT_VERSION = 2  # It adds the kind `treebank`, and the fields `source` and `root` of a use.
_KIND = "subgrammar"
_MAX_TREE_DEPTH = 200


class Subgrammar:
    """Templates, the upper bounds to abstract their terminals to, and the grammar they came from.

    `grammar_path` is None for the bundled grammar. `statistics.parsing_model` defines the keys of
    `parse_counts`. A subgrammar is immutable.
    """

    def __init__(
        self,
        templates: Iterable[Template] = (),
        grammar_path: Path | None = None,
        upper_bounds: Sequence[str] = (),
        parse_counts: Mapping[str, int] | None = None,
    ) -> None:
        self.parse_counts = dict(sorted((parse_counts or {}).items()))
        self.grammar_path = grammar_path
        self.upper_bounds = tuple(upper_bounds)
        self._load_templates: Callable[[], Iterable[Template]] = list(templates).copy

    def __repr__(self) -> str:
        return f"<Subgrammar of {len(self.templates)} templates>"

    @cached_property
    def templates(self) -> tuple[Template, ...]:
        """The templates, one for each distinct tree: whole ones first, then by descending count."""
        uses: dict[tuple[Kind, Tree], list[Use]] = {}
        for template in self._load_templates():
            uses.setdefault((template.kind, template.tree), []).extend(template.uses)
        merged = [
            Template(kind, tree, tuple(tree_uses)) for (kind, tree), tree_uses in uses.items()
        ]
        return tuple(sorted(merged, key=lambda t: (t.kind != "whole", -t.count, t.name)))

    @cached_property
    def digest(self) -> str:
        """A hash of the upper bounds and templates, which determine the generated strings."""
        return _compute_digest(self.upper_bounds, self._encode_templates())

    @classmethod
    def merged(cls, subgrammars: Sequence[Subgrammar]) -> Subgrammar:
        """Return the union of `subgrammars`, with summed counts, bound to the first's grammar."""
        return cls(
            [template for subgrammar in subgrammars for template in subgrammar.templates],
            subgrammars[0].grammar_path if subgrammars else None,
            list(
                dict.fromkeys(
                    bound for subgrammar in subgrammars for bound in subgrammar.upper_bounds
                )
            ),
            sum((Counter(subgrammar.parse_counts) for subgrammar in subgrammars), Counter()),
        )

    def pruned(self, min_count: int = 1, names: Iterable[str] = ()) -> Subgrammar:
        """Return a copy without the templates in `names` or with a count below `min_count`."""
        excluded_names = set(names)
        if unknown := excluded_names - {template.name for template in self.templates}:
            raise EblError(f"the subgrammar has no template named {', '.join(sorted(unknown))}")
        retained = [
            t for t in self.templates if t.count >= min_count and t.name not in excluded_names
        ]
        return Subgrammar(retained, self.grammar_path, self.upper_bounds, self.parse_counts)

    def is_bound_to(self, config: Path | None) -> bool:
        """Return True if `config` is this subgrammar's grammar. None is the bundled grammar."""
        return files.is_same_file(
            self.grammar_path or get_bundled_config(), config or get_bundled_config()
        )

    def save(self, path: files.PathLike) -> None:
        """Write to `path`, in the oldest format that can hold the templates.

        Raise `EblError` if `path` is a file of another kind.
        """
        grammar_paths = None
        if self.grammar_path is not None:
            grammar_paths = [
                self.grammar_path.as_posix(),
                files.make_relative(self.grammar_path, Path(path).resolve().parent),
            ]
        optional_fields = {"parse_counts": self.parse_counts} if self.parse_counts else {}
        header = _encode_line(
            {"grammar": grammar_paths, "upper_bounds": self.upper_bounds, **optional_fields}
        )
        version = max(map(_get_min_format_version, self.templates), default=1)
        files.write_versioned(path, _KIND, version, header + self._encode_templates())

    def _encode_templates(self) -> bytes:
        return b"".join(
            _encode_line({"kind": t.kind, "tree": t.tree, "uses": [*map(_encode_use, t.uses)]})
            for t in self.templates
        )


def load_subgrammar(path: files.PathLike) -> Subgrammar:
    """Open a subgrammar file. Its templates are decoded only if their expansion is not cached."""
    _, payload = files.read_versioned(path, _KIND, FORMAT_VERSION)
    header_line, _, lines = payload.partition(b"\n")
    try:
        header = decode_json(header_line)
        bounds = [_require_string(bound) for bound in header["upper_bounds"]]
        counts = dict(header.get("parse_counts", {}))
        if not all(type(count) is int and 0 < count < 2**53 for count in counts.values()):
            raise ValueError
        subgrammar = Subgrammar((), _find_grammar(header["grammar"], Path(path)), bounds, counts)
    except ValueError, KeyError, TypeError:
        raise StoredFileError("invalid subgrammar header", Location(str(path), 2)) from None
    subgrammar._load_templates = partial(_decode_templates, lines, str(path))
    subgrammar.digest = _compute_digest(subgrammar.upper_bounds, lines)
    return subgrammar


def _compute_digest(upper_bounds: Sequence[str], lines: bytes) -> str:
    return hashlib.sha256(_encode_line(upper_bounds) + lines).hexdigest()


def _encode_line(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode() + b"\n"


def _get_min_format_version(template: Template) -> int:
    has_optional_fields = any(use.source or use.root for use in template.uses)
    return 2 if template.kind == "treebank" or has_optional_fields else 1


def _encode_use(use: Use) -> tuple[object, ...]:
    return use if use.source or use.root else use[:3]


def _find_grammar(stored_paths: list[str] | None, subgrammar_path: Path) -> Path | None:
    """Return the grammar's path: the relative one of `stored_paths` if it exists.

    Otherwise return the absolute one. A grammar and a subgrammar can thus be moved together.
    """
    if stored_paths is None:
        return None
    absolute, relative = stored_paths
    resolved = Path(os.path.normpath(subgrammar_path.resolve().parent / relative))
    return resolved if os.path.isfile(resolved) else Path(absolute)


def _decode_templates(lines: bytes, file: str) -> list[Template]:
    templates = []
    for line_number, line in enumerate(lines.splitlines(), 3):
        try:
            templates.append(_decode_template(decode_json(line)))
        except ValueError, KeyError, TypeError:
            raise StoredFileError("invalid template record", Location(file, line_number)) from None
    return templates


def _decode_template(record: dict[str, Any]) -> Template:
    tree = _decode_tree(record["tree"], 0)
    uses = [
        Use(
            _require_string(item),
            _require_string(text),
            tuple(map(_require_string, entries)),
            *map(_require_string, optional_fields),
        )
        for item, text, entries, *optional_fields in record["uses"]
    ]
    terminal_count = sum(isinstance(node, str) for node in iterate_subtrees(tree))
    if record["kind"] not in get_args(Kind.__value__) or {len(u.entries) for u in uses} != {
        terminal_count
    }:
        raise ValueError
    return Template(record["kind"], tree, tuple(uses))


def _decode_tree(value: object, depth: int) -> Tree:
    if isinstance(value, list) and len(value) > 1 and depth < _MAX_TREE_DEPTH:
        return (
            _require_string(value[0]),
            *(_decode_tree(daughter, depth + 1) for daughter in value[1:]),
        )
    return _require_string(value)


def _require_string(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError
    return value
