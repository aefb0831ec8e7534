from ebl_nlg.semantics.comparison import MrsMatcher as MrsMatcher
from ebl_nlg.semantics.comparison import sort_by_connectivity as sort_by_connectivity
