"""OpenAI's Responses API."""

from collections.abc import Iterator
from typing import Any

from lev.formats.fields import Data, arguments, cannot_carry, field, present, text_of
from lev.formats.turns import (
    Turn,
    has_text,
    joined_text,
    model_name,
    native_fields,
    native_parts,
    result_text,
    turns,
)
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
            yield from _with_reasoning(entry)
    elif text := joined_text(turn.blocks):
        yield {"role": turn.role, "content": text}
    for call in entries[-1].tool_calls:
        item = {
            "type": "function_call",
            "call_id": call.id,
            "name": call.name,
            "arguments": call.arguments_json,
        }
        yield item | native_fields([call.native], PROVIDER)


def _with_reasoning(entry: Entry) -> Iterator[Data]:
    """The API takes a reasoning item back only with the item that followed it, under that item's id."""
    if has_text(entry) or entry.tool_calls:
        yield from native_parts(entry, PROVIDER)
    if has_text(entry) and (fields := native_fields(entry.native, PROVIDER)):
        text = {"type": "output_text", "text": entry.content, "annotations": []}
        yield {"type": "message", "role": "assistant", "status": "completed", "content": [text], **fields}
    elif has_text(entry):
        yield {"role": "assistant", "content": entry.content}


def read(items: list[Any]) -> list[Entry]:
    """A response's output, which is one assistant turn, or an item that gives a call's result."""
    texts: list[str] = []
    calls: list[Call] = []
    natives: list[Native] = []
    results: list[Entry] = []
    for item in items:
        match field(item, "type", str):
            case "reasoning":
                natives.append(Native(PROVIDER, item, is_part=True))
            case "message":
                texts.append(text_of(item.get("content")))
                natives += (
                    [Native(PROVIDER, present(item, "id", "phase"))] if natives and item.get("id") else []
                )
            case "function_call":
                native = Native(PROVIDER, present(item, "id")) if natives else None
                calls.append(
                    Call(field(item, "call_id", str), field(item, "name", str), arguments(item), native)
                )
            case "function_call_output":
                results.append(
                    Entry(
                        text_of(item.get("output")), "tool_result", tool_call_id=field(item, "call_id", str)
                    )
                )
            case other:
                raise cannot_carry(other)
    turn = Entry("\n\n".join(texts), "assistant_turn", tool_calls=tuple(calls), native=tuple(natives))
    return [turn, *results] if texts or calls or natives else results
