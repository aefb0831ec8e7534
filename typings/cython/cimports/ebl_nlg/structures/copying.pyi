from ebl_nlg.structures.copying import Copier as Copier
from ebl_nlg.structures.copying import Restrictor as Restrictor

AT_ROOT: int
ANYWHERE: int
