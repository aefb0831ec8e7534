"""Reading tables of irregular forms, such as `irregs.tab`."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ebl_nlg.errors import Location
from ebl_nlg.text.letters import normalise_text


class IrregularForm(NamedTuple):
    """One row. `rule` is the rule's name in the grammar; `written_rule` is the field as written."""

    form: str
    rule: str
    stem: str
    written_rule: str
    file: str
    line: int

    @property
    def location(self) -> Location:
        return Location(self.file, self.line)


def read_irregular_forms(
    text: str, file: str, rule_suffix: str, warnings: list[str]
) -> Iterator[IrregularForm]:
    """Yield each row of a table. A row with too few fields is skipped, and added to `warnings`."""
    for line_number, line in enumerate(text.split("\n"), 1):
        fields = line.partition(";")[0].split()
        if not fields or fields[0].startswith('"'):
            continue
        if len(fields) < 3:
            warnings.append(
                f"{Location(file, line_number)}: expected a form, a rule and a stem, "
                f"but found '{' '.join(fields)}'; the row is ignored"
            )
            continue
        form, rule, stem = fields[:3]
        yield IrregularForm(form, (rule + rule_suffix).lower(), stem, rule, file, line_number)


def index_by_stem(rows: Iterable[IrregularForm]) -> dict[str, tuple[tuple[str, str], ...]]:
    """Map each stem, in NFC, to its (rule, form) pairs, in the order of `rows`."""
    index: dict[str, tuple[tuple[str, str], ...]] = {}
    for row in rows:
        stem = normalise_text(row.stem)
        index[stem] = (*index.get(stem, ()), (row.rule, row.form))
    return index
