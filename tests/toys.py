"""The grammar in the directory `toy`, and MRSs for it."""

import shutil
from pathlib import Path

TOY_DIRECTORY = Path(__file__).parent / "toy"


def write_toy(directory, source_directory=TOY_DIRECTORY, **additions):
    """Copy the grammar to `directory`, and return the path of its config file.

    Append each text of `additions` to the file with that stem, or to a new TDL file.
    """
    shutil.copytree(source_directory, directory, dirs_exist_ok=True)
    for stem, text in additions.items():
        path = next(directory.glob(f"{stem}.*"), directory / f"{stem}.tdl")
        with path.open("a", encoding="utf-8") as stream:
            stream.write(f"{text}\n")
    return directory / "config.tdl"


def build_mrs(*predications, hcons=""):
    rels = " ".join(f"[ {predication} ]" for predication in predications)
    return f"[ TOP: h0 INDEX: e2 RELS: < {rels} > HCONS: < h0 qeq h1 {hcons} > ]"


def build_noun_eps(word, number="sg", variable=3):
    properties = f"[ x NUM: {number} ]" if number else ""
    return f"_{word}_n_1 LBL: h{variable + 1} ARG0: x{variable} {properties}"


def build_intransitive_mrs(word="hen", number="sg", *extra_eps):
    return build_mrs(
        build_noun_eps(word, number), "_sleep_v_1 LBL: h1 ARG0: e2 ARG1: x3", *extra_eps
    )


def build_transitive_mrs(subject="fox", thing="hen", *extra_eps):
    verb = "_see_v_1 LBL: h1 ARG0: e2 ARG1: x3 ARG2: x5"
    return build_mrs(build_noun_eps(subject), verb, build_noun_eps(thing, variable=5), *extra_eps)


# Any order of n adverbs is a sentence, and no two sets of them pack: the chart needs 2^n edges.
ADVERBS = {
    "types": "adv := category.",
    "lexicon": "\n".join(
        f'a{index} := word & [ ORTH < "a{index}" >, CAT adv, '
        f'KEY [ PRED "_a{index}_a_1", ARG1 event ] ].'
        for index in range(30)
    ),
    "rules": """adverb := binary & [ CAT vp, SUBJ #subject, CONT.HOOK #hook,
        ARGS < [ CAT vp, SUBJ #subject, CONT.HOOK #hook & [ LTOP #label, INDEX #event ] ],
               [ CAT adv, KEY [ LBL #label, ARG1 #event ] ] > ].""",
}


def build_adverb_mrs(count):
    adverbs = [f"_a{index}_a_1 LBL: h1 ARG0: i{10 + index} ARG1: e2" for index in range(count)]
    return build_intransitive_mrs("hen", "sg", *adverbs)
