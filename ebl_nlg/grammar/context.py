"""The unifier and the semantic components for one grammar's types, at compile time and run time."""

from ebl_nlg.grammar.builder import get_list_types
from ebl_nlg.grammar.settings import resolve_settings
from ebl_nlg.semantics.comparison import MrsMatcher
from ebl_nlg.semantics.extraction import MrsExtractor
from ebl_nlg.semantics.interface import Parents, SemanticInterface
from ebl_nlg.semantics.patterns import PatternMatcher
from ebl_nlg.semantics.variables import VariableMapper
from ebl_nlg.semantics.vpm import PropertyMapping, VpmSection, build_identity_vpm
from ebl_nlg.structures.lists import ListReader
from ebl_nlg.structures.signature import Signature
from ebl_nlg.structures.unifier import Unifier
from ebl_nlg.tdl.config import Config
from ebl_nlg.tdl.definitions import NULL

_MAX_PROPERTY_DEPTH = 3
_MAX_PROPERTY_COUNT = 150


class GrammarContext:
    """The components that operate on feature structures. All share the arena of `unifier`."""

    def __init__(
        self,
        config: Config,
        signature: Signature,
        vpm: list[VpmSection],
        interface: dict[str, Parents] | None,
    ) -> None:
        self.config = config
        self.signature = signature
        self.settings = resolve_settings(config, signature)
        self.unifier = Unifier(signature)
        self.lists = ListReader(self.unifier)
        self.null_type: int = signature.type_ids.get(get_list_types(config)[NULL], 0)
        self.interface = SemanticInterface(interface, signature)
        geometry = self.settings.geometry
        mapping = PropertyMapping(
            vpm or build_identity_vpm(self._find_property_paths()), self.interface
        )
        self.variables = VariableMapper(self.unifier, geometry, self.interface, mapping)
        self.extractor = MrsExtractor(self.unifier, geometry, self.variables)
        self.mrs_matcher = MrsMatcher(self.interface)
        self.pattern_matcher = PatternMatcher(self.unifier, self.interface, self.variables)
        self.input_serial = 0

    def start_input(self) -> None:
        """Invalidate the structures of the previous input, and increment `input_serial`."""
        self.signature.release_temporary_strings()
        self.input_serial += 1

    def _find_property_paths(self) -> list[str]:
        """Return the feature paths from any variable type to its atomic values."""
        signature, geometry = self.signature, self.settings.geometry
        features = [
            (name, *signature.get_introduction(feature))
            for feature, name in enumerate(signature.feature_names)
            if feature != geometry.skolem
        ]
        paths: list[str] = []
        stack: list[tuple[tuple[str, ...], int]] = [((), geometry.variable_type)]
        while stack:
            path, type_id = stack.pop()
            extensions = [
                ((*path, name), value)
                for name, introducer, value in features
                if type_id and name not in path and signature.compute_glb(type_id, introducer) >= 0
            ]
            if extensions and len(path) < _MAX_PROPERTY_DEPTH:
                stack += extensions
            elif path:
                paths.append(".".join(path))
        return sorted(paths)[:_MAX_PROPERTY_COUNT]
