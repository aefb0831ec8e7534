from ebl_nlg.semantics.simplemrs import decode as decode
