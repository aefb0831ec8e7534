from ebl_nlg.ebl.beam.forms import FormBuilder as FormBuilder
from ebl_nlg.ebl.beam.forms import Stem as Stem
from ebl_nlg.ebl.beam.forms import WordForm as WordForm
