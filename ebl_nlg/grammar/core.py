"""The part of an image that does not depend on the lexicon: types, rules and transfer rules."""

from collections.abc import Mapping
from typing import Any

from ebl_nlg.files.image import Image
from ebl_nlg.grammar.context import GrammarContext
from ebl_nlg.semantics.vpm import VpmLine, VpmSection
from ebl_nlg.structures.signature import Signature
from ebl_nlg.tdl.config import Config

# The settings that name files of transfer rules.
TRIGGERS = "generation-trigger-rules"
FIXUP = "generation-fixup-rules"
CLEANUP = "cleanup-rules"
IDIOMS = "idiom-rules"
TRANSFER_KEYS = (TRIGGERS, FIXUP, CLEANUP, IDIOMS)
TRANSFER = "transfer"  # The flag that marks a transfer grammar, and the section of its rules.
INPUT_VPM, OUTPUT_VPM, BIDIRECTIONAL_VPM = "input-vpm", "output-vpm", "bidir-vpm"

ROOT_VARIANTS = "root variant"  # A status, whose instances are named "ROOT INDEX".

SECTIONS = ("core", "descendants", "constraints", "instances", TRANSFER, *TRANSFER_KEYS)


def restore_context(image: Image, core: Mapping[str, Any]) -> GrammarContext:
    """Return the context that `image` stores. `core` is the decoded "core" section."""
    signature = Signature(
        core["types"], image.get_section("descendants"), core["features"], core["string type"]
    )
    signature.import_constraints(image.get_section("constraints"), core["constraint index"])
    for feature, (introducer, default) in enumerate(core["introductions"]):
        signature.set_introduction(feature, introducer, default)
    for text in core["strings"]:
        signature.intern_string(text)
    vpm = [VpmSection(names, [VpmLine(*line) for line in lines]) for names, lines in core["vpm"]]
    return GrammarContext(Config(*core["config"]), signature, vpm, core["interface"])
