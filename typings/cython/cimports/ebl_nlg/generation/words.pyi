from ebl_nlg.generation.words import Inflector as Inflector
from ebl_nlg.generation.words import WordBuilder as WordBuilder
