from ebl_nlg.chart.roots import RootChecker as RootChecker
