from ebl_nlg.generation.triggers import TriggerIndex as TriggerIndex
