from ebl_nlg.semantics.patterns import Match as Match
from ebl_nlg.semantics.patterns import Pattern as Pattern
from ebl_nlg.semantics.patterns import PatternMatcher as PatternMatcher
from ebl_nlg.semantics.patterns import RelationPattern as RelationPattern
from ebl_nlg.semantics.patterns import TransferRule as TransferRule
from ebl_nlg.semantics.patterns import VariableCondition as VariableCondition
