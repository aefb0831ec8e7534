from ebl_nlg.semantics.mrs cimport Mrs, Predication
from ebl_nlg.semantics.scanner cimport TokenCache, Scanner

cpdef Mrs decode(str text)
