"""The requests and responses, for validation and for the OpenAPI description."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from ebl_nlg.api.results import Status
from ebl_nlg.ebl.application.cascade import Mode
from ebl_nlg.rendering.dates import DateOrder
from ebl_nlg.rendering.numbers import DecimalMark
from ebl_nlg.rendering.transforms import Tense

MAX_RESULTS = 1000
MAX_RECORDS = 10_000
_MAX_NAME_LENGTH = 1000
_MAX_UNITS = 256
_MAX_DAUGHTERS = 8

_NOTATION_ALIASES = frozendict(
    {"null": None, "false": None, "0": None, "": None, "true": "json", "1": "json"}
)


def _resolve_notation(value: object) -> object:
    return _NOTATION_ALIASES.get(str(value).lower(), value)


_Notation = BeforeValidator(_resolve_notation)
type _Name = Annotated[str, Field(max_length=_MAX_NAME_LENGTH)]


class _Request(BaseModel):
    model_config = ConfigDict(extra="forbid")


class _Search(_Request):
    input: str = Field(description="A sentence for parsing, or an MRS for generation.")
    results: int = Field(1, ge=1, le=MAX_RESULTS, description="The maximum number of results.")
    roots: _Name = Field("", description="Root instances, separated by spaces or commas.")
    timeout: float | None = Field(None, gt=0, description="Seconds; at most the server's limit.")


class _GenerationOptions(_Request):
    mode: Mode | None = Field(None, description="Default: the server's `--mode`.")
    context: list[str] = Field([], description="Earlier turns for the ranker, oldest first.")


class _Notations(_Request):
    derivation: Annotated[Literal["json", "udf"] | None, _Notation] = None
    mrs: Annotated[Literal["json", "simple"] | None, _Notation] = None
    dmrs: Annotated[Literal["json", "simple"] | None, _Notation] = None
    eds: Annotated[Literal["json"] | None, _Notation] = None


class ParseRequest(_Notations, _Search):
    """Parse a sentence."""

    model_config = ConfigDict(extra="ignore")  # Clients of other servers send further parameters.
    mrs: Annotated[Literal["json", "simple"] | None, _Notation] = "json"


class GenerationRequest(_Notations, _GenerationOptions, _Search):
    """Generate from an MRS."""

    model_config = ConfigDict(extra="ignore")


class RenderRequest(_Request):
    """Render a sentence for each record."""

    pattern: _Name = Field(examples=["{who=Kim} bought {count=3} {item=chairs}."])
    records: list[dict[str, Any]] = Field(max_length=MAX_RECORDS)
    tense: Tense | None = None
    negate: bool = False
    question: bool = False
    decimal_mark: DecimalMark | None = None
    date_order: DateOrder | None = None


class WorkbenchSource(_GenerationOptions, _Search):
    task: Literal["parse", "generate"]


class WorkbenchRequest(_Request):
    """The parameters of all the workbench's operations. Each uses only some of them."""

    source: WorkbenchSource
    index: int = Field(0, ge=0)
    node: _Name = "0"
    in_chart: bool = False
    units: list[Annotated[int, Field(ge=0, lt=_MAX_UNITS)]] = []
    exact: bool = False
    rule: _Name = ""
    page: int = Field(0, ge=0)
    edges: list[_Name] = Field([], max_length=_MAX_DAUGHTERS)


class NameRequest(_Request):
    name: _Name


class SearchResult(BaseModel):
    """A reading or a string. It has the notations that the request selected."""

    result_id: int = Field(alias="result-id")
    score: float
    surface: str | None = None
    templates: list[str] = []
    derivation: dict[str, Any] | str | None = None
    mrs: dict[str, Any] | str | None = None
    dmrs: dict[str, Any] | str | None = None
    eds: dict[str, Any] | None = None
    notes: list[str] = Field([], description="Why a selected notation is null.")


class SearchResponse(BaseModel):
    """The results, best first. An unreadable input has the status `error`."""

    model_config = ConfigDict(extra="allow")  # Some modes add the fields of `generate --json`.
    input: str
    readings: int = Field(description="The length of `results`.")
    results: list[SearchResult]
    status: Status
    route: str
    complete: bool = Field(description="Whether the grammar has no other results.")
    ms: float
    reason: str | None = Field(None, description="The cause of the status `none` or `limit`.")
    error: str | None = Field(None, description="The cause of the status `error`.")
    notes: list[str] = []


class RenderedRecord(BaseModel):
    status: Literal["ok", "error"]
    text: str | None = None
    error: str | None = None
    slot: str | None = None


class RenderResponse(BaseModel):
    """One result for each record."""

    results: list[RenderedRecord]


class ErrorResponse(BaseModel):
    """The request is invalid, is forbidden, or could not be completed."""

    status: Literal["error"]
    error: str


class ApiOperation(NamedTuple):
    request: type[BaseModel]
    response: type[BaseModel]
    methods: tuple[str, ...]


API_OPERATIONS: Mapping[str, ApiOperation] = frozendict(
    generate=ApiOperation(GenerationRequest, SearchResponse, ("GET", "POST")),
    parse=ApiOperation(ParseRequest, SearchResponse, ("GET", "POST")),
    render=ApiOperation(RenderRequest, RenderResponse, ("POST",)),
)
# The request of each public method of `Workbench`.
WORKBENCH_OPERATIONS: Mapping[str, type[BaseModel]] = frozendict(
    list_results=WorkbenchRequest,
    describe_result=WorkbenchRequest,
    describe_node=WorkbenchRequest,
    list_edges=WorkbenchRequest,
    unify_edges=WorkbenchRequest,
    explain_input=WorkbenchRequest,
    describe_name=NameRequest,
)
