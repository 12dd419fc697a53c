"""OpenAI's Responses API."""

from collections.abc import Iterator
from typing import Any

from lev.formats.fields import Data, arguments, cannot_carry, field, present, text_of
from lev.formats.thinking import assistant_turn, native_fields, with_thinking
from lev.formats.turns import Turn, has_text, joined_text, model_name, result_text, turns
from lev.model.entry import Call, Entry, Native
from lev.model.events import Event
from lev.model.request import Request

PROVIDER = "responses"


def body(request: Request, events: list[Event]) -> Data:
    name = model_name(request, PROVIDER)
    optional = {"instructions": joined_text(request.system), "tools": request.tools}
    return {
        "model": name,
        "max_output_tokens": request.model.reply_tokens,
        **{key: value for key, value in optional.items() if value},
        "input": [item for turn in turns(request, PROVIDER, events) for item in _items(turn)],
    }


def _items(turn: Turn) -> Iterator[Data]:
    entries = [block.entry for block in turn.blocks]
    for result in (entry for entry in entries if entry.kind == "tool_result"):
        output = result_text(result, mark_errors=True)
        yield {"type": "function_call_output", "call_id": result.tool_call_id, "output": output}
    if any(native.provider == PROVIDER for entry in entries for native in entry.native):
        for entry in entries:
            yield from with_thinking(entry, PROVIDER, _message(entry), _calls(entry))
        return
    if text := joined_text(turn.blocks):
        yield {"role": turn.role, "content": text}
    yield from _calls(entries[-1])


def _message(entry: Entry) -> Data | None:
    if not has_text(entry):
        return None
    fields = native_fields(entry.native, PROVIDER)
    if "id" not in fields:
        return {"role": "assistant", "content": entry.content, **fields}
    text = {"type": "output_text", "text": entry.content, "annotations": []}
    return {"type": "message", "role": "assistant", "status": "completed", "content": [text], **fields}


def _calls(entry: Entry) -> list[Data]:
    return [
        {"type": "function_call", "call_id": call.id, "name": call.name, "arguments": call.arguments_json}
        | native_fields([call.native], PROVIDER)
        for call in entry.tool_calls
    ]


def read(items: list[Any]) -> list[Entry]:
    """A response's output, or an item that gives a call's result."""
    replies: list[list[str | Call | Native]] = [[]]
    results: list[Entry] = []
    # The API takes a reasoning item back only with the item that followed it, under that item's id.
    ids: tuple[str, ...] = ()
    for item in items:
        kind, held = field(item, "type", str), set(map(type, replies[-1]))
        # Each message has an id and a phase of its own, but calls made together stay together.
        if kind in ("reasoning", "message") and str in held and Call not in held:
            replies.append([])
        match kind:
            case "reasoning":
                replies[-1].append(Native(PROVIDER, present(item, *item), is_thinking=True))
                ids = ("id",)
            case "message":
                replies[-1].append(text_of(item.get("content")))
                if fields := present(item, *ids, "phase"):
                    replies[-1].append(Native(PROVIDER, fields))
            case "function_call":
                native = Native(PROVIDER, fields) if (fields := present(item, *ids, "namespace")) else None
                call = Call(field(item, "call_id", str), field(item, "name", str), arguments(item), native)
                replies[-1].append(call)
            case "function_call_output":
                call_id = field(item, "call_id", str)
                results.append(Entry(text_of(item.get("output")), "tool_result", tool_call_id=call_id))
            case _:
                raise cannot_carry(kind)
    return [*(assistant_turn(parts) for parts in replies if parts), *results]
