"""A small transfer grammar, and rules and MRSs for it."""

from pathlib import Path

from tests.toys import write_toy

DOG = '"dog" LBL: h4 ARG0: x3 [ x NUM: sg ]'
RUN = '"run" LBL: h1 ARG0: e2 ARG1: x3'


def write_transfer_toy(directory, *rules, **additions):
    """Copy the grammar with `rules`, named rule0 and so on, and return its config file's path."""
    text = "\n".join(f"rule{index} := {rule}." for index, rule in enumerate(rules))
    return write_toy(directory, Path(__file__).with_name("toy_transfer"), rules=text, **additions)


def build_renaming_rule(old, new, rule_type="rule"):
    return f"""{rule_type} &
        [ INPUT.RELS < [ PRED "{old}" ] >, OUTPUT.RELS < +copy+ & [ PRED "{new}" ] > ]"""


def build_dogs(count):
    """Return `count` "dog" EPs, no two of which are interchangeable."""
    return [f'"dog" LBL: h{index}0 ARG0: x{index}1 ARG1: x{index + 1}1' for index in range(count)]
