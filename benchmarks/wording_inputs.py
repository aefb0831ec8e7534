"""Selecting and normalising the inputs on which the choice of wording is measured."""

import random
import re

from ebl_nlg.semantics import simplemrs
from ebl_nlg.semantics.mrs import Mrs, Predication, get_variable_sort


def normalise_letters(text):
    return re.sub(r"[\W_]", "", text.lower())


def has_wording_choice(row):
    forms = set(map(normalise_letters, row["ace"] or ()))
    return row["status"] == "ok" and len(forms) > 1 and normalise_letters(row["text"]) in forms


def shuffle_mrs(text):
    """Return the MRS `text` without cues to word order: spans, EP order and variable ids."""
    mrs, rng = simplemrs.decode(text), random.Random(text)

    def shuffle(elements):
        return rng.sample(list(elements), len(elements))

    new_names = {
        name: f"{get_variable_sort(name)}{index}"
        for index, name in enumerate(shuffle(mrs.variables))
    }
    predications = [
        Predication(
            ep.predicate,
            new_names[ep.label],
            {role: new_names[variable] for role, variable in ep.arguments.items()},
            ep.constant,
        )
        for ep in shuffle(mrs.predications)
    ]
    variables = {new_names[name]: properties for name, properties in mrs.variables.items()}
    hcons, icons = (
        [
            (new_names[left], relation, new_names[right])
            for left, relation, right in shuffle(constraints)
        ]
        for constraints in (mrs.hcons, mrs.icons)
    )
    top, index = new_names.get(mrs.top), new_names.get(mrs.index)
    return simplemrs.encode(Mrs(top, index, predications, variables, hcons, icons))
