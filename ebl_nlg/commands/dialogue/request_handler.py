"""The request loop of `dialogue respond`, which also realises the MRSs that a line supplies."""

import itertools
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import attrs

from ebl_nlg.api.generator import Generator
from ebl_nlg.api.string_filter import StringFilter
from ebl_nlg.corpus.lines import describe_encoding_error, open_lines
from ebl_nlg.dialogue.reading import ErrorHandler, parse_json_object
from ebl_nlg.dialogue.requests import Request, get_request_id
from ebl_nlg.dialogue.responder import Responder, Source
from ebl_nlg.errors import InputError, Location
from ebl_nlg.files import PathLike
from ebl_nlg.grammar.grammar import load_grammar
from ebl_nlg.ranking import Candidate, Scored

_MAX_REALISATIONS_PER_MRS = 50
_MIN_CHECKED_RESPONSES = 100  # Of responses, to check against a controlled language.


@attrs.frozen
class Response:
    """The result for one input line. `responses` holds the best strings, in order."""

    id: object
    status: str  # As for generation: ok, none, limit or error.
    responses: Sequence[Scored]
    ms: float
    error: str | None = None


@attrs.define
class RequestHandler:
    """Handles input lines. Without a `generator`, MRSs are realised with the bundled grammar."""

    responder: Responder
    report_error: ErrorHandler
    n: int = 1
    source: Source | None = None
    nbest: Mapping[int, Sequence[Candidate]] | None = None  # By input index, counting from 0.
    generator: Generator | None = None

    @cached_property
    def _string_filter(self) -> StringFilter | None:
        generator = self.generator
        is_needed = generator and (generator.is_controlled or generator.prefer_unambiguous)
        return StringFilter(generator) if generator and is_needed else None

    def handle_json_lines(self, sources: Sequence[PathLike]) -> Iterator[Response]:
        """Yield a result for each non-blank line of `sources`, as soon as the line is read."""
        self.responder.resolve_source(self.source)
        non_blank = ((line, location) for line, location in _read_lines(sources) if line.strip())
        for input_index, (line, location) in enumerate(non_blank):
            yield self._handle_line(line, input_index, location, parse_json_object)

    def handle_chat_turns(self, sources: Sequence[PathLike]) -> Iterator[Response]:
        """Respond to plain turns, with the previous response as context. A blank line resets it."""
        self.responder.resolve_source(self.source)
        previous_response: list[str] = []
        input_indices = itertools.count()

        def parse_line(turn: str) -> dict[str, Any]:
            return {"context": [*previous_response, turn]}

        for line, location in _read_lines(sources):
            if line.strip():
                response = self._handle_line(line, next(input_indices), location, parse_line)
                previous_response[:] = [scored.text for scored in response.responses[:1]]
                yield response
            else:
                previous_response.clear()

    def _handle_line(
        self,
        line: str,
        input_index: int,
        location: Location,
        parse_line: Callable[[str], dict[str, Any]],
    ) -> Response:
        start_time = time.perf_counter()
        identifier: object = input_index + 1
        error_message = None

        def warn(message: str) -> None:
            self.report_error(InputError(message, location))

        try:
            if encoding_error := describe_encoding_error(line):
                raise InputError(encoding_error)
            fields = parse_line(line)
            identifier = get_request_id(fields, identifier)
            status, responses = self._handle_request(
                Request.from_fields(fields, warn), input_index, warn
            )
        except InputError as error:
            warn(error.message)
            status, responses, error_message = "error", [], f"{location}: {error.message}"
        return Response(
            identifier, status, responses, 1000 * (time.perf_counter() - start_time), error_message
        )

    def _handle_request(
        self, request: Request, input_index: int, warn: Callable[[str], None]
    ) -> tuple[str, list[Scored]]:
        candidates: list[Candidate | str] = [
            *request.candidates,
            *(self.nbest or {}).get(input_index, ()),
        ]
        reached_limit, generated = False, set[str]()
        for mrs_number, mrs in enumerate(request.mrs_inputs, 1):
            self.generator = self.generator or Generator(load_grammar())
            result = self.generator.generate(mrs, n=_MAX_REALISATIONS_PER_MRS)
            candidates += result.strings
            generated.update(result.strings)
            reached_limit |= result.status == "limit"
            if not result.strings:
                warn(f"MRS {mrs_number} gives no string: {result.reason}")
        n = (
            self.n
            if self._string_filter is None
            else max(self.n, len(candidates), _MIN_CHECKED_RESPONSES)
        )
        if request.uses_model_source and self.nbest is None:
            responses = self.responder.respond(request.context, n=n, source=self.source)
        else:
            responses = self.responder.choose(request.context, candidates, n=n)
        if self._string_filter is not None and responses:
            by_text = {scored.text: scored for scored in responses}
            texts, limit = self._string_filter.select_strings(by_text, self.n, generated)
            responses, reached_limit = [by_text[t] for t in texts], reached_limit or bool(limit)
            if not texts:
                warn(f"the controlled language has none of the {len(by_text)} candidates")
        return "limit" if reached_limit else "ok" if responses else "none", responses


def _read_lines(sources: Sequence[PathLike]) -> Iterator[tuple[str, Location]]:
    for source in sources:
        with open_lines(source) as lines:
            yield from ((line, lines.get_location()) for line in lines)
