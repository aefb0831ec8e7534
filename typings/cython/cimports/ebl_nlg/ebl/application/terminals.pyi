from ebl_nlg.ebl.application.terminals import TerminalCandidate as TerminalCandidate
from ebl_nlg.ebl.application.terminals import TerminalLookup as TerminalLookup
