from ebl_nlg.semantics.scanner import Scanner as Scanner
from ebl_nlg.semantics.scanner import TokenCache as TokenCache
