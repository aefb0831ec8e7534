# cython: boundscheck=False, infer_types=True
"""Tokenise a sentence with the grammar's REPP rules, and track the character offsets.

PyDelphin's REPP gives inexact spans, and with many rules it takes longer than the parse.
"""

import unicodedata
from typing import Any, NamedTuple, TypeAlias

import cython

from ebl_nlg.chart.limits import ResourceLimiter
from ebl_nlg.errors import GrammarError, Location
from ebl_nlg.grammar import repp
from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.text.letters import normalise_text
from ebl_nlg.text.perl_regex import find_required_text
from ebl_nlg.text.timed_regex import TimedRegex

_WHITE_SPACE = r"[\s\x1c-\x1f\x85\xa0\x{2007}\x{202f}]+"
_BASE_LIMIT = 1000  # The limit on steps and on text length, plus 5 for each input character.
_MAX_CALL_DEPTH = 50

# The span of the sentence that a character is from, and the mask that it is under, if any.
Origin: TypeAlias = tuple[int, int, object]


class Form(NamedTuple):
    """The text of a token, and its character span in the original sentence."""

    text: str
    start: int
    end: int


@cython.final
@cython.cclass
class _Step:
    """One line of a REPP module. Its pattern is compiled when a sentence first needs it."""

    operator: str
    operand: str
    replacement: tuple[Any, ...]
    location: Location
    is_call: cython.bint
    required_text: str
    patterns: list[Any]  # For a search from the start of the sentence, and from a later offset.

    def __init__(self, record: repp.Step) -> None:
        self.operator, self.operand, self.replacement, file, line = record
        self.location = Location(file, line)
        self.is_call = self.operator in (repp.CALL_GROUP, repp.CALL_MODULE)
        self.required_text = find_required_text(self.operand)
        self.patterns = [None, None]

    @cython.cfunc
    def get_pattern(self, is_continuation: cython.bint) -> Any:
        """Return the compiled pattern. If `is_continuation`, its `^` never matches."""
        if self.patterns[is_continuation] is None:
            if is_continuation and "^" not in self.operand.replace("[^", ""):
                self.patterns[1] = self.get_pattern(False)
            else:
                pattern = TimedRegex(self.operand, matches_start=not is_continuation)
                self.patterns[is_continuation] = pattern
        return self.patterns[is_continuation]


