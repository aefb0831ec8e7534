"""Which choices of wording the preceding turns predict, in real dialogues.

Regular expressions find sentences with one of two variants, and build the other one. A DCGM-II
ranker is trained and tested with the context, and again without it. Every fourth dialogue is test
data. The input is xz-compressed JSON Lines with `turns`.

    python -m benchmarks.ranking_context DIALOGUES.jsonl.xz...
"""

import random
import re
from collections import defaultdict

import attrs
import click
import numpy as np

from benchmarks.ranking_wording import read_dialogues
from ebl_nlg.ranking import Example, RankerSettings, train_ranker
from ebl_nlg.ranking.bootstrap import compute_bootstrap_estimate, format_markdown_table
from ebl_nlg.ranking.mert import compute_accuracy

MAX_TRAINING_COUNT, MAX_TEST_COUNT = 4000, 2000
SETTINGS = RankerSettings(models=("dcgm2",))

FULL_NAME = r"[A-Z][a-z]+ [A-Z][a-z]+"
NAME = r"\b(?!(?:I|Who|What|He|She|They|We|You)\b)[A-Z]\w+(?: [A-Z]\w+){0,3}"
DATIVE_VERB = r"\b((?:give|gave|giving|send|sent|sending|show|showed|bring|brought|offer|hand)s?)"
RECIPIENT = rf"(me|you|him|her|us|them|{NAME})"
NOUN_PHRASE = r"(?:[Tt]he|a|an|some|my|your|[Tt]his|[Tt]hat)(?: (?!(?:to|for|of|in|on)\b)\w+){1,2}"
THEME = rf"({NOUN_PHRASE}|\$[\d,]*\d|[\d,]+ (?:dollars|bucks))"
END = r"(?=[.,?!]|$| (?:and|from|in|with|using|but|who)\b)"
PARTICIPLE = r"(directed|produced|played|released|performed|created|recorded|composed|voiced|made)"
AUXILIARY = r"\b(I (?:have|haven't|have not))"
# Each of these becomes "seen it", or a ranker could tell a real clause from a constructed one.
FULL_CLAUSE = rf"{AUXILIARY} (?:seen|heard|watched|read|been|tried)(?: \w+){{1,3}}(?=[.!]|$)"

# For each choice, a pattern and its replacement from the first variant to the second, and back.
REWRITES = {
    "dative shift": (
        (rf"{DATIVE_VERB} {RECIPIENT} {THEME}{END}", r"\1 \3 to \2"),
        (rf"{DATIVE_VERB} {THEME} to {RECIPIENT}{END}", r"\1 \3 \2"),
    ),
    "passive": (
        (rf"({NOUN_PHRASE}|it|{NAME}) (?:was|is) {PARTICIPLE} by ({NAME}){END}", r"\3 \2 \1"),
        (rf"({NAME}) {PARTICIPLE} ({NOUN_PHRASE}|it|{NAME}){END}", r"\3 was \2 by \1"),
    ),
    "ellipsis": (
        (rf"{AUXILIARY}(?=[.!]|$)", r"\1 seen it"),
        (rf"{AUXILIARY} seen it(?=[.!]|$)", r"\1"),
    ),
    "contraction": (
        (r"\bI'm\b", "I am"),
        (r"\bI am (?=\w)", "I'm "),
    ),
}


def rewrite_pronoun(sentence, context):
    """Return the variant's index and the other variant, for a subject pronoun or a full name."""
    names = re.findall(rf"(?<=[a-z,] ){FULL_NAME}", " ".join(context))
    if names and (match := re.match(r"He (?=is|was|has)", sentence)):
        return 0, f"{names[-1]} {sentence[match.end() :]}"
    match = re.match(
        rf"(?!The |That |This |My |Your |Yes |Yeah ){FULL_NAME} (?=is|was|has)", sentence
    )
    return (1, f"He {sentence[match.end() :]}") if names and match else None


def find_alternatives(sentence, context):
    """Yield the name of each choice in `sentence`, its variant's index, and the other variant."""
    for name, rewrites in REWRITES.items():
        for variant, (pattern, replacement) in enumerate(rewrites):
            other, count = re.subn(pattern, replacement, sentence, count=1)
            if count:
                yield name, variant, other
                break
    if rewritten := rewrite_pronoun(sentence, context):
        yield "pronoun", *rewritten


def collect_examples(paths):
    """Return (variant, example) pairs by choice, as a training list and a test list."""
    examples = defaultdict(lambda: ([], []))
    for dialogue_index, turns in enumerate(read_dialogues(paths)):
        for turn_index in range(1, len(turns)):
            context = turns[max(turn_index - 2, 0) : turn_index]
            sentence = re.split(r"(?<=[.?!]) ", turns[turn_index], maxsplit=1)[0]
            sentence = re.sub(FULL_CLAUSE, r"\1 seen it", sentence)
            for name, variant, other in find_alternatives(sentence, context):
                # Letter case would show which variant was constructed.
                variants = [sentence.lower(), other.lower()]
                example = Example(variants[0], variants, context)
                examples[name][dialogue_index % 4 == 0].append((variant, example))
    return examples


def measure_correctness(training, test, uses_context):
    """Return, for each of `test`, whether a ranker trained on `training` puts its text first."""
    training, test = (
        [example if uses_context else attrs.evolve(example, context=()) for _, example in pairs]
        for pairs in (training, test)
    )
    ranker = train_ranker(training, settings=SETTINGS)
    return np.array(
        [
            ranker.rank(example.candidates, example.context)[0].text == example.text
            for example in test
        ],
        float,
    )


@click.command(help=__doc__)
@click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True))
def main(paths):
    rows = [["Choice", "Training", "Test", "Majority", "No context", "Context", "Gain"]]
    rng = random.Random(0)
    for name, (training, test) in sorted(collect_examples(paths).items()):
        training = rng.sample(training, min(len(training), MAX_TRAINING_COUNT))
        test = rng.sample(test, min(len(test), MAX_TEST_COUNT))
        fraction = np.mean([variant for variant, _ in test])
        baseline, conditioned = (
            measure_correctness(training, test, flag) for flag in (False, True)
        )
        differences = np.column_stack([conditioned - baseline, np.ones(len(test))])
        gain = compute_bootstrap_estimate(differences, compute_accuracy)
        accuracies = max(fraction, 1 - fraction), baseline.mean(), conditioned.mean()
        counts = f"{len(training):,}", f"{len(test):,}"
        rows.append(
            [name, *counts, *(f"{100 * accuracy:.1f}" for accuracy in accuracies), format(gain)]
        )
    print(format_markdown_table(rows))


if __name__ == "__main__":
    main()
