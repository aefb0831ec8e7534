"""Compiling a grammar's files into its image."""

import hashlib
import marshal
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ebl_nlg.errors import GrammarError
from ebl_nlg.files.image import Image, Sections, pack_sections
from ebl_nlg.grammar import core
from ebl_nlg.grammar.builder import StructureBuilder
from ebl_nlg.grammar.context import GrammarContext
from ebl_nlg.grammar.diagnostics import ErrorCollector, prepend_omissions
from ebl_nlg.grammar.expansion import expand_types
from ebl_nlg.grammar.instances import UNCHECKED_STATUSES, is_quick_check_instance, repair_instance
from ebl_nlg.grammar.irregular_forms import index_by_stem
from ebl_nlg.grammar.lexicon import compile_lexicon
from ebl_nlg.grammar.roots import build_root_variants, drop_undefined_roots
from ebl_nlg.grammar.rules import add_rule_filter, compile_rules, drop_invalid_subrules
from ebl_nlg.grammar.settings import define_missing_features, validate_settings
from ebl_nlg.grammar.sources import ENTRY, GENERIC, Sources, read_sources
from ebl_nlg.grammar.transfer import TransferRuleCompiler
from ebl_nlg.tdl.definitions import Definition
from ebl_nlg.tdl.reader import ESSENTIAL_STATUSES

_MAX_SAMPLE_ENTRIES = 200
_NON_INSTANCE_STATUSES = (*ESSENTIAL_STATUSES, core.TRANSFER, *core.TRANSFER_KEYS)


def compile_grammar(config_path: Path, code_digest: str, previous_image: Image | None) -> bytes:
    """Return the image of the grammar at `config_path`, for the code with `code_digest`.

    Reuse the core sections of `previous_image` if only the lexicon has changed.
    """
    return compile_sources(read_sources(config_path), code_digest, previous_image)


def compile_sources(sources: Sources, code_digest: str, previous_image: Image | None) -> bytes:
    with prepend_omissions(sources.omissions):
        return _compile_image(sources, code_digest, previous_image)


def _compile_image(sources: Sources, code_digest: str, previous_image: Image | None) -> bytes:
    diagnostics = ErrorCollector()
    fingerprint = _compute_core_fingerprint(sources, code_digest)
    if previous_image and previous_image.load_value("manifest")["core"] == fingerprint:
        sections: Sections = {name: previous_image.get_section(name) for name in core.SECTIONS}
    else:
        sections = _CoreCompiler(sources).compile_sections()
    image = Image(pack_sections(sections))
    contents = image.load_value("core")
    context = core.restore_context(image, contents)
    types = ErrorCollector().group_by_name(sources.definitions.get("type", ()))
    entries, generics = (
        diagnostics.group_by_name(sources.definitions.get(status, ()))
        for status in (ENTRY, GENERIC)
    )
    builder = StructureBuilder(
        context.unifier, sources.config, types, diagnostics, is_validating=True
    )
    first_string = context.signature.first_string_id + len(contents["strings"])
    sections |= compile_lexicon(entries, generics, context, builder, diagnostics, first_string)
    diagnostics.raise_errors()
    manifest = {
        "core": fingerprint,
        "sources": sources.checksums,
        "absent": sources.absent_files,
        "warnings": [
            *dict.fromkeys(sources.warnings + contents["warnings"] + diagnostics.warnings)
        ],
    }
    sections["manifest"] = marshal.dumps(manifest)
    sections["spelling"] = marshal.dumps(
        (sources.letter_sets, index_by_stem(sources.irregular_forms))
    )
    sections["irregular forms"] = marshal.dumps([tuple(row) for row in sources.irregular_forms])
    sections["preprocessor"] = marshal.dumps(tuple(sources.preprocessor))
    sections["lists"] = marshal.dumps(
        {"blocked": sources.blocked_names, "version": sources.version}
    )
    sections["texts"] = marshal.dumps(sources.texts)
    return pack_sections(sections)


def _compute_core_fingerprint(sources: Sources, code_digest: str) -> str:
    """Return a digest of everything that the core sections depend on."""
    origins = [
        (status, definition.name, definition.file, sources.checksums[definition.file])
        for status, definitions in sources.definitions.items()
        if status not in (ENTRY, GENERIC)
        for definition in definitions
    ]
    dependencies = (
        code_digest,
        sources.config,
        sources.vpm,
        sources.interface,
        sources.letter_sets,
        origins,
    )
    return hashlib.sha256(repr(dependencies).encode(errors="replace")).hexdigest()


