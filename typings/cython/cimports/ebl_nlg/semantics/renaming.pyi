from ebl_nlg.semantics.renaming import add_variable as add_variable
from ebl_nlg.semantics.renaming import copy_predication as copy_predication
from ebl_nlg.semantics.renaming import rename_variables as rename_variables
