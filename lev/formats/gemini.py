"""Google's Gemini API. The model's name goes in the URL, not in the body."""

import json
from collections import Counter
from collections.abc import Iterator

from lev.formats.fields import Data, cannot_carry, field
from lev.formats.turns import copied, has_text, joined_text, native_fields, native_parts, result_text, turns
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


def body(request: Request, events: list[Event]) -> Data:
    contents = [
        {
            "role": "model" if turn.role == "assistant" else "user",
            "parts": [part for block in turn.blocks for part in _parts(block.entry)],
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


def _parts(entry: Entry) -> Iterator[Data]:
    if entry.kind == "tool_result":
        response = {"error" if entry.is_error else "output": result_text(entry)}
        yield {"functionResponse": {"id": entry.tool_call_id, "name": entry.tool_name, "response": response}}
        return
    yield from native_parts(entry, PROVIDER)
    if has_text(entry):
        yield {"text": entry.content, **native_fields(entry.native, PROVIDER)}
    for call in entry.tool_calls:
        function = {"id": call.id, "name": call.name, "args": copied(call.arguments)}
        yield {"functionCall": function, **native_fields([call.native], PROVIDER)}


def read(content: Data) -> list[Entry]:
    texts: list[str] = []
    calls: list[Call] = []
    natives: list[Native] = []
    results: list[Entry] = []
    seen = Counter[str]()

    def call_id(function: Data) -> str:
        # Without ids, Gemini pairs calls and responses by name and order.
        seen[name := field(function, "name", str)] += 1
        return field(function, "id", str, f"{name}_{seen[name]}")

    for given in field(content, "parts", list, []):
        is_thought = field(given, "thought", bool, False)
        part = {_REST_NAMES.get(key, key): value for key, value in given.items() if value is not None}
        signature = (
            Native(PROVIDER, {"thoughtSignature": part["thoughtSignature"]})
            if "thoughtSignature" in part
            else None
        )
        if is_thought:
            natives.append(Native(PROVIDER, part, is_part=True))
        elif "functionCall" in part:
            function = field(part, "functionCall", dict)
            calls.append(
                Call(call_id(function), function["name"], field(function, "args", dict, {}), signature)
            )
        elif "functionResponse" in part:
            function = field(part, "functionResponse", dict)
            results.append(_result(call_id(function), field(function, "response", dict, {})))
        elif "text" in part or (signature and len(part) == 1):
            texts.append(field(part, "text", str, ""))
            natives += [signature] if signature else []
        else:
            raise cannot_carry(next(iter(part), "empty"))
    if content.get("role") == "model" or calls:
        return [
            Entry("".join(texts), "assistant_turn", tool_calls=tuple(calls), native=tuple(natives)),
            *results,
        ]
    return [*results, Entry("\n\n".join(texts), "user_message")] if texts else results


def _result(call_id: str, response: Data) -> Entry:
    is_plain = len(response) == 1 and response.keys() <= {"output", "error"}
    value = next(iter(response.values())) if is_plain else response
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return Entry(text, "tool_result", tool_call_id=call_id, is_error=is_plain and "error" in response)
