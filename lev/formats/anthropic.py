"""Anthropic's Messages API."""

from typing import Any

from msgspec.structs import replace

from lev.formats import binding
from lev.formats.fields import Data, copied, field, present, text_of
from lev.formats.thinking import assistant_turn, assistant_turns, native_fields, with_thinking
from lev.formats.turns import has_text, model_name, result_text, thinking_omitted, turns
from lev.model.entry import Call, Entry, Native
from lev.model.errors import LevError
from lev.model.events import Event
from lev.model.request import Block, Request

PROVIDER = "anthropic"
_MOST_MARKERS = 4


def body(request: Request, events: list[Event]) -> Data:
    name = model_name(request, PROVIDER)
    system: list[Data] = [{"type": "text", "text": block.entry.content} for block in request.system]
    last_parts = list(zip(request.system, system, strict=True))
    fingerprint = binding.extended(0, [request.tools, system]) if binding.binds_thinking(name) else None
    messages = []
    for turn in turns(request, PROVIDER, events):
        content: list[Data] = []
        for block in turn.blocks:
            entry = block.entry
            if fingerprint is not None and entry.native and binding.is_stale(entry, fingerprint):
                events.append(
                    thinking_omitted(block, f"what came before it has changed, which {name} refuses")
                )
                entry = replace(entry, native=())
            content += _parts(entry)
            last_parts.append((block, content[-1]))
        messages.append({"role": turn.role, "content": content})
        if fingerprint is not None:
            fingerprint = binding.extended(fingerprint, messages[-1])
    spare = max(0, _MOST_MARKERS - sum("cache_control" in tool for tool in request.tools))
    for position in _cache_points([block for block, _ in last_parts])[:spare]:
        last_parts[position][1]["cache_control"] = {"type": "ephemeral"}
    optional = {"system": system, "tools": request.tools}
    return {
        "model": name,
        "max_tokens": request.model.reply_tokens,
        **{key: value for key, value in optional.items() if value},
        "messages": messages,
    }


def _cache_points(blocks: list[Block]) -> list[int]:
    """Where later requests will repeat this one, best first. A marker on too short a prefix costs nothing."""
    stable = lasting = latest = previous = None
    lasts = True
    for position, block in enumerate(blocks):
        if block.place == "last":
            break
        lasts = lasts and block.volatility != "rewritten" and block.place != "conversation"
        if block.place == "system" and block.volatility == "stable" and block.region:
            stable = position
        # This much outlives an eviction from the conversation.
        if lasts and (block.region or block.place == "system"):
            lasting = position
        if block.place == "conversation":
            # A lookup goes back only 20 blocks, so the end of the previous request is marked again.
            if block.entry.kind == "assistant_turn":
                previous = latest
            latest = position
    return [point for point in dict.fromkeys((latest, stable, lasting, previous)) if point is not None]


def _parts(entry: Entry) -> list[Data]:
    if entry.kind == "tool_result":
        result: Data = {
            "type": "tool_result",
            "tool_use_id": entry.tool_call_id,
            "content": result_text(entry),
        }
        return [{**result, "is_error": True} if entry.is_error else result]
    calls = [
        {"type": "tool_use", "id": call.id, "name": call.name, "input": copied(call.arguments)}
        | native_fields([call.native], PROVIDER)
        for call in entry.tool_calls
    ]
    return with_thinking(
        entry, PROVIDER, {"type": "text", "text": entry.content} if has_text(entry) else None, calls
    )


def read(role: str, content: list[Any]) -> list[Entry]:
    """A message whose content is a list of parts. OpenAI's text parts have the same shape."""
    parts = list(map(_read_part, content))
    results = [part for part in parts if isinstance(part, Entry)]
    said = [part for part in parts if not isinstance(part, Entry)]
    misplaced = [part for part in said if not isinstance(part, str)] if role == "user" else results
    if misplaced:
        raise LevError("tool calls and thinking belong to the assistant, and tool results to the user")
    if role == "assistant":
        # Citations split a sentence into several blocks.
        return assistant_turns(said, "" if any(part.get("citations") for part in content) else "\n\n")
    text = assistant_turn(said).content
    return [*results, Entry(text, "user_message")] if text or not results else results


def _read_part(part: Any) -> str | Call | Native | Entry:
    match field(part, "type", str):
        case "tool_result":
            call_id, is_error = field(part, "tool_use_id", str), field(part, "is_error", bool, False)
            return Entry(text_of(part.get("content")), "tool_result", tool_call_id=call_id, is_error=is_error)
        case "tool_use":
            native = Native(PROVIDER, fields) if (fields := present(part, "toolset_name")) else None
            return Call(
                field(part, "id", str), field(part, "name", str), field(part, "input", dict, {}), native
            )
        case "thinking" | "redacted_thinking":
            return Native(PROVIDER, present(part, *part), is_thinking=True)
    return text_of([part])
