from ebl_nlg.grammar.signs import Entry as Entry
from ebl_nlg.grammar.signs import Rule as Rule
from ebl_nlg.grammar.signs import Sign as Sign
from ebl_nlg.grammar.signs import SignReader as SignReader
