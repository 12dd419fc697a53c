"""A message from a transcript or an SDK, in whichever provider's shape, as entries."""

import textwrap
from typing import Any, NamedTuple

from lev.formats import gemini, openai, responses
from lev.formats.fields import Data, field, present
from lev.model.entry import Entry
from lev.model.errors import LevError, UsageError
from lev.text import well_formed_data

_TOOL_SHAPES = {
    "anthropic": "{name, description, input_schema}",
    "openai": "{type: function, function: {name, description, parameters}}",
    "responses": "{type: function, name, description, parameters}",
    "gemini": "{functionDeclarations: [{name, description, parameters}]}",
}


class Incoming(NamedTuple):
    region: str | None
    entries: list[Entry]
    # How a system message begins. It has no entries, since the blueprint makes the system prompt.
    skipped: str | None = None


def read_message(message: Any) -> Incoming:
    data = well_formed_data(message)
    if not isinstance(data, dict):
        raise LevError("a message must be an object, with `role` and `content`")
    data = present(data, *data)
    if data.get("role") in ("system", "developer"):
        content = data.get("content", data.get("parts"))
        first = content[0] if isinstance(content, list) and content else content
        text = first.get("text") if isinstance(first, dict) else first
        return Incoming(None, [], textwrap.shorten(str(text or "")[:200], 50, placeholder="..."))
    entries = _entries(data)
    if not all(call.name for entry in entries for call in entry.tool_calls):
        raise LevError("a tool call's `name` is empty")
    return Incoming(field(data, "region", str, "") or None, entries)


def _entries(data: Data) -> list[Entry]:
    if "choices" in data:
        return openai.read(field(_first(data, "choices"), "message", dict))
    if "candidates" in data or "promptFeedback" in data:
        return gemini.read(field(_first(data, "candidates"), "content", dict))
    if "parts" in data or (data.get("role") == "model" and "content" not in data):
        return gemini.read(data)
    if "role" in data:
        if "key" in data:
            raise LevError("a message has no `key`", "leave out `role` to write a text entry")
        is_output_item = data["role"] == "assistant" and "phase" in data and "tool_calls" not in data
        return responses.read([{**data, "type": "message"}]) if is_output_item else openai.read(data)
    if "type" in data:
        return responses.read([data])
    if "output" in data:
        return responses.read(field(data, "output", list))
    if "region" not in data:
        raise LevError("`role` is missing", "a text entry has `region` and `content` instead")
    return [Entry(field(data, "content", str), key=field(data, "key", str, "") or None)]


def _first(data: Data, name: str) -> Any:
    if not (items := field(data, name, list, [])):
        raise LevError(f"the reply has no `{name}`")
    return items[0]


def tool_definitions(tools: Any, format: str | None = None) -> list[Data]:
    """With a provider's `format`, a definition in another provider's shape is refused."""
    definitions = well_formed_data(tools or [])
    if not (isinstance(definitions, list) and all(isinstance(tool, dict) for tool in definitions)):
        raise UsageError("tool definitions must be a list of objects")
    for number, tool in enumerate(definitions if format in _TOOL_SHAPES else (), 1):
        if (owner := _provider_of(tool)) not in (None, format):
            message = f"tool definition {number} is in the {owner} format, and the request in {format}"
            raise UsageError(message, f"write it as {_TOOL_SHAPES[str(format)]}")
    return definitions


def _provider_of(tool: Data) -> str | None:
    """None for a tool that lev does not know, such as one that the provider runs."""
    if "input_schema" in tool:
        return "anthropic"
    if "functionDeclarations" in tool or "function_declarations" in tool:
        return "gemini"
    if tool.get("type") == "function":
        return "openai" if "function" in tool else "responses"
    return None
