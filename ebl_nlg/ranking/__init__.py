"""Choosing among strings with language models. It sees tokens and numbers, never a grammar.

examples = [Example("See you on Monday.", ["See you on Monday.", "On Monday see you."]), ...]
train_ranker(examples).save("wording.ranker")
ranker = Ranker.load("wording.ranker")
best = ranker.rank([Candidate(text, features), ...], context=["When?"])[0].text
print(evaluate(ranker, other_examples))
"""

from ebl_nlg.ranking.evaluation import Comparison, evaluate
from ebl_nlg.ranking.examples import Candidate, Example, Scored, SearchScores
from ebl_nlg.ranking.neural.settings import PAPER, NeuralSettings
from ebl_nlg.ranking.ranker import Ranker
from ebl_nlg.ranking.training import RankerSettings, train_ranker

__all__ = [
    "PAPER",
    "Candidate",
    "Comparison",
    "Example",
    "NeuralSettings",
    "Ranker",
    "RankerSettings",
    "Scored",
    "SearchScores",
    "evaluate",
    "train_ranker",
]
