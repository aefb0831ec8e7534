"""Train and score DCGM-II here and in PyTorch, from the same weights and on the same threads.

    OMP_NUM_THREADS=1 python -m benchmarks.ranking_speed DIALOGUES.jsonl.xz LISTS.jsonl

LISTS is read as by ranking_wording. PyTorch is needed for this benchmark only.
"""

import time

import attrs
import click
import numpy as np
import torch
from torch.nn import functional
from torch.nn.utils.rnn import pack_padded_sequence

from benchmarks.ranking_wording import read_dialogues, read_examples
from ebl_nlg.ranking.examples import get_last_two_turns
from ebl_nlg.ranking.neural.settings import PAPER, NeuralSettings
from ebl_nlg.ranking.neural.training import NeuralTrainer, shuffle_into_batches
from ebl_nlg.ranking.sentences import EncodedTriples, Vocabulary
from ebl_nlg.ranking.text import tokenise
from ebl_nlg.ranking.training import SMALL_CORPUS_SETTINGS
from ebl_nlg.ranking.trie import Trie

EMBEDDING_TABLES = ("input", "output", "output bias", "bag")


class TorchModel:
    """The same model, with packed batches and sparse gradients, which train fastest."""

    def __init__(self, model):
        self.weights = {name: torch.tensor(weight) for name, weight in model.weights.items()}
        self.weights["output bias"] = self.weights["output bias"][:, None].clone()
        for weight in self.weights.values():
            weight.requires_grad_()
        self.activate = getattr(torch, model.activation)
        self.size = model.size

    def get_rows(self, name, words):
        return functional.embedding(words, self.weights[name], sparse=True)

    def encode(self, *turns):
        bags = [
            functional.embedding_bag(
                torch.from_numpy(turn.limit_vocabulary(self.size).tokens),
                self.weights["bag"],
                torch.from_numpy(turn.offsets[:-1]),
                mode="sum",
                sparse=True,
            )
            for turn in turns
        ]
        vector, layer = torch.cat(bags, dim=1), 0
        while (name := f"encoder {layer}") in self.weights:
            vector = self.activate(vector @ self.weights[name] + self.weights[f"{name} bias"])
            layer += 1
        return vector

    def pad_sentences(self, sentences):
        words = np.zeros((sentences.lengths.max() + 1, len(sentences)), np.int64)
        words[sentences.positions + 1, sentences.segment_ids] = sentences.limit_vocabulary(
            self.size
        ).tokens
        return torch.from_numpy(words[:-1]), torch.from_numpy(words[1:])

    def apply_recurrent_layer(self, steps, context_vectors):
        states = [torch.zeros(len(steps[0]), context_vectors.shape[1])]
        for step in steps:
            count = len(step)
            total = torch.addmm(
                step + context_vectors[:count], states[-1][:count], self.weights["recurrent"]
            )
            states.append(self.activate(total))
        return torch.cat(states[1:])

    def compute_word_logits(self, states, words):
        return (states * self.get_rows("output", words)).sum(1) + self.get_rows(
            "output bias", words
        )[:, 0]

    def compute_loss(self, batch, noise):
        lengths = torch.from_numpy(batch.response.lengths)
        inputs, targets = (
            pack_padded_sequence(words, lengths, enforce_sorted=False)
            for words in self.pad_sentences(batch.response)
        )
        context_vectors = self.encode(batch.context, batch.message)[inputs.sorted_indices]
        steps = self.get_rows("input", inputs.data).split(inputs.batch_sizes.tolist())
        states = self.apply_recurrent_layer(steps, context_vectors)
        words, expected = torch.from_numpy(noise.words), torch.from_numpy(noise.log_expected_counts)
        odds = self.compute_word_logits(states, targets.data) - expected[targets.data]
        bias = self.get_rows("output bias", words)[:, 0] - expected[words]
        noise_odds = functional.linear(states, self.get_rows("output", words), bias)
        noise_loss = functional.softplus(noise_odds) @ torch.from_numpy(noise.counts)
        return functional.softplus(-odds).sum() + noise_loss.sum()

    def train_epoch(self, triples, trainer):
        settings, rng = trainer.settings, np.random.default_rng(0)
        groups = [
            {
                "params": [weight],
                "lr": settings.rate if name in EMBEDDING_TABLES else settings.matrix_rate,
            }
            for name, weight in self.weights.items()
        ]
        optimiser = torch.optim.Adagrad(groups, initial_accumulator_value=0.01)
        for indices in shuffle_into_batches(triples, settings.batch, rng):
            optimiser.zero_grad()
            self.compute_loss(triples.take(indices), trainer.sample_noise(rng)).backward()
            for weight in self.weights.values():
                if weight.grad.is_sparse:
                    weight.grad = weight.grad.coalesce()
                values = weight.grad.values() if weight.grad.is_sparse else weight.grad
                values.clamp_(-settings.clip, settings.clip)
            optimiser.step()

    @torch.inference_mode()
    def score(self, sentences, context, message, self_normalised):
        inputs, targets = self.pad_sentences(sentences)
        states = self.apply_recurrent_layer(
            self.get_rows("input", inputs), self.encode(context, message)
        )
        if self_normalised:
            scores = self.compute_word_logits(states, targets.ravel())
        else:
            bias = self.weights["output bias"][:, 0]
            logits = functional.linear(states, self.weights["output"], bias)
            scores = -functional.cross_entropy(logits, targets.ravel(), reduction="none")
        is_token = torch.arange(len(targets))[:, None] < torch.from_numpy(sentences.lengths)
        return (scores.view_as(targets) * is_token).sum(0).numpy()


