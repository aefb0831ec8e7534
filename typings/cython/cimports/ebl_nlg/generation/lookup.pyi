from ebl_nlg.generation.lookup import LexicalLookup as LexicalLookup
