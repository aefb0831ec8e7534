from ebl_nlg.ebl.beam.builder import EdgeBuilder as EdgeBuilder
