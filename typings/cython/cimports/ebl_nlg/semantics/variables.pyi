from ebl_nlg.semantics.variables import VariableConstraint as VariableConstraint
from ebl_nlg.semantics.variables import VariableMapper as VariableMapper
