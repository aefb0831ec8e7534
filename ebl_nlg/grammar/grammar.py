"""A loaded grammar."""

import hashlib
import os
import threading
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ebl_nlg import files
from ebl_nlg.errors import GrammarError, Location
from ebl_nlg.files.image import Image
from ebl_nlg.grammar import core
from ebl_nlg.grammar.builder import StructureBuilder
from ebl_nlg.grammar.cache import load_image
from ebl_nlg.grammar.lexicon import Lexicon
from ebl_nlg.grammar.maxent_features import FEATURE_PATTERN, NO_FEATURE_MESSAGE
from ebl_nlg.grammar.morphology import Morphology
from ebl_nlg.grammar.signs import Rule, SignReader
from ebl_nlg.semantics.patterns import TransferRule
from ebl_nlg.semantics.rewriting import MrsRewriter
from ebl_nlg.semantics.rule_application import RuleApplier
from ebl_nlg.structures.unifier import FeaturePath
from ebl_nlg.text.suggestions import format_suggestions
lazy from ebl_nlg.grammar.irregular_forms import IrregularForm
lazy from ebl_nlg.grammar.repp import Preprocessor


class Instance(NamedTuple):
    name: str
    structure: bytes
    location: Location


def get_bundled_config() -> Path:
    return files.get_bundled_directory("grammars") / "english" / "config.tdl"


def resolve_config_path(config: files.PathLike | None) -> Path:
    """Return the config file that `config` denotes, with the links to its directory resolved."""
    path = get_bundled_config() if config is None else Path(config)
    if path.is_dir():
        candidates = (path / "config.tdl", path / "ace" / "config.tdl")
        path = next((candidate for candidate in candidates if candidate.is_file()), candidates[0])
    return path.parent.resolve() / path.name if os.path.isdir(path.parent) else path


def load_grammar(config: files.PathLike | None = None) -> Grammar:
    """Load the grammar of `config`: a `config.tdl`, or a directory that has one.

    The default is the bundled English grammar.
    """
    return Grammar(load_image(resolve_config_path(config)))


