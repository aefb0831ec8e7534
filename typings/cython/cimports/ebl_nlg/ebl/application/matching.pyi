from ebl_nlg.ebl.application.matching import TemplateMatcher as TemplateMatcher
