from ebl_nlg.chart.packing import Packer as Packer