class Grammar:
    """Types, rules and a lexicon, with the components that operate on them.

    The components share one arena, so a caller must hold `lock` while it uses them.
    """

    def __init__(self, image: Image) -> None:
        self.image = image
        contents, manifest = image.load_value("core"), image.load_value("manifest")
        self.context = core.restore_context(image, contents)
        self.config = self.context.config
        self.is_transfer = self.config.get_flag(core.TRANSFER)
        self.lock = threading.RLock()
        self.builder = StructureBuilder(self.context.unifier, self.config)
        self.reader = SignReader(self.context)
        self.rules = [Rule(rule_id, record) for rule_id, record in enumerate(contents["rules"])]
        self.rules_by_name = {rule.name: rule for rule in self.rules}
        affixes = {rule["name"]: rule["affix"] for rule in contents["rules"] if rule["affix"]}
        self.morphology = Morphology(affixes, *image.load_value("spelling"))
        self.quick_check_paths: tuple[FeaturePath, ...] = contents["quick check"]
        # No type or rule mentions a string with this ID or a greater one.
        self.first_lexical_string: int = self.context.signature.first_string_id + len(
            contents["strings"]
        )
        self.lexicon = Lexicon(image, self.context, self.first_lexical_string, len(self.rules))
        self.warnings: list[str] = manifest["warnings"]
        self.sources: dict[str, str] = manifest["sources"]  # The SHA-256 of each file, by path.
        self.absent_files: list[str] = manifest["absent"]  # Each would be read if it existed.
        lists = image.load_value("lists")
        self.version: str = lists["version"]
        entries, rules, signs = map(frozenset, lists["blocked"].values())
        self.blocked_entries, self.blocked_rules = entries | signs, rules | signs

    def __repr__(self) -> str:
        return f"<Grammar {self.config.path}>"

    def get_operation_counts(self) -> tuple[int, int]:
        """Return the numbers of unifications and of structure copies since loading."""
        unifier = self.context.unifier
        return unifier.unification_count, unifier.copy_count

    @cached_property
    def fingerprint(self) -> str:
        """A digest of the contents and relative paths of the grammar's source files."""
        directory = os.path.dirname(self.config.path)
        sources = [
            (files.make_relative(path, directory), checksum)
            for path, checksum in self.sources.items()
        ]
        return hashlib.sha256(ascii(sources).encode()).hexdigest()

    @cached_property
    def instances(self) -> dict[str, dict[str, Instance]]:
        """Roots, labels and chart-mapping rules: by status ("" for none), then by name."""
        return {
            status: {
                name: Instance(name, structure, Location(*location))
                for name, (structure, location) in records.items()
            }
            for status, records in self.image.load_value("instances").items()
        }

    @cached_property
    def irregular_forms(self) -> list[IrregularForm]:
        """The rows of the tables of irregular forms, with their locations, for diagnostics."""
        return [IrregularForm(*row) for row in self.image.load_value("irregular forms")]

    @cached_property
    def preprocessor(self) -> Preprocessor:
        return Preprocessor(*self.image.load_value("preprocessor"))

    @cached_property
    def maxent_text(self) -> str | None:
        """The content of the file in the setting `maxent-model`, or None."""
        return next(iter(self.get_file_texts("maxent-model").values()), None)

    def replace_maxent_model(self, path: files.PathLike) -> None:
        """Make parsers and generators that are created later use the model at `path`."""
        text = files.read_bytes(path).decode(errors="replace")
        if not FEATURE_PATTERN.search(text):
            raise GrammarError(NO_FEATURE_MESSAGE, Location(str(path), 1))
        self.maxent_text = text

    def get_roots(self, names: Iterable[str]) -> list[Instance]:
        """Return the instances called `names`, each followed by its variants (see `roots`).

        Raise `GrammarError` if a name is undefined.
        """
        if self.is_transfer:
            message = "this is a transfer grammar, which can neither parse nor generate"
            raise GrammarError(message, self.config.get_location(core.TRANSFER))
        instances = {
            name: instance for group in self.instances.values() for name, instance in group.items()
        }
        instances |= self.instances.get("", {}) | self.instances.get("root", {})
        for name in names:
            if name.lower() not in instances:
                message = f"the grammar has no root '{name}'{format_suggestions(name, instances)}"
                raise GrammarError(message, Location(self.config.path))
        return [
            instance._replace(name=name)
            for name in map(str.lower, names)
            for instance in (instances[name], *self.instances[core.ROOT_VARIANTS].values())
            if instance.name.split()[0] == name
        ]

    def get_label_name(self, label: int) -> str:
        """Return the name of the rule or lexical type that a sign's `label` denotes."""
        rule_count = len(self.rules)
        name: str = (
            self.rules[label].name
            if label < rule_count
            else self.context.signature.type_names[label - rule_count]
        )
        return name

    def load_transfer_rules(self, key: str) -> list[TransferRule]:
        """Return the rules of `key`, which is `core.TRANSFER` or one of `core.TRANSFER_KEYS`."""
        return [TransferRule(record) for record in self.image.load_value(key)]

    def build_rewriter(self, key: str, rule_names: Iterable[str] | None = None) -> MrsRewriter:
        """Return a rewriter with the rules of `key`, or only with those in `rule_names`.

        Raise `GrammarError` if one of `rule_names` is undefined.
        """
        context, rules = self.context, self.load_transfer_rules(key)
        if rule_names is not None:
            selected, defined = {*map(str.lower, rule_names)}, {rule.name for rule in rules}
            for name in sorted(selected - defined):
                message = f"the grammar has no rule '{name}'{format_suggestions(name, defined)}"
                raise GrammarError(message, Location(self.config.path))
            rules = [rule for rule in rules if rule.name in selected]
        return MrsRewriter(
            rules,
            context.pattern_matcher,
            RuleApplier(context.unifier, context.variables, adds_defaults=self.is_transfer),
            bridges_qeqs=self.config.get_flag("transfer-qeq-bridge", True),
            is_exhaustive=key == core.TRANSFER,
        )

    def get_file_texts(self, key: str) -> dict[str, str]:
        """Return the content, by path, of the model or VPM files that the setting `key` names."""
        texts = self.image.load_value("texts")
        return {
            str(path): texts[str(path)] for path in self.config.get_files(key) if str(path) in texts
        }
