"""A worker process. It answers messages on its standard streams until its input is closed."""

import contextlib
import functools
import gc
import os
import pickle
import sys
import traceback
from collections.abc import Callable, Mapping
from http import HTTPStatus
from typing import Any

from ebl_nlg.errors import EblError
from ebl_nlg.files.image import Image
from ebl_nlg.grammar.grammar import Grammar, load_grammar
from ebl_nlg.semantics.variables import UnrealisableError
from ebl_nlg.server import messages, web_api
from ebl_nlg.server.messages import Reply, WorkerSettings, build_error_reply, build_reply
from ebl_nlg.server.revisions import GrammarRevision, create_revision
from ebl_nlg.server.services import GrammarServices, JsonObject
lazy from ebl_nlg.server.workbench import Workbench

if sys.platform == "linux":
    import resource

# A search stops at its own memory limit. The process may use this much more, for everything else.
_RESERVE_MEGABYTES = 3072
_GC_THRESHOLD = 50_000
_RECURSION_LIMIT = 10_000  # An AVM is as deep as its longest list.

_API_OPERATIONS: Mapping[str, Callable[[GrammarServices, JsonObject], JsonObject]] = frozendict(
    parse=web_api.parse_sentence, generate=web_api.generate_strings, render=web_api.render_records
)


class _RequestHandler:
    def __init__(self, image: bytes, settings: WorkerSettings) -> None:
        self._services = GrammarServices(Grammar(Image(image)), settings)

    @functools.cached_property
    def _workbench(self) -> Workbench:
        return Workbench(self._services)

    def run_operation(self, operation: str, request: JsonObject) -> Reply:
        """`operation` is a key of `_API_OPERATIONS`, or the name of a method of `Workbench`."""
        try:
            if operation in _API_OPERATIONS:
                return build_reply(_API_OPERATIONS[operation](self._services, request))
            return build_reply(getattr(self._workbench, operation)(request))
        except (EblError, UnrealisableError) as error:
            return build_error_reply(str(error), HTTPStatus.BAD_REQUEST)
        except MemoryError:
            message = "the request exceeded the worker's memory limit"
            return build_error_reply(message, HTTPStatus.SERVICE_UNAVAILABLE)
        except Exception as error:
            traceback.print_exc()
            return build_error_reply(f"internal error: {error!r}", HTTPStatus.INTERNAL_SERVER_ERROR)


def _compile_grammar(config_path: str) -> GrammarRevision | EblError:
    try:
        return create_revision(load_grammar(config_path))
    except EblError as error:
        return error


def _limit_memory(megabytes: float) -> None:
    if sys.platform == "linux":
        _, hard_limit = resource.getrlimit(resource.RLIMIT_DATA)
        with contextlib.suppress(ValueError, OverflowError):  # The hard limit is lower already.
            limit = int(megabytes + _RESERVE_MEGABYTES) << 20
            resource.setrlimit(resource.RLIMIT_DATA, (limit, hard_limit))


def run_worker() -> None:
    requests, replies = sys.stdin.buffer, os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # Other output must not corrupt a reply.
    gc.set_threshold(_GC_THRESHOLD)
    sys.setrecursionlimit(_RECURSION_LIMIT)
    handler: _RequestHandler
    while header := requests.read(messages.HEADER.size):
        operation, argument = pickle.loads(requests.read(*messages.HEADER.unpack(header)))
        reply: Any = None
        if operation == messages.LOAD:
            image, settings = argument
            _limit_memory(settings.megabytes)
            handler = _RequestHandler(image, settings)
            gc.collect()  # The previous revision has reference cycles.
        elif operation == messages.COMPILE:
            reply = _compile_grammar(argument)
        else:
            reply = handler.run_operation(operation, argument)
        replies.write(messages.encode_message(reply))
        replies.flush()


if __name__ == "__main__":
    with contextlib.suppress(BrokenPipeError, KeyboardInterrupt):
        run_worker()
