"""The OpenAPI description of the Web API, derived from its schemas."""

import functools
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from ebl_nlg.server.schemas import API_OPERATIONS, ErrorResponse
from ebl_nlg.version import VERSION

_REFERENCE = "#/components/schemas/{model}"


@functools.cache
def build_openapi_description() -> dict[str, Any]:
    models = [*(operation.request, operation.response) for operation in API_OPERATIONS.values()]
    models.append(ErrorResponse)
    _, schema = models_json_schema(
        [(model, "validation") for model in models], ref_template=_REFERENCE
    )
    definitions = schema["$defs"]
    paths: dict[str, dict[str, Any]] = {}
    for name, (request, response, methods) in API_OPERATIONS.items():
        request_schema = definitions[request.__name__]
        inputs: dict[str, dict[str, Any]] = {
            "GET": {"parameters": _list_query_parameters(request_schema)},
            "POST": {"requestBody": {"required": True, **_describe_content(request)}},
        }
        responses = {
            "200": _describe_content(response),
            "default": _describe_content(ErrorResponse),
        }
        paths[f"/{name}"] = {
            method.lower(): {
                "operationId": f"{name}_by_{method.lower()}",
                "summary": request_schema["description"],
                "responses": responses,
                **inputs[method],
            }
            for method in methods
        }
    return {
        "openapi": "3.1.0",
        "info": {"title": "ebl-nlg", "version": VERSION},
        "paths": paths,
        "components": {"schemas": definitions},
    }


def _list_query_parameters(schema: dict[str, Any]) -> list[dict[str, Any]]:
    return [
        {"name": name, "in": "query", "required": name in schema["required"], "schema": field}
        for name, field in schema["properties"].items()
    ]


def _describe_content(model: type[BaseModel]) -> dict[str, Any]:
    schema = {"$ref": _REFERENCE.format(model=model.__name__)}
    return {"description": model.__doc__, "content": {"application/json": {"schema": schema}}}
