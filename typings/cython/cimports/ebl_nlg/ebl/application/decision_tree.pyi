from ebl_nlg.ebl.application.decision_tree import DecisionTree as DecisionTree
