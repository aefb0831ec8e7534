# cython: language_level=3, boundscheck=False, wraparound=False
"""Finding the end of a SimpleMRS by counting brackets."""

import re

import cython

SURFACE = r'(?:<[-\d:#@ ]*+>\s*+)?(?:"(?:[^"\\]|\\.)*+"\s*+)?'
SECTION_NAME = r"(?i:L?TOP|INDEX|RELS|[HI]CONS)\s*+:"
OPENING = re.compile(rf"\[\s*+{SURFACE}{SECTION_NAME}")


def scan_brackets(line: str, start: cython.Py_ssize_t, depth: cython.Py_ssize_t) -> tuple[int, int]:
    """Scan `line` from `start` at bracket `depth`, and return the final offset and depth.

    Stop after the last bracket of the MRS, before the opening of another, or at the end of `line`.
    """
    size: cython.Py_ssize_t = len(line)
    i: cython.Py_ssize_t = start
    while i < size:
        character: cython.Py_UCS4 = line[i]
        if character not in '[]";':
            i += 1
        elif character == "[":
            token_start: cython.Py_ssize_t = _skip_spaces(line, i + 1)
            if (
                depth
                and token_start < size
                and line[token_start] in 'TtLlIiRrHh<"'
                and OPENING.match(line, i)
            ):
                return i, depth
            depth += 1
            i = _skip_predicate(line, token_start)
        elif character == '"':
            i = _skip_string(line, i + 1)
        elif character == ";":
            break
        else:
            i += 1
            depth -= 1
            if depth <= 0:
                return i, 0
    return size, depth


@cython.cfunc
def _skip_spaces(line: str, i: cython.Py_ssize_t) -> cython.Py_ssize_t:
    while i < len(line) and line[i] in " \t\xa0":
        i += 1
    return i


@cython.cfunc
def _skip_predicate(line: str, i: cython.Py_ssize_t) -> cython.Py_ssize_t:
    """Skip a surface predicate at `i`. That of an unknown word can contain any punctuation."""
    if i < len(line) and line[i] == "_":
        while i < len(line) and line[i] not in " \t\xa0\n":
            if line[i] == '"' and line[i - 1] == ">":  # A surface string follows the span.
                break
            i += 1
    return i


@cython.cfunc
def _skip_string(line: str, i: cython.Py_ssize_t) -> cython.Py_ssize_t:
    while i < len(line) and line[i] != '"':
        i += 2 if line[i] == "\\" else 1
    return i + 1
