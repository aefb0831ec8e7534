"""Measure a dialogue model: its perplexity beside a trigram's, and the time that a response takes.

python -m benchmarks.dialogue_model MODEL TRAIN TEST
"""

import time

import attrs
import click
import numpy as np

from ebl_nlg.dialogue import Responder, extract_triples, read_dialogues, sample_triples
from ebl_nlg.dialogue.corpus import Corpus
from ebl_nlg.ranking.ngram import NgramModel


def print_perplexities(responder, corpus, triples):
    if corpus.encoder.vocabulary.words != responder.vocabulary.words:
        raise click.UsageError("the model was not trained on these dialogues")
    test = corpus.encoder.encode(triples)
    permuted = test.take(np.random.default_rng(0).permutation(len(test)))
    shuffled = attrs.evolve(permuted, response=test.response)
    for name, model in responder.neural.items():
        trigram = NgramModel.train(corpus.encoded.response, model.size).compute_perplexity(
            test.response
        )
        perplexity = model.compute_perplexity(test)
        print(
            f"{name}: perplexity {perplexity:.2f}, {1 - perplexity / trigram:.1%} below "
            f"the trigram's {trigram:.2f}; "
            f"{model.compute_perplexity(shuffled):.2f} with shuffled contexts"
        )


def print_response_times(responder, triples):
    for source in responder.sources:
        times = []
        for triple in triples:
            start = time.process_time()
            responder.respond(triple[:2], source=source)
            times.append(1000 * (time.process_time() - start))
        median, percentile_95, maximum = np.percentile(times, [50, 95, 100])
        print(
            f"{source}: median {median:.0f} ms, 95th percentile {percentile_95:.0f}, "
            f"longest {maximum:.0f}"
        )


@click.command(help=__doc__)
@click.argument("model", type=click.Path(exists=True))
@click.argument("train", type=click.Path(exists=True))
@click.argument("test", type=click.Path(exists=True))
@click.option("--size", type=int, help="Triples for the perplexity. Default: all.")
def main(model, train, test, size):
    responder, triples = Responder.load(model), extract_triples(read_dialogues(test, print))
    print_perplexities(
        responder,
        Corpus.from_dialogues(read_dialogues(train, print)),
        sample_triples(triples, size),
    )
    print_response_times(responder, sample_triples(triples, 200))


if __name__ == "__main__":
    main()
