from ebl_nlg.chart.productions import Production as Production
