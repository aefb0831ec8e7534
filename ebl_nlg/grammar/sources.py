"""Reading every file that a grammar's config names."""

import os
import re
from pathlib import Path

import attrs

from ebl_nlg import files
from ebl_nlg.errors import GrammarError, Location
from ebl_nlg.grammar.core import BIDIRECTIONAL_VPM, INPUT_VPM, OUTPUT_VPM, TRANSFER, TRANSFER_KEYS
from ebl_nlg.grammar.diagnostics import prepend_omissions
from ebl_nlg.grammar.irregular_forms import IrregularForm, read_irregular_forms
from ebl_nlg.grammar.maxent_features import FEATURE_PATTERN, NO_FEATURE_MESSAGE
from ebl_nlg.grammar.repp import Preprocessor, read_preprocessor
from ebl_nlg.grammar.transfer import mark_copies
from ebl_nlg.semantics.interface import Parents, read_semantic_interface
from ebl_nlg.semantics.vpm import VpmSection, read_vpm
from ebl_nlg.tdl.config import Config, read_config
from ebl_nlg.tdl.definitions import Definition
from ebl_nlg.tdl.reader import ESSENTIAL_STATUSES, TdlReader
from ebl_nlg.text.suggestions import format_suggestions

ENTRY, GENERIC = "lex-entry", "generic-lex-entry"

_BLOCK_LISTS = ("generation-ignore-lexemes", "generation-ignore-rules", "generation-ignore-signs")
MAPPING_STATUSES = ("token-mapping-rule", "lexical-filtering-rule", "post-generation-mapping-rule")
_NO_STATUS = "outside any block"


@attrs.frozen
class Sources:
    config: Config
    definitions: dict[str, list[Definition]]  # By status, or by the setting that names their file.
    letter_sets: dict[str, str]
    irregular_forms: list[IrregularForm]
    preprocessor: Preprocessor
    vpm: list[VpmSection]
    interface: dict[str, Parents] | None
    blocked_names: dict[str, list[str]]
    version: str
    texts: dict[str, str]  # Files that are interpreted only when they are used, by path.
    checksums: dict[str, str]
    absent_files: list[str]  # Files that would change the grammar if they existed.
    warnings: list[str]
    omissions: list[GrammarError]  # Those of the warnings that may explain an error.


def read_sources(config_path: Path) -> Sources:
    reader = TdlReader()
    with prepend_omissions(reader.omissions):
        return _read_files(read_config(config_path, reader), reader)


def _read_files(config: Config, reader: TdlReader) -> Sources:
    finder = _FileFinder(config, reader)
    if not config.get_words("grammar-top"):
        message = "this is not a grammar's config.tdl: it does not set 'grammar-top'"
        raise GrammarError(message, Location(config.path))
    for path in finder.find_required("grammar-top"):
        _read_grammar_top(path, reader)
    _validate_statuses(reader)
    _reject_undecoded_orthography(config, reader)
    if config.get_flag(TRANSFER):
        reader.definitions[TRANSFER] = reader.definitions.pop("rule", [])
    if "type" in reader.definitions:
        reader.definitions["type"] = [*map(mark_copies, reader.definitions["type"])]
    for key in (*TRANSFER_KEYS, "parse-node-labels"):
        for path in finder.find_optional(key):
            reader.read(path, key)
    vpm = [
        read_vpm(reader.read_text(path), str(path))
        for path in finder.find_required("variable-property-mapping")
    ]
    interface = finder.find_required("semantic-interface-2016")
    version = "".join(reader.read_text(path) for path in finder.find_optional("version"))
    return Sources(
        config,
        reader.definitions,
        reader.letter_sets,
        _read_irregular_tables(finder),
        _read_preprocessor(finder),
        vpm[0] if vpm else [],
        read_semantic_interface(interface[0], reader.read_text) if interface else None,
        {key: _read_names(finder, key) for key in _BLOCK_LISTS},
        next(iter(re.findall(r'"([^"\n]*)"', version)), ""),
        _read_model_texts(finder) | _read_transfer_vpm_texts(finder),
        reader.sources,
        reader.absent_files,
        reader.warnings,
        reader.omissions,
    )


def _read_grammar_top(path: Path, reader: TdlReader) -> None:
    """Read `path`. As in ACE, ignore definitions outside blocks, unless no block defines types."""
    type_count = len(reader.definitions.get("type", ()))
    reader.read(path, _NO_STATUS)
    definitions = reader.definitions.pop(_NO_STATUS, [])
    if len(reader.definitions.get("type", ())) == type_count:
        reader.definitions.setdefault("type", []).extend(definitions)
    elif definitions:
        message = (
            f"{len(definitions)} definition(s), of which '{definitions[0].name}' is the first, "
            "are outside any ':begin' block and are ignored"
        )
        reader.report_omission(definitions[0].location, message)


