"""Google's Gemini API. The model's name goes in the URL, not in the body."""

import json
import re
from typing import Any

from msgspec.structs import replace

from lev.formats.fields import Data, cannot_carry, copied, field, present
from lev.formats.thinking import assistant_turn, native_fields, with_thinking
from lev.formats.turns import has_text, joined_text, result_text, turns
from lev.model.entry import Call, Entry, Native
from lev.model.events import Event
from lev.model.request import Request

PROVIDER = "gemini"
# The SDK's objects spell in snake case what the REST API spells in camel case.
_REST_NAMES = {
    "function_call": "functionCall",
    "function_response": "functionResponse",
    "thought_signature": "thoughtSignature",
}
# From version 3, Gemini refuses a turn whose first call is unsigned. This is Google's value for such a call.
_NO_SIGNATURE = {"thoughtSignature": "skip_thought_signature_validator"}
_NEEDS_NO_SIGNATURES = re.compile(r"gemini-[12]\b")


def body(request: Request, events: list[Event]) -> Data:
    default_signature = {} if _NEEDS_NO_SIGNATURES.search(request.model.name or "") else _NO_SIGNATURE
    contents = [
        {
            "role": "model" if turn.role == "assistant" else "user",
            "parts": [part for block in turn.blocks for part in _parts(block.entry, default_signature)],
        }
        for turn in turns(request, PROVIDER, events)
    ]
    system = {"parts": [{"text": joined_text(request.system)}]} if request.system else None
    optional = {"systemInstruction": system, "tools": request.tools}
    return {
        **{key: value for key, value in optional.items() if value},
        "contents": contents,
        "generationConfig": {"maxOutputTokens": request.model.reply_tokens},
    }


def _parts(entry: Entry, default_signature: Data) -> list[Data]:
    if entry.kind == "tool_result":
        response = {"error" if entry.is_error else "output": result_text(entry)}
        return [
            {"functionResponse": {"id": entry.tool_call_id, "name": entry.tool_name, "response": response}}
        ]
    text = {"text": entry.content, **native_fields(entry.native, PROVIDER)} if has_text(entry) else None
    calls = [
        {"functionCall": {"id": call.id, "name": call.name, "args": copied(call.arguments)}}
        | (native_fields([call.native], PROVIDER) or ({} if index else default_signature))
        for index, call in enumerate(entry.tool_calls)
    ]
    return with_thinking(entry, PROVIDER, text, calls)


def read(content: Data) -> list[Entry]:
    parts = [part for given in field(content, "parts", list, []) for part in _read_part(given)]
    results = [part for part in parts if isinstance(part, Entry)]
    is_reply = content.get("role") == "model" or any(isinstance(part, Call | Native) for part in parts)
    turn = assistant_turn((part for part in parts if not isinstance(part, Entry)), "" if is_reply else "\n\n")
    if not is_reply:
        return [*results, Entry(turn.content, "user_message")] if turn.content else results
    calls = (
        replace(call, id=call.id or f"{call.name}_{number}") for number, call in enumerate(turn.tool_calls, 1)
    )
    return [replace(turn, tool_calls=tuple(calls)), *results]


def _read_part(given: Any) -> list[str | Call | Native | Entry]:
    if isinstance(given, str):
        return [given]
    is_thought = field(given, "thought", bool, False)
    part = {_REST_NAMES.get(key, key): value for key, value in given.items() if value is not None}
    signature = Native(PROVIDER, fields) if (fields := present(part, "thoughtSignature")) else None
    if is_thought:
        return [Native(PROVIDER, part, is_thinking=True)]
    if "functionCall" in part:
        call = field(part, "functionCall", dict)
        return [
            Call(
                field(call, "id", str, ""), field(call, "name", str), field(call, "args", dict, {}), signature
            )
        ]
    if "functionResponse" in part:
        return [_result(field(part, "functionResponse", dict))]
    if "text" in part or (signature and len(part) == 1):
        return [field(part, "text", str, ""), *([signature] if signature else [])]
    raise cannot_carry(next(iter(part), "empty"))


def _result(function: Data) -> Entry:
    response = field(function, "response", dict, {})
    is_plain = len(response) == 1 and response.keys() <= {"output", "error"}
    value = next(iter(response.values())) if is_plain else response
    return Entry(
        value if isinstance(value, str) else json.dumps(value, ensure_ascii=False),
        "tool_result",
        tool_call_id=field(function, "id", str, "") or None,
        tool_name=field(function, "name", str),
        is_error=is_plain and "error" in response,
    )
