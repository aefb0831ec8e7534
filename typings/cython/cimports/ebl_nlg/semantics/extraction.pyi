from ebl_nlg.semantics.extraction import MrsExtractor as MrsExtractor
