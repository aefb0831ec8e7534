"""Additions to the toy grammar, for tests of parsing."""

# "A near B near C" has a reading for each way to bracket it.
AMBIGUOUS = {
    "types": "p := category. pp := category.",
    "lexicon": """near := word &
        [ ORTH < "near" >, CAT p, SUBJ #subject, OBJ #object,
          KEY [ PRED "_near_p", ARG0 event, ARG1 #subject, ARG2 #object ] ].""",
    "rules": """place := binary & [ CAT pp, SUBJ #subject, CONT.HOOK #hook,
        ARGS < [ CAT p, SUBJ #subject, OBJ #object, CONT.HOOK #hook ],
               [ CAT np, CONT.HOOK.INDEX #object ] > ].
    noun-place := binary & [ CAT np, CONT.HOOK #hook,
        ARGS < [ CAT np, CONT.HOOK #hook & [ LTOP #label, INDEX #index ] ],
               [ CAT pp, SUBJ #index, CONT.HOOK.LTOP #label ] > ].""",
}

# Any capitalised word is a name, unless the lexicon has it.
TOKENS = {
    "config": """token-mapping := enabled. token-type := token. token-form-path := +FORM.
        lexicon-tokens-path := TOKENS.""",
    "types": """token := *top* & [ +FORM string, +CAPITAL bool ].
        map := *top* & [ +INPUT list, +CONTEXT list, +OUTPUT list, +POSITION string ].
        word :+ [ TOKENS list ].
        generic-name := name.""",
    "top": """:begin :instance :status token-mapping-rule.
        small := map & [ +INPUT < [ +FORM #form & ^[[:lower:]].*$ ] >,
                         +OUTPUT < [ +FORM #form, +CAPITAL - ] > ].
        :end :instance.
        :begin :instance :status generic-lex-entry.
        any-name := generic-name &
          [ ORTH < "_" >, KEY.CARG #form, TOKENS < [ +FORM #form, +CAPITAL + ] > ].
        :end :instance.
        :begin :instance :status lexical-filtering-rule.
        known := map & [ +CONTEXT < [ ORTH < ^[^_]+$ > ] >, +INPUT < [ ORTH < "_" > ] >,
                         +POSITION "I1@C1" ].
        :end :instance.""",
}

# The idiom rule licenses "cooked" only with the object "goose".
IDIOM = {
    "lexicon": 'cooked := transitive & [ ORTH < "cooked" >, KEY.PRED "_cook_v_i" ].',
    "config": "idiom-rules := idioms.tdl.",
    "idioms": """cook-goose := transfer &
        [ INPUT.RELS <! [ PRED "_cook_v_i", ARG2 #x ], [ PRED "_goose_n_1", ARG0 #x ] !> ].""",
}

SYNONYMS = {
    "lexicon": "\n".join(
        f'{word} := intransitive & [ ORTH < "{word}" >, KEY.PRED "_sleep_v_1", '
        "KEY.ARG0.TENSE past ]."
        for word in ("dozed", "napped")
    )
}
