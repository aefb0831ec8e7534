from ebl_nlg.structures.lists import ListReader as ListReader
