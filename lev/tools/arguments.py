"""A call's arguments, held against the tool's JSON Schema."""

from functools import lru_cache
from typing import Any, NamedTuple, NoReturn

import jsonschema_rs
import msgspec

from lev.model.findings import closest, listing
from lev.model.values import KeyPath


class Problem(NamedTuple):
    path: KeyPath
    message: str
    help: str


def schema_problem(parameters: dict[str, Any]) -> str | None:
    try:
        _validator(msgspec.json.encode(parameters))
    except (ValueError, jsonschema_rs.ReferencingError) as error:
        return str(error).partition("\n")[0]
    return None


def argument_problem(tool: str, parameters: dict[str, Any], args: dict[str, Any]) -> Problem | None:
    error = next(iter(_validator(msgspec.json.encode(parameters)).iter_errors(args)), None)
    if error is None:
        return None
    names = list(parameters.get("properties", ()))
    help = f"`{tool}` takes {listing(names) or 'no arguments'}"
    for given in args:
        if given not in names and (meant := closest(given, names)):
            return Problem((given,), f"`{tool}` has no argument `{given}`", f"did you mean `{meant}`?")
    where = f"`{'.'.join(map(str, error.instance_path))}`: " if error.instance_path else ""
    return Problem(
        tuple(error.instance_path), f"wrong arguments for `{tool}`: {where}{error.message[:300]}", help
    )


def _never_fetch(uri: str) -> NoReturn:
    raise ValueError("lev fetches no schemas")


@lru_cache(maxsize=256)
def _validator(parameters: bytes) -> Any:
    # A stranger's schema gets a regex engine that cannot backtrack for ever, and no `$ref` to a file or URL.
    return jsonschema_rs.validator_for(msgspec.json.decode(parameters), retriever=_never_fetch)