def _reject_undecoded_orthography(config: Config, reader: TdlReader) -> None:
    """Raise `GrammarError` if a byte that is not UTF-8 would end up in generated strings."""
    orth_path = config.get_feature_path("orth-path")
    for definition in (*reader.definitions.get(ENTRY, ()), *reader.definitions.get("lex-rule", ())):
        if definition.file in reader.non_utf8_files:
            orthography = [
                value
                for path, _, value in definition.constraints
                if path[: len(orth_path)] == orth_path
            ]
            if "\N{REPLACEMENT CHARACTER}" in f"{orthography} {definition.affix}":
                message = f"the orthography of '{definition.name}' is not UTF-8"
                raise GrammarError(message, definition.location)


def _validate_statuses(reader: TdlReader) -> None:
    """Warn about each status that is probably a misspelling, since its instances are unused."""
    known = (*ESSENTIAL_STATUSES, *MAPPING_STATUSES)
    for status, definitions in reader.definitions.items():
        if status and status not in known and (suggestion := format_suggestions(status, known)):
            message = f"instances of the status '{status}' are not used{suggestion}"
            reader.warn(definitions[0].location, message)


class _FileFinder:
    """Finds the files that the settings name, and records those that are missing."""

    def __init__(self, config: Config, reader: TdlReader) -> None:
        self.config = config
        self.reader = reader

    def find_required(self, key: str) -> list[Path]:
        """Like `find_optional`, but raise `GrammarError` if the first file of `key` is missing."""
        for path in self.config.get_files(key)[:1]:
            if not _is_readable(path):
                raise GrammarError(
                    self._describe_missing_file(key, path), self.config.get_location(key)
                )
        return self.find_optional(key)

    def find_optional(self, key: str, default: str = "") -> list[Path]:
        """Return the readable files of the setting `key`, or `default` if it is not set."""
        configured_paths = self.config.get_files(key)
        fallback = (
            [Path(files.make_absolute(Path(self.config.path).parent / default))] if default else []
        )
        paths = []
        for path in configured_paths or fallback:
            if _is_readable(path):
                paths.append(path)
                continue
            self.reader.absent_files.append(str(path))
            if configured_paths:
                self.reader.warn(
                    self.config.get_location(key), self._describe_missing_file(key, path)
                )
        return paths

    def _describe_missing_file(self, key: str, path: Path) -> str:
        cause = "which cannot be read" if os.path.exists(path) else "and there is no such file"
        return f"'{key}' names {path}, {cause}"


def _is_readable(path: Path) -> bool:
    return os.path.isfile(path) and os.access(path, os.R_OK)


def _read_irregular_tables(finder: _FileFinder) -> list[IrregularForm]:
    suffix, reader = finder.config.get_word("irregular-form-rule-suffix"), finder.reader
    return [
        row
        for path in finder.find_optional("irregular-forms", "../irregs.tab")
        for row in read_irregular_forms(reader.read_text(path), str(path), suffix, reader.warnings)
    ]


def _read_model_texts(finder: _FileFinder) -> dict[str, str]:
    texts = {}
    for path in finder.find_optional("maxent-model"):
        text = finder.reader.read_text(path)
        if FEATURE_PATTERN.search(text):
            texts[str(path)] = text
        else:
            finder.reader.warn(
                Location(str(path), 1), f"{NO_FEATURE_MESSAGE}, so results are not ranked by it"
            )
    return texts


def _read_transfer_vpm_texts(finder: _FileFinder) -> dict[str, str]:
    """Return the text of each VPM of a transfer grammar. Raise `GrammarError` for invalid ones."""
    texts = {}
    for key in (INPUT_VPM, OUTPUT_VPM, BIDIRECTIONAL_VPM):
        for path in finder.find_required(key) if finder.config.get_flag(TRANSFER) else ():
            texts[str(path)] = finder.reader.read_text(path)
            read_vpm(texts[str(path)], str(path))
    return texts


def _read_preprocessor(finder: _FileFinder) -> Preprocessor:
    main_paths, module_paths = map(finder.find_optional, ("preprocessor", "preprocessor-modules"))
    return read_preprocessor(main_paths, module_paths, finder.reader)


def _read_names(finder: _FileFinder, key: str) -> list[str]:
    text = "\n".join(finder.reader.read_text(path) for path in finder.find_optional(key))
    return re.sub(";.*", "", text).lower().split()
