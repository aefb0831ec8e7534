"""The messages between the server and its own workers: pickles, each preceded by its length."""

import json
import pickle
import struct
from http import HTTPStatus
from typing import Any, NamedTuple

import attrs

from ebl_nlg.ebl.subgrammar import Subgrammar

HEADER = struct.Struct("<Q")
LOAD, COMPILE = "load", "compile"  # The operations that no request can name.


@attrs.frozen
class WorkerSettings:
    """`timeout` (seconds) and `megabytes` limit each request.

    `generator_options` has the other arguments of `Generator`. A request can override some.
    """

    subgrammar: Subgrammar | None
    timeout: float
    megabytes: float
    generator_options: dict[str, Any]


class Reply(NamedTuple):
    """The status code and the JSON body of a response."""

    status: int
    body: bytes


def build_reply(value: object, status: int = HTTPStatus.OK) -> Reply:
    return Reply(int(status), json.dumps(value, separators=(",", ":")).encode())


def build_error_reply(message: str, status: int) -> Reply:
    return build_reply({"status": "error", "error": message}, status)


def encode_message(value: object) -> bytes:
    payload = pickle.dumps(value)
    return HEADER.pack(len(payload)) + payload