def measure_cpu_time(function, *arguments):
    start = time.process_time()
    result = function(*arguments)
    return time.process_time() - start, result


def compare_training(name, settings, triples, size):
    trainer = NeuralTrainer("dcgm2", triples.response, size, attrs.evolve(settings, dropout=0))
    torch_model = TorchModel(trainer.model)
    warm_up_batch, noise = (
        triples.take(np.arange(50)),
        trainer.sample_noise(np.random.default_rng(0)),
    )
    np.testing.assert_allclose(
        trainer.model.compute_loss(warm_up_batch, noise)[0],
        torch_model.compute_loss(warm_up_batch, noise).item(),
        1e-3,
    )
    trainer.train_epoch(warm_up_batch)  # Neither side is timed on its imports.
    torch_model.train_epoch(warm_up_batch, trainer)
    our_seconds, torch_seconds = (
        measure_cpu_time(trainer.train_epoch, triples)[0],
        measure_cpu_time(torch_model.train_epoch, triples, trainer)[0],
    )
    tokens = len(triples.response.tokens)
    print(
        f"{name}, training: {tokens / our_seconds:,.0f} tokens/s, "
        f"{torch_seconds / our_seconds:.1f} times PyTorch's"
    )
    return trainer.model


def compare_scoring(name, model, lists):
    torch_model = TorchModel(model)
    our_seconds = torch_seconds = 0.0
    for sentences, *turns in lists:
        seconds, scores = measure_cpu_time(
            lambda s, *t: model.score(Trie.from_sentences(s), *t), sentences, *turns
        )
        elapsed, expected = measure_cpu_time(
            torch_model.score, sentences, *turns, model.self_normalised
        )
        np.testing.assert_allclose(scores, expected, rtol=0.02)
        our_seconds, torch_seconds = our_seconds + seconds, torch_seconds + elapsed
    method = "self-normalised" if model.self_normalised else "full softmax"
    mean_milliseconds = 1000 * our_seconds / len(lists)
    print(
        f"{name}, scoring, {method}: {mean_milliseconds:.2f} ms a list, "
        f"{torch_seconds / our_seconds:.1f} times as fast"
    )


@click.command(help=__doc__)
@click.argument("dialogues", type=click.Path(exists=True))
@click.argument("lists", type=click.Path(exists=True))
@click.option("--triples", "triple_count", default=6000, show_default=True)
def main(dialogues, lists, triple_count):
    turns = [
        tokenise(turn.lower()) for dialogue in read_dialogues([dialogues]) for turn in dialogue
    ]
    vocabulary = Vocabulary.from_sentences(turns)

    def encode(texts):
        return vocabulary.encode(tokenise(text.lower()) for text in texts)

    encoded = vocabulary.encode(turns)
    start_indices = np.random.default_rng(0).integers(len(turns) - 2, size=triple_count)
    triples = EncodedTriples(*(encoded.take(start_indices + offset) for offset in range(3)))
    realisations = [
        (
            encode(c.text for c in example.candidates),
            *(encode([t]) for t in get_last_two_turns(example.context)),
        )
        for example in read_examples(lists)
        if len(example.candidates) > 1
    ]
    presets = {"ranker": SMALL_CORPUS_SETTINGS, "dialogue": NeuralSettings(), "paper": PAPER}
    for name, settings in presets.items():
        model = compare_training(name, settings, triples, vocabulary.repeated_count)
        compare_scoring(name, model, realisations)
        compare_scoring(name, attrs.evolve(model, self_normalised=False), realisations[::20])


if __name__ == "__main__":
    main()