class _CoreCompiler:
    """Compiles the sections in `core.SECTIONS`: everything but the lexicon."""

    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._diagnostics = ErrorCollector()
        self._root_definitions: dict[str, list[Definition]] = {}
        types = self._group_definitions("type")
        types |= define_missing_features(types, sources.config, self._diagnostics)
        signature, self._hierarchy = expand_types(types, sources.config, self._diagnostics)
        self._context = GrammarContext(sources.config, signature, sources.vpm, sources.interface)
        self._builder = StructureBuilder(
            self._context.unifier, sources.config, types, self._diagnostics
        )
        self._transfer_compiler = TransferRuleCompiler(
            self._context, self._builder, types, self._diagnostics
        )
        validate_settings(sources.config, signature, self._diagnostics)

    def compile_sections(self) -> Sections:
        signature = self._context.signature
        rules = [
            record
            for status in ("rule", "lex-rule")
            for record in compile_rules(
                self._group_definitions(status),
                status != "rule",
                self._context,
                self._builder,
                self._diagnostics,
            )
        ]
        sections: Sections = {
            key: self._compile_transfer_rules(key) for key in (core.TRANSFER, *core.TRANSFER_KEYS)
        }
        instances = {
            status: self._compile_instances(status)
            for status in self._sources.definitions
            if status not in _NON_INSTANCE_STATUSES
        }
        self._diagnostics.raise_errors()
        instance_names = {name for group in instances.values() for name in group}
        config = drop_undefined_roots(self._sources.config, instance_names, self._diagnostics)
        instances[core.ROOT_VARIANTS] = {
            f"{name} {index}": (variant, tuple(definitions[0].location))
            for name, definitions in self._root_definitions.items()
            for index, variant in enumerate(
                build_root_variants(definitions, self._context.unifier, self._builder)
            )
        }
        strings = list(signature.strings)  # Before the sample of the lexicon adds its own.
        paths = add_rule_filter(rules, list(self._build_sample_entries()), self._context)
        sections["constraints"], constraint_index = signature.export_constraints()
        sections["descendants"] = self._hierarchy.descendants
        sections["instances"] = marshal.dumps(instances)
        sections["core"] = marshal.dumps(
            {
                "config": (config.path, config.entries, config.lines),
                "types": signature.type_names,
                "features": signature.feature_names,
                "introductions": [
                    signature.get_introduction(feature)
                    for feature in range(len(signature.feature_names))
                ],
                "string type": signature.string_type,
                "strings": strings,
                "constraint index": constraint_index,
                "vpm": [(names, [*map(tuple, lines)]) for names, lines in self._sources.vpm],
                "interface": self._sources.interface,
                "rules": rules,
                "quick check": paths,
                "warnings": self._diagnostics.warnings,
            }
        )
        return sections

    def _group_definitions(self, status: str) -> dict[str, list[Definition]]:
        definitions = self._sources.definitions.get(status, [])
        if status == "lex-rule":
            letter_sets = self._sources.letter_sets
            definitions = [
                drop_invalid_subrules(definition, letter_sets, self._diagnostics)
                for definition in definitions
            ]
        return self._diagnostics.group_by_name(definitions, status in ESSENTIAL_STATUSES)

    def _compile_instances(self, status: str) -> dict[str, tuple[bytes, Any]]:
        """Return the structure and location of each instance with `status`, by name."""
        instances = {}
        for name, definitions in self._group_definitions(status).items():
            if not status and is_quick_check_instance(definitions[0], self._sources.config):
                continue
            with self._diagnostics.ignore_definition():
                if status in UNCHECKED_STATUSES:
                    definitions = repair_instance(definitions, self._builder, self._diagnostics)
                structure = self._builder.build_instance(
                    definitions, status.replace("-", " ") or "instance"
                )
                instances[name] = structure, tuple(definitions[0].location)
                if status in ("", "root"):
                    self._root_definitions[name] = definitions
        return instances

    def _compile_transfer_rules(self, key: str) -> bytes:
        records = []
        for definitions in self._group_definitions(key).values():
            try:
                records.append(self._transfer_compiler.compile_rule(definitions))
            except GrammarError as error:
                if key == core.TRANSFER:
                    self._diagnostics.errors.append(error)
                else:
                    self._diagnostics.report_as_warning(error, "the definition is ignored")
        return marshal.dumps(records)

    def _build_sample_entries(self) -> Iterator[bytes]:
        """Yield the structures of up to `_MAX_SAMPLE_ENTRIES` entries with distinct parents."""
        entries_by_parents = {
            entry.parents: entry for entry in self._sources.definitions.get(ENTRY, ())
        }
        for entry in list(entries_by_parents.values())[
            :: 1 + len(entries_by_parents) // _MAX_SAMPLE_ENTRIES
        ]:
            try:
                yield self._builder.build_instance([entry], "entry")
            except GrammarError:
                continue  # It is reported with the rest of the lexicon.
