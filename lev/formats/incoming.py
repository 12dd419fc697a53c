"""A message from a transcript or an SDK, in whichever provider's shape, as entries."""

from typing import Any, NamedTuple

from lev.formats import gemini, openai, responses
from lev.formats.fields import Data, field
from lev.model.entry import Entry
from lev.model.errors import LevError
from lev.text import well_formed_data


class Incoming(NamedTuple):
    """`entries` is None for a system message: the blueprint makes the system prompt."""

    region: str | None
    entries: list[Entry] | None


def read_message(message: Any) -> Incoming:
    data = well_formed_data(message)
    if not isinstance(data, dict):
        raise LevError("a message must be an object, with `role` and `content`")
    return Incoming(field(data, "region", str, "") or None, _entries(data))


def _entries(data: Data) -> list[Entry] | None:
    if "choices" in data:
        return openai.read(field(_first(data, "choices"), "message", dict))
    if "candidates" in data:
        return gemini.read(field(_first(data, "candidates"), "content", dict))
    if data.get("role") in ("system", "developer"):
        return None
    if "parts" in data:
        return gemini.read(data)
    if data.get("role") is not None:
        if data.get("key") is not None:
            raise LevError("a message has no `key`", "leave out `role` to write a text entry")
        return openai.read(data)
    if data.get("type") is not None:
        return responses.read([data])
    if "output" in data:
        return responses.read(field(data, "output", list))
    if data.get("region") is None:
        raise LevError("`role` is missing", "a text entry has `region` and `content` instead")
    return [Entry(field(data, "content", str), key=field(data, "key", str, "") or None)]


def _first(data: Data, name: str) -> Any:
    if not (items := field(data, name, list)):
        raise LevError(f"the reply has no `{name}`")
    return items[0]
