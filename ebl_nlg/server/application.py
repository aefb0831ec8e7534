"""The ASGI application: each route validates its request and passes it to a worker."""

import functools
import importlib.resources
import os
from collections.abc import Iterable, Iterator
from http import HTTPStatus
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import Lifespan

from ebl_nlg.ebl.application.cascade import Mode
from ebl_nlg.server import schemas
from ebl_nlg.server.messages import Reply, build_error_reply, build_reply
from ebl_nlg.server.openapi import build_openapi_description
from ebl_nlg.server.origins import OriginGuard
from ebl_nlg.server.pool import WorkerPool
from ebl_nlg.server.reloading import GrammarReloader

MAX_BODY_BYTES = 1 << 20

_MAX_REPORTED_PROBLEMS = 5
_MEDIA_TYPES = frozendict({".html": "text/html", ".css": "text/css", ".js": "text/javascript"})
_HEADERS = frozendict({"X-Content-Type-Options": "nosniff", "Cache-Control": "no-store"})
_PAGE_HEADERS = _HEADERS | {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'"
}


def create_application(
    pool: WorkerPool, reloader: GrammarReloader, host_names: Iterable[str], lifespan: Lifespan[Any]
) -> Starlette:
    """Return the application. `host_names` are the allowed values of Host, besides loopback."""

    async def run_operation(name: str, model: type[BaseModel], request: Request) -> Response:
        parameters = await _read_parameters(request, model)
        affinity = None
        if isinstance(parameters, schemas.WorkbenchRequest):
            affinity = parameters.source, parameters.in_chart
        return _build_response(await pool.run_operation(name, parameters.model_dump(), affinity))

    async def get_status(_request: Request) -> Response:
        options = {
            "modes": get_args(Mode.__value__),
            "has_subgrammar": pool.settings.subgrammar is not None,
            "has_ranker": pool.settings.generator_options["ranker"] is not None,
            "default_mode": pool.settings.generator_options["mode"],
        }
        return _build_response(build_reply(reloader.get_status() | options))

    async def get_openapi_description(_request: Request) -> Response:
        return _build_response(build_reply(build_openapi_description()))

    routes = [
        Route(f"/{name}", functools.partial(run_operation, name, model), methods=methods)
        for name, (model, _, methods) in schemas.API_OPERATIONS.items()
    ]
    routes += [
        Route(f"/workbench/{name}", functools.partial(run_operation, name, model), methods=["POST"])
        for name, model in schemas.WORKBENCH_OPERATIONS.items()
    ]
    routes += [
        Route("/workbench/status", get_status),
        Route("/openapi.json", get_openapi_description),
    ]
    return Starlette(
        routes=[*routes, *_build_page_routes()],
        middleware=[
            Middleware(OriginGuard, host_names),
            Middleware(RequestBodyLimitMiddleware, MAX_BODY_BYTES),
        ],
        exception_handlers={HTTPException: _report_http_error},
        lifespan=lifespan,
    )


async def _read_parameters(request: Request, model: type[BaseModel]) -> BaseModel:
    """Return the JSON body of a POST, or else the query. Raise `HTTPException` if it is invalid."""
    try:
        if request.method == "POST":
            return model.model_validate_json(await request.body())
        query = request.query_params
        return model.model_validate({**query, "context": query.getlist("context")})
    except ValidationError as error:
        message = "; ".join(
            f"{'.'.join(map(str, problem['loc'])) or 'the body'}: {problem['msg']}"
            for problem in error.errors()[:_MAX_REPORTED_PROBLEMS]
        )
        raise HTTPException(HTTPStatus.BAD_REQUEST, message) from None
    except ClientDisconnect:
        raise HTTPException(HTTPStatus.BAD_REQUEST, "the body is incomplete") from None


def _build_page_routes() -> Iterator[Route]:
    """The page's files are read here, once, so no request causes a file to be opened."""

    async def get_file(content: bytes, media_type: str, _request: Request) -> Response:
        return Response(content, headers=_PAGE_HEADERS, media_type=media_type)

    for file in importlib.resources.files(__package__).joinpath("page").iterdir():
        if media_type := _MEDIA_TYPES.get(os.path.splitext(file.name)[1]):
            path = "/" if file.name == "index.html" else f"/page/{file.name}"
            yield Route(path, functools.partial(get_file, file.read_bytes(), media_type))


def _build_response(reply: Reply) -> Response:
    return Response(reply.body, reply.status, _HEADERS, "application/json")


async def _report_http_error(_request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    response = _build_response(build_error_reply(error.detail, error.status_code))
    response.headers.update(error.headers or {})
    return response
