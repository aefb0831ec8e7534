"""A grammar's settings, resolved against its types and features."""

from typing import NamedTuple

from ebl_nlg.errors import GrammarError
from ebl_nlg.grammar.diagnostics import ErrorCollector
from ebl_nlg.semantics.geometry import Geometry
from ebl_nlg.structures.copying import Restrictor
from ebl_nlg.structures.signature import Signature
from ebl_nlg.structures.unifier import FeaturePath
from ebl_nlg.tdl.config import Config
from ebl_nlg.tdl.definitions import TYPE, Definition

_OPTIONAL_PATH_KEYS = ("rule-rels-path", "hook-path", "mrs-rels-list", "mrs-hcons-list")
_TYPE_KEYS = ("semarg-type", "list-type", "cons-type", "null-type", "diff-list-type")
_TOP_RELATIONS = ("qeq", "leq")
_PLACEHOLDER_TYPE = "*undefined-features*"


class Settings(NamedTuple):
    geometry: Geometry
    orthography_path: FeaturePath
    entry_relations_path: FeaturePath
    rule_relations_path: FeaturePath | None
    daughters_feature: int  # The feature that lists a rule's daughters.
    deleted_features: tuple[int, ...]  # Features that a finished phrase drops.
    mother_restrictor: Restrictor
    generation_restrictor_features: tuple[int, ...]


def resolve_settings(config: Config, signature: Signature) -> Settings:
    deleted = resolve_features(config, signature, "deleted-daughters")
    orthography_path = _resolve_required_path(config, signature, "orth-path")
    return Settings(
        _resolve_geometry(config, signature),
        orthography_path,
        _resolve_required_path(config, signature, "lex-rels-path"),
        _resolve_path(config, signature, "rule-rels-path") or None,
        signature.feature_ids.get("ARGS", -1),
        deleted,
        Restrictor(at_root=deleted),
        _resolve_generation_restrictor(config, signature),
    )


def define_missing_features(
    types: dict[str, list[Definition]], config: Config, diagnostics: ErrorCollector
) -> dict[str, list[Definition]]:
    """Return a type that introduces the features that an MRS needs and `types` lack, if any.

    No sign has that type, so the grammar loads as in ACE, and those features are never found.
    A transfer grammar need not have the skolem feature, which is then added to its variable type.
    """
    introduced = {
        path[0]
        for definitions in types.values()
        for definition in definitions
        for path, _, _ in definition.constraints
        if path
    }
    required_paths = {
        key: config.get_feature_path(key) for key in ("semantics-path", "lex-rels-path")
    }
    skolem_path = config.get_feature_path("skolem-feature", "INSTLOC")
    variable_type = config.get_word("semarg-type", "semarg").lower()
    additions = {}
    if (
        config.get_flag("transfer")
        and variable_type in types
        and introduced.isdisjoint(skolem_path)
    ):
        addendum = types[variable_type][0]._replace(
            parents=(), constraints=((skolem_path, TYPE, ""),), is_addendum=True
        )
        additions[variable_type] = [*types[variable_type], addendum]
    else:
        required_paths["skolem-feature"] = skolem_path
    required_paths["grammar-top"] = ("PRED", "LBL")
    constraints = []
    for key, names in required_paths.items():
        for name in names:
            if name not in introduced:
                message = f"no type introduces the feature {name}, which an MRS needs"
                diagnostics.warn(config.get_location(key), message)
                constraints.append(((name,), TYPE, ""))
    placeholder = Definition(
        _PLACEHOLDER_TYPE, (), tuple(constraints), False, None, (), config.path, 0, 0
    )
    return additions | ({_PLACEHOLDER_TYPE: [placeholder]} if constraints else {})


def validate_settings(config: Config, signature: Signature, diagnostics: ErrorCollector) -> None:
    """Warn about each setting in `config` that has no effect because of its value."""
    for key in _OPTIONAL_PATH_KEYS:
        for name in config.get_feature_path(key):
            if name not in signature.feature_ids:
                diagnostics.warn(config.get_location(key), _describe_unknown_feature(key, name))
    for key in _TYPE_KEYS:
        if key == "diff-list-type" and config.get_flag("transfer"):
            continue  # Most transfer grammars set it, and use no difference list.
        if (name := config.get_word(key)) and name.lower() not in signature.type_ids:
            diagnostics.warn(
                config.get_location(key), f"'{key}' names '{name}', which is not a type"
            )
    if not (rule_count := config.get_word("ortho-max-rules", "0")).isdecimal():
        message = f"'ortho-max-rules' must be an integer, got '{rule_count}'; the default is used"
        diagnostics.warn(config.get_location("ortho-max-rules"), message)
    relation = config.get_word("top-hcons-type", "qeq").lower()
    if relation not in (*_TOP_RELATIONS, "none"):
        message = f"'top-hcons-type' must be qeq, leq or none, got '{relation}'; it is read as none"
        diagnostics.warn(config.get_location("top-hcons-type"), message)


