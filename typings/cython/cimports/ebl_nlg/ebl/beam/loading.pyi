from ebl_nlg.ebl.beam.loading import CandidateLoader as CandidateLoader
