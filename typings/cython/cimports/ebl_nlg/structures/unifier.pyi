from ebl_nlg.structures.unifier import Unifier as Unifier
