"""The features in the file of a maximum-entropy model, which `chart.maxent` describes."""

import re

from ebl_nlg.lazy_patterns import compile_lazily

# Its groups are the number of ancestors, the names and the weight.
FEATURE_PATTERN = compile_lazily(
    r"^[ \t]*\(\d+\) +\[[12] \((\d+)\) (.*)\] +(-?\d+\.?\d*(?:e[-+]?\d+)?)(?=\s|$)", re.MULTILINE
)
NO_FEATURE_MESSAGE = "the model has no feature such as '(0) [1 (0) mother daughter] 0.5'"