@cython.final
@cython.cclass
class _RewriteBuffer:
    """The partly rewritten sentence, with the origin of each character."""

    text: str
    origins: list[Origin]
    remaining_steps: cython.Py_ssize_t
    max_length: cython.Py_ssize_t
    has_masks: cython.bint
    limiter: Any  # A `ResourceLimiter`, or None.

    def __init__(self, sentence: str, limiter: ResourceLimiter | None) -> None:
        self.limiter = limiter
        self.text = normalise_text(sentence)
        self.origins = _align_characters(sentence, self.text)
        self.remaining_steps = self.max_length = _BASE_LIMIT + 5 * len(sentence)

    def apply_mask(self, rule: _Step) -> None:
        """Mask each match of `rule`. A mask that overlaps a match is merged with it."""
        for match in rule.get_pattern(False).find_matches(self.text, self.limiter):
            self.has_masks = True
            start, end = match.span()
            overlapped = {origin[2] for origin in self.origins[start:end] if origin[2]}
            self.origins = [
                (*origin[:2], match) if start <= index < end or origin[2] in overlapped else origin
                for index, origin in enumerate(self.origins)
            ]

    @cython.cfunc
    def apply_rewrite(self, rule: _Step) -> object:
        """Replace each match of `rule`, from left to right.

        As in ACE, each search sees only the text after the previous match, and `^` matches
        for as long as the rewritten text before that point is empty.
        """
        offset: cython.Py_ssize_t = 0
        while match := rule.get_pattern(offset > 0).search(self.text[offset:], self.limiter):
            start: cython.Py_ssize_t = offset + match.start()
            end: cython.Py_ssize_t = offset + match.end()
            text, origins = self._build_replacement(match, offset, rule.replacement)
            is_empty_at_offset, offset = end == offset, end
            if not (self.has_masks and self._violates_mask(start, end, origins)):
                self.text = self.text[:start] + text + self.text[end:]
                self.origins[start:end] = origins
                offset = start + len(text)
            if len(self.text) > self.max_length:
                raise _build_termination_error(rule)
            if offset >= len(self.text):
                break
            offset += is_empty_at_offset  # The same empty match would otherwise repeat.
        return None

    @cython.cfunc
    def _build_replacement(
        self, match: Any, offset: int, parts: tuple[Any, ...]
    ) -> tuple[str, list[Origin]]:
        """Return the replacement text for `match`, and the origin of each character.

        A literal part originates from the text between the adjacent groups. The positions of
        `match` count from `offset`.
        """
        spans = [
            (offset + match.start(part), offset + match.end(part))
            if isinstance(part, int) and match[part] is not None
            else (-1, -1)
            for part in parts
        ]
        text, origins, consumed_end = "", [], offset + match.start()
        for index, part in enumerate(parts):
            if isinstance(part, str):
                later_starts = [span[0] for span in spans[index:] if span[0] >= 0]
                after = later_starts[0] if later_starts else offset + match.end()
                text += part
                origins += [self._merge_origins(consumed_end, after)] * len(part)
            elif spans[index][0] >= 0:
                start, consumed_end = spans[index]
                text += self.text[start:consumed_end]
                origins += self.origins[start:consumed_end]
        return text, origins

    @cython.cfunc
    def _merge_origins(self, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> Origin:
        replaced = [self.origins[index] for index in range(start, end) if self.text[index] != " "]
        if replaced:
            return replaced[0][0], max(replaced[0][1], replaced[-1][1]), None
        offset = self.origins[end - 1][1] if end else 0
        return offset, offset, None

    def _violates_mask(self, start: int, end: int, new: list[Origin]) -> bool:
        """Return True if replacing `start:end` by `new` deletes or splits masked characters."""
        before, after = self.origins[max(0, start - 1) : start], self.origins[end : end + 1]
        old = self.origins[start:end]
        return _list_masked_origins(before + old + after) != _list_masked_origins(
            before + new + after
        )


class Tokeniser:
    """Without a preprocessor, tokens are separated by white space. Forms are in NFC."""

    def __init__(self, grammar: Grammar) -> None:
        groups, separator = grammar.preprocessor
        self._groups = {name: [*map(_Step, steps)] for name, steps in groups.items()}
        self._separator = TimedRegex(separator or _WHITE_SPACE)

    def tokenise(self, sentence: str, limiter: ResourceLimiter | None = None) -> list[Form]:
        """The result is incomplete if `limiter` is exhausted. May raise `RegexTimeoutError`."""
        buffer = _RewriteBuffer(sentence.replace("\n", " ").replace("\r", " "), limiter)
        self._run_group(buffer, repp.MAIN_MODULE, 0)
        forms: list[Form] = []
        left: cython.Py_ssize_t
        right: cython.Py_ssize_t
        previous_end = 0
        for left, right in _split_tokens(self._separator, buffer.text, limiter):
            text = buffer.text[left:right]
            start, end, _ = buffer.origins[left]
            for index in range(left + 1, right):
                start, end = (
                    min(start, buffer.origins[index][0]),
                    max(end, buffer.origins[index][1]),
                )
            # If a rule produced several tokens, narrow each span to its literal occurrence.
            offset = sentence.find(text, max(start, previous_end), end)
            if offset >= 0:
                start, end = offset, offset + len(text)
            forms.append(tuple.__new__(Form, (text, start, end)))
            previous_end = end
        return forms

    def _run_group(self, buffer: _RewriteBuffer, name: str, depth: int) -> None:
        step: _Step
        for step in self._groups.get(name, ()):
            if step.is_call:
                self._run_call(buffer, step, depth)
            elif step.required_text not in buffer.text:
                continue
            elif step.operator == repp.MASK:
                buffer.apply_mask(step)
            else:
                buffer.apply_rewrite(step)

    def _run_call(self, buffer: _RewriteBuffer, call: _Step, depth: int) -> None:
        """Run a module once, or a numbered group until the text no longer changes."""
        while buffer.limiter is None or not buffer.limiter.poll_clock():
            buffer.remaining_steps -= 1
            if depth > _MAX_CALL_DEPTH or buffer.remaining_steps < 0:
                raise _build_termination_error(call)
            previous_text = buffer.text
            self._run_group(buffer, call.operand, depth + 1)
            if call.operator == repp.CALL_MODULE or buffer.text == previous_text:
                return


def _list_masked_origins(origins: list[Origin]) -> list[tuple[Origin, bool]]:
    masks = [None, *(origin[2] for origin in origins)]
    return [
        (origin, origin[2] is masks[index]) for index, origin in enumerate(origins) if origin[2]
    ]


def _align_characters(sentence: str, normalised: str) -> list[Origin]:
    """Return the span of `sentence` for each character of `normalised`, which is its NFC."""
    if sentence == normalised:
        return [(index, index + 1, None) for index in range(len(sentence))]
    origins: list[Origin] = []
    start = 0
    for end in range(1, len(sentence) + 1):
        cluster, following = normalise_text(sentence[start:end]), sentence[end : end + 1]
        is_followed_by_mark = following and unicodedata.category(following).startswith("M")
        if not is_followed_by_mark and normalised.startswith(cluster, len(origins)):
            origins += [(start, end, None)] * len(cluster)
            start = end
    return origins


def _split_tokens(separator: Any, text: str, limiter: Any) -> list[tuple[int, int]]:
    """Return each span of a token. As in ACE, a search sees only the text after the last match."""
    spans = []
    start = 0
    while start < len(text):
        match = separator.search(text[start:], limiter)
        if match is not None and not match.end():
            matches = separator.find_matches(text[start:], limiter)
            later_matches = [other for other in matches if other.end()]
            match = later_matches[0] if later_matches else None
        length, consumed = match.span() if match else (len(text) - start, len(text))
        if length:
            spans.append((start, start + length))
        start += consumed
    return spans


def _build_termination_error(step: _Step) -> GrammarError:
    return GrammarError("the preprocessor does not terminate on this sentence", step.location)
