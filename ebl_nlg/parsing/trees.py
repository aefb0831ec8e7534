"""Format a derivation as a tree with the grammar's node labels."""

from collections.abc import Iterable, Iterator

from ebl_nlg.chart.derivation import Derivation
from ebl_nlg.chart.udf import join_token_forms
from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.parsing.label_filter import LabelFilter
from ebl_nlg.parsing.tokens import PositionedToken
from ebl_nlg.semantics.mrs import quote_string
from ebl_nlg.structures.unifier import FeaturePath

_STATUSES = ("parse-node-labels", "label")
UNLABELLED = "?"


def get_tokens(node: Derivation) -> list[PositionedToken]:
    """Return the tokens under `node`, from left to right."""
    return [token for leaf in node.nodes() if not leaf.daughters for token in leaf.tokens]


class Labeller:
    """Gives a node the first label that unifies with it, without its context, as ACE does."""

    def __init__(self, grammar: Grammar) -> None:
        self._unifier, self._signature = grammar.context.unifier, grammar.context.signature
        config = grammar.config
        self._name_path = self._signature.resolve_path(
            config.get_feature_path("label-path", "LNAME")
        )
        self._prefix_path = self._signature.resolve_path(["META-PREFIX"])
        self._suffix_path = self._signature.resolve_path(["META-SUFFIX"])
        self._sign_path, self._label_path = (
            self._signature.resolve_path(
                config.get_feature_path(f"recursive-label-path-in-{side}", default)
            )
            for side, default in (
                ("sign", "SYNSEM NONLOC SLASH LIST FIRST"),
                ("label", "SYNSEM LOCAL"),
            )
        )
        self._labels: list[tuple[str, bytes]] = []
        self._metas: list[tuple[str, str, bytes]] = []
        for status in _STATUSES:
            for instance in grammar.instances.get(status, {}).values():
                self._add_label(instance.structure)
        labels = [label for _, label in self._labels]
        self._outer_filter, self._inner_filter = (
            LabelFilter(self._unifier, labels, path) for path in ((), self._label_path)
        )
        self._meta_filter = LabelFilter(self._unifier, [meta for _, _, meta in self._metas], ())

    def format_tree(self, derivation: Derivation, forms: Iterable[str] = ()) -> str:
        """Return a tree such as `("S" ("NP" ("it")) ("V" ("rains")))`.

        `derivation` must be of the latest input, and each node must have a structure. A generated
        derivation has no tokens, so `forms` supplies the text of its leaves.
        """
        return self._format_node(derivation, iter(forms))

    def _add_label(self, structure: bytes) -> None:
        name, prefix, suffix = (
            self._read_string(structure, path)
            for path in (self._name_path, self._prefix_path, self._suffix_path)
        )
        if name is not None:
            self._labels.append((name, structure))
        elif prefix is not None:
            self._metas.append((prefix, suffix or "", structure))

    def _read_string(self, structure: bytes, path: FeaturePath | None) -> str | None:
        self._unifier.clear()
        position = self._unifier.find_path(self._unifier.load(structure), path)
        return self._signature.get_string(self._unifier.get_type(position))

    def _format_node(self, node: Derivation, forms: Iterator[str]) -> str:
        content = " ".join([self._format_node(daughter, forms) for daughter in node.daughters])
        if not node.daughters:
            form = next(forms, None)
            content = f"({quote_string(join_token_forms(node) if form is None else form)})"
        label = UNLABELLED if node.structure is None else self.find_label(node.structure)
        return f"({quote_string(label)} {content})"

    def find_label(self, sign: bytes) -> str:
        """Return the label of the structure `sign`, or `UNLABELLED`."""
        labels = [self._labels[index] for index in self._outer_filter.filter_candidates(sign, ())]
        name = next(
            (name for name, label in labels if self._unifies_with_label(label, (), sign, ())),
            UNLABELLED,
        )
        for prefix, suffix, meta in [
            self._metas[index] for index in self._meta_filter.filter_candidates(sign, ())
        ]:
            if self._unifies_with_label(meta, (), sign, ()):
                for index in self._inner_filter.filter_candidates(sign, self._sign_path):
                    inner, label = self._labels[index]
                    if self._unifies_with_label(label, self._label_path, sign, self._sign_path):
                        return f"{name}{prefix}{inner}{suffix}"
        return name

    def _unifies_with_label(
        self,
        label: bytes,
        label_path: FeaturePath | None,
        sign: bytes,
        sign_path: FeaturePath | None,
    ) -> bool:
        """Unify the common features of `label` and `sign`, whose own types are incompatible."""
        unifier = self._unifier
        unifier.clear()
        label_position = unifier.find_path(unifier.load(label), label_path)
        sign_position = unifier.find_path(unifier.load(sign), sign_path)
        shared = [
            (value, unifier.find_path(sign_position, (feature,)))
            for feature, value in unifier.list_arcs(label_position)
        ]
        return min(label_position, sign_position) >= 0 and all(
            unifier.unify(left, right) for left, right in shared if right >= 0
        )