def _describe_unknown_feature(key: str, feature: str) -> str:
    return f"'{key}' names the feature {feature}, which no type introduces"


def resolve_features(config: Config, signature: Signature, key: str) -> tuple[int, ...]:
    """Return the IDs of the features that the setting `key` lists, skipping undefined ones."""
    feature_ids = signature.feature_ids
    return tuple(feature_ids[name] for name in config.get_feature_path(key) if name in feature_ids)


def _resolve_generation_restrictor(config: Config, signature: Signature) -> tuple[int, ...]:
    """Return the features of the generation packing restrictor.

    The orthography and token features are added, since they would only prevent packing.
    """
    semantics_path = config.get_feature_path("semantics-path")
    first_features = [
        config.get_feature_path(key)[:1] for key in ("orth-path", "lexicon-tokens-path")
    ]
    extra_features = [
        signature.resolve_path(path) or () for path in first_features if path != semantics_path[:1]
    ]
    return tuple(
        {*resolve_features(config, signature, "generation-packing-restrictor")}.union(
            *extra_features
        )
    )


def _resolve_geometry(config: Config, signature: Signature) -> Geometry:
    def get_feature_id(name: str) -> int:
        return signature.feature_ids.get(name.upper(), -1)

    hook = config.get_feature_path("hook-path", "HOOK")
    icons_features = (
        get_feature_id(config.get_word("icons-left", "IC-LEFT")),
        get_feature_id(config.get_word("icons-right", "IC-RIGHT")),
    )
    has_icons = config.get_flag("enable-icons") and min(icons_features) >= 0
    has_hcons = min(get_feature_id("HARG"), get_feature_id("LARG")) >= 0
    skolem = config.get_word("skolem-feature", "INSTLOC")
    top_relation = config.get_word("top-hcons-type", "qeq").lower()
    if top_relation not in _TOP_RELATIONS:
        top_relation = ""
    return Geometry(
        semantics=_resolve_required_path(config, signature, "semantics-path"),
        top=signature.resolve_path((*hook, "LTOP")),
        index=signature.resolve_path((*hook, "INDEX")),
        relations=_resolve_path(config, signature, "mrs-rels-list", "RELS LIST"),
        hcons=_resolve_path(config, signature, "mrs-hcons-list", "HCONS LIST")
        if has_hcons
        else None,
        icons=_resolve_path(config, signature, "mrs-icons-list", "ICONS LIST")
        if has_icons
        else None,
        icons_left=icons_features[0],
        icons_right=icons_features[1],
        predicate=get_feature_id("PRED"),
        label=get_feature_id("LBL"),
        constant=get_feature_id((config.get_feature_path("lex-carg-path") or ("CARG",))[-1]),
        high=get_feature_id("HARG"),
        low=get_feature_id("LARG"),
        skolem=get_feature_id(skolem),
        variable_type=signature.type_ids.get(config.get_word("semarg-type", "semarg").lower(), 0),
        hidden_roles=frozenset(resolve_features(config, signature, "mrs-deleted-roles")),
        top_relation=top_relation if config.get_flag("invent-ltop", True) else None,
    )


def _resolve_path(
    config: Config, signature: Signature, key: str, default: str = ""
) -> FeaturePath | None:
    return signature.resolve_path(config.get_feature_path(key, default))


def _resolve_required_path(config: Config, signature: Signature, key: str) -> FeaturePath:
    names = config.get_feature_path(key)
    if config.get_flag("transfer"):  # A transfer grammar has no signs.
        return ()
    if key not in config.entries or (key == "orth-path" and not names):
        raise GrammarError(f"the setting '{key}' is missing", config.get_location(key))
    path = _resolve_path(config, signature, key)
    if path is None:
        unknown = next(name for name in names if name not in signature.feature_ids)
        raise GrammarError(_describe_unknown_feature(key, unknown), config.get_location(key))
    return path
