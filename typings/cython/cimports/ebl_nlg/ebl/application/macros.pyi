from ebl_nlg.ebl.application.macros import Macro as Macro
