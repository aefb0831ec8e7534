import subprocess
import sys

import lemminflect
import pytest

from ebl_nlg.english import dictionary


@pytest.mark.parametrize("word", ["be", "saw", "leaves", "staff", "better", "zorb", "naïve", ""])
def test_image_has_the_entries_of_lemminflect(word):
    assert dictionary.get_lemmas(word) == lemminflect.getAllLemmas(word)
    assert dictionary.get_inflections(word) == lemminflect.getAllInflections(word)


def test_cached_image_needs_no_import_of_lemminflect():
    dictionary.get_lemmas("mice")
    script = (
        "import sys; from ebl_nlg.english.inflection import inflect_word;"
        "print(inflect_word('mouse', 'NNS'), 'lemminflect' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script]).split() == [b"mice", b"False"]
