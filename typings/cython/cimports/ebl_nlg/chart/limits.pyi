from ebl_nlg.chart.limits import ArenaAllocator as ArenaAllocator
from ebl_nlg.chart.limits import ResourceLimiter as ResourceLimiter
