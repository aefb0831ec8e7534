"""Additions to the toy grammar that the diagnostic tools should report."""

from tests.toys import build_mrs

# "It rained", where "it" has no EPs.
PARTICLE = {
    "types": "dummy := category. weather := category.",
    "lexicon": """it := empty-word & [ ORTH < "it" >, CAT dummy ].
        rained := word & [ ORTH < "rained" >, CAT weather,
            KEY [ PRED "_rain_v_1", ARG0 event ] ].""",
    "rules": """dummy-head := binary & [ CAT s, CONT.HOOK #hook,
        ARGS < [ CAT dummy ], [ CAT weather, CONT.HOOK #hook ] > ].""",
}
PARTICLE_TRIGGER = {
    "triggers": """it-rule := transfer &
        [ CONTEXT.RELS <! [ PRED "_rain_v_1" ] !>, FLAGS.TRIGGER "it" ]."""
}
RAINS = build_mrs("_rain_v_1 LBL: h1 ARG0: e2")

LOOP = {"rules": "again := unary & [ CAT np, ARGS < [ CAT np ] > ]."}
