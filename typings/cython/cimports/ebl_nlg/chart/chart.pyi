from ebl_nlg.chart.chart import Chart as Chart
