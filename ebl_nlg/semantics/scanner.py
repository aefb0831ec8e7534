# cython: language_level=3, boundscheck=False, wraparound=False, auto_pickle=False
"""The tokens of SimpleMRS, read from a string's UTF-8 bytes.

A zero byte follows the text and ends every loop. A token that was seen before costs no allocation.
"""

import re
from collections.abc import Callable
from typing import Any

import cython
from cython.cimports.cpython.bytes import PyBytes_AS_STRING, PyBytes_GET_SIZE
from cython.cimports.cpython.unicode import PyUnicode_AsUTF8AndSize
from cython.cimports.libc.string import memcmp, memcpy, strcspn, strncmp, strspn

from ebl_nlg.errors import InputError, Location

_HASH_MULTIPLIER = cython.declare(cython.ulonglong, 0x2545F4914F6CDD1D)
_SLOT_COUNT = cython.declare(cython.uint, 4096)
_MAX_CACHED_LENGTH = cython.declare(cython.Py_ssize_t, 400)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _hash_bytes(start: cython.p_const_uchar, length: cython.Py_ssize_t) -> cython.uint:
    end: cython.p_const_uchar = start + length
    state: cython.ulonglong = 0
    word: cython.ulonglong = 0
    while start + 8 <= end:
        memcpy(cython.address(word), start, 8)
        state = (state ^ word) * _HASH_MULTIPLIER
        state, start = state ^ state >> 32, start + 8
    while start != end:
        state, start = state * 33 + start[0], start + 1
    high_bits: cython.uint = state * _HASH_MULTIPLIER >> 40
    return high_bits


@cython.cclass
class TokenCache:
    """Caches the results of `decode_token` by token bytes, in a fixed-size direct-mapped table."""

    def __init__(self, decode_token: Callable[[str], object]) -> None:
        self.decode_token = decode_token
        self.keys = [b"\0"] * _SLOT_COUNT
        self.values: list[object] = [None] * _SLOT_COUNT

    def get(self, start: cython.p_const_uchar, length: cython.Py_ssize_t) -> Any:
        slot: cython.uint = _hash_bytes(start, length) % _SLOT_COUNT
        cached_key = self.keys[slot]
        if PyBytes_GET_SIZE(cached_key) == length and not memcmp(
            PyBytes_AS_STRING(cached_key), start, length
        ):
            return self.values[slot]
        key: bytes = start[:length]
        value = self.decode_token(key.decode())
        if length <= _MAX_CACHED_LENGTH:
            self.keys[slot] = key
            self.values[slot] = value
        return value


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _is_in_word(byte: cython.uchar) -> cython.bint:
    return byte > ord(" ") and byte not in b'[]<>:"'


@cython.cclass
class Scanner:
    """A position in a text. Each method that reads a token first skips white space."""

    def start(self, source: str) -> cython.int:
        self.source = source  # Owns the bytes.
        self.size = self.position = self.token_start = 0
        self.text = cython.cast(
            cython.p_const_uchar, PyUnicode_AsUTF8AndSize(source, cython.address(self.size))
        )
        return 0

    def peek(self) -> cython.uchar:
        """Move to the next token, and return its first byte."""
        while 0 < self.text[self.position] <= ord(" ") or self.text[self.position] == ord(";"):
            if self.text[self.position] == ord(";"):
                self.skip_line()
            else:
                self.position += 1
        self.token_start = self.position
        byte: cython.uchar = self.text[self.position]
        return byte

    def accept(self, expected: cython.uchar) -> cython.bint:
        if self.peek() != expected:
            return False
        self.position += 1
        return True

    def skip_line(self) -> cython.void:
        self.position += strcspn(cython.cast(cython.p_const_char, self.text) + self.position, b"\n")

    def skip_comments(self) -> cython.void:
        """Skip comments and the lines that ACE prints around an MRS."""
        while self.peek() not in b"[\0":
            line: cython.p_const_char = cython.cast(cython.p_const_char, self.text) + self.position
            if line[0] != ord("#") and strncmp(line, b"SENT:", 5) and strncmp(line, b"NOTE:", 5):
                return
            self.skip_line()

    def skip_string(self) -> cython.int:
        self.position += 1
        while self.text[self.position] != ord('"'):
            if self.text[self.position] == ord("\\"):
                self.position += 1
            if self.text[self.position] in b"\n\0":
                raise self.build_error('this string is not closed with " on its line')
            self.position += 1
        self.position += 1
        return 0

    def measure_span(self) -> cython.Py_ssize_t:
        """Return the length of the span, such as `<0:3>`, at this position, or 0."""
        cursor: cython.p_const_char = cython.cast(cython.p_const_char, self.text) + self.position
        if cursor[0] != ord("<"):
            return 0
        content_length: cython.Py_ssize_t = strspn(cursor + 1, b"0123456789:-#@ ")
        return content_length + 2 if cursor[content_length + 1] == ord(">") else 0

    def skip_surface(self) -> cython.int:
        """Skip a span and a surface string, if present."""
        self.peek()
        self.position += self.measure_span()
        if self.peek() == ord('"'):
            self.skip_string()
        return 0

    def read_word(self, cache: TokenCache) -> Any:
        self.peek()
        cursor: cython.p_const_uchar = self.text + self.position
        while _is_in_word(cursor[0]):
            cursor += 1
        self.position = cursor - self.text
        return cache.get(self.text + self.token_start, self.position - self.token_start)

    def read_value(self, cache: TokenCache) -> Any:
        """Read a quoted string or a word."""
        if self.peek() != ord('"'):
            return self.read_word(cache)
        self.skip_string()
        return cache.get(self.text + self.token_start, self.position - self.token_start)

    def read_predicate(self, cache: TokenCache) -> Any:
        """Read a predicate. One made from an unknown word can contain any punctuation."""
        if self.peek() == ord('"'):
            return self.read_value(cache)
        while self.text[self.position] > ord(" ") and (
            self.text[self.position] != ord("<") or not self.measure_span()
        ):
            self.position += 1
        return cache.get(self.text + self.token_start, self.position - self.token_start)

    def read_bracketed(self, cache: TokenCache) -> Any:
        """Read from just after a `[` through the next `]`."""
        start: cython.p_const_uchar = self.text + self.position
        length: cython.Py_ssize_t = strcspn(cython.cast(cython.p_const_char, start), b"]")
        value = cache.get(start, length)
        if not start[length]:
            raise ValueError("the ']' after its properties is missing")
        self.position += length + 1
        return value

    def build_error(self, message: str) -> InputError:
        """Return an error with `message`, located at the start of the latest token."""
        prefix: str = self.text[: self.token_start].decode("utf-8")
        if self.token_start == self.size:
            prefix = prefix.rstrip()
        column = len(prefix) - prefix.rfind("\n")
        return InputError(message, Location("", prefix.count("\n") + 1, column))

    def build_unexpected_token_error(self, expectation: str) -> InputError:
        rest: str = self.text[self.token_start : self.size].decode("utf-8")
        match = re.match(r"[^ \t\r\n]{1,40}", rest)
        return self.build_error(
            f"{expectation}, but found {repr(match[0]) if match else 'the end'}"
        )
