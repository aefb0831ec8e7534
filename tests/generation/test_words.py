import sys

from ebl_nlg.generation.words import Inflector


def test_suppletion_cache_is_bounded(toy):
    inflector, initial_block_count = Inflector(toy().morphology), sys.getallocatedblocks()
    for index in range(100_000):
        assert inflector.find_suppletive_rules((f"name{index}",)) == ()
    assert sys.getallocatedblocks() - initial_block_count < 50_000
