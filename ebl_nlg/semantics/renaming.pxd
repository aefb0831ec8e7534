from ebl_nlg.semantics.mrs cimport Mrs, Predication

cpdef str add_variable(str sort, tuple properties, dict variables)
cpdef Predication copy_predication(Predication ep, str label, dict arguments)
cpdef Mrs rename_variables(Mrs mrs, dict renaming, dict variables)
