"""Logistic regression over named binary features, by stochastic gradient descent."""

import math
import random

type Weights = dict[str, float]
type Example = tuple[list[str], bool]

_EPOCH_COUNT = 2
_LEARNING_RATE = 0.15
_MIN_GRADIENT, _MIN_WEIGHT = 0.01, 0.05


def learn_weights(examples: list[Example], min_positive_count: int) -> Weights:
    """Return the weights, or none if fewer than `min_positive_count` examples are positive."""
    if sum(label for _, label in examples) < min_positive_count:
        return {}
    weights: Weights = {}
    shuffler = random.Random(0)
    for _ in range(_EPOCH_COUNT):
        for features, label in shuffler.sample(examples, len(examples)):
            gradient = label - (1 + math.tanh(compute_logit(features, weights) / 2)) / 2
            for feature in features if abs(gradient) > _MIN_GRADIENT else ():
                weights[feature] = weights.get(feature, 0.0) + _LEARNING_RATE * gradient
    return {feature: weight for feature, weight in weights.items() if abs(weight) > _MIN_WEIGHT}


def compute_logit(features: list[str], weights: Weights) -> float:
    return sum([weights.get(feature, 0.0) for feature in features])
