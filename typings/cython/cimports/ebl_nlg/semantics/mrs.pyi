from ebl_nlg.semantics.mrs import Mrs as Mrs
from ebl_nlg.semantics.mrs import Predication as Predication
from ebl_nlg.semantics.mrs import get_variable_sort as get_variable_sort
from ebl_nlg.semantics.mrs import normalise_predicate as normalise_predicate
