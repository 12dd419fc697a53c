"""Anthropic's Messages API."""

from collections.abc import Iterator
from typing import Any

from lev.formats.fields import Data, field, text_of
from lev.formats.turns import copied, has_text, model_name, native_parts, result_text, turns
from lev.model.entry import Call, Entry, Native
from lev.model.errors import LevError
from lev.model.events import Event
from lev.model.request import Block, Request

PROVIDER = "anthropic"
_THINKING = ("thinking", "redacted_thinking")
# Most models cache no shorter prefix.
_SHORTEST_CACHED_PREFIX = 1024


def body(request: Request, events: list[Event]) -> Data:
    name = model_name(request, PROVIDER)
    # The last part of each cacheable stretch: stable system text, the rest that lasts, and two user turns.
    stretch_ends: dict[str, Data] = {}
    prefix = request.tool_tokens

    def parts_of(block: Block, stretch: str | None) -> list[Data]:
        nonlocal prefix
        parts, prefix = list(_parts(block.entry)), prefix + block.entry.cost
        if stretch and prefix >= _SHORTEST_CACHED_PREFIX and parts[-1]["type"] not in _THINKING:
            stretch_ends[stretch] = parts[-1]
        return parts

    system = [part for block in request.system for part in parts_of(block, _system_stretch(block))]
    messages = []
    for turn in turns(request, PROVIDER, events):
        # A cache lookup goes back only 20 blocks, so the turn that was cached last time is marked again.
        if turn.role == "assistant" and "latest" in stretch_ends:
            stretch_ends["previous"] = stretch_ends["latest"]
        parts = [
            part
            for block in turn.blocks
            for part in parts_of(block, None if block.place == "last" else "latest")
        ]
        messages.append({"role": turn.role, "content": parts})
    # A request may have four markers, those in the caller's tools included.
    spare = max(0, 4 - sum("cache_control" in tool for tool in request.tools))
    by_worth = [
        stretch_ends[key] for key in ("latest", "stable", "lasting", "previous") if key in stretch_ends
    ]
    for part in by_worth[:spare]:
        part["cache_control"] = {"type": "ephemeral"}
    optional = {"system": system, "tools": request.tools}
    return {
        "model": name,
        "max_tokens": request.model.reply_tokens,
        **{key: value for key, value in optional.items() if value},
        "messages": messages,
    }


def _system_stretch(block: Block) -> str | None:
    if block.volatility == "rewritten":
        return None
    return "stable" if block.volatility == "stable" and block.region else "lasting"


def _parts(entry: Entry) -> Iterator[Data]:
    if entry.kind == "tool_result":
        result = {"type": "tool_result", "tool_use_id": entry.tool_call_id, "content": result_text(entry)}
        yield {**result, "is_error": True} if entry.is_error else result
        return
    if entry.native:
        yield from native_parts(entry, PROVIDER)
    if has_text(entry):
        yield {"type": "text", "text": entry.content}
    for call in entry.tool_calls:
        yield {"type": "tool_use", "id": call.id, "name": call.name, "input": copied(call.arguments)}


def read(role: str, content: list[Any]) -> list[Entry]:
    """A message whose content is a list of parts. OpenAI's text parts have the same shape."""
    results, calls, thinking, texts = [], [], [], []
    for part in content:
        kind = field(part, "type", str)
        if kind == "tool_result":
            call_id, is_error = field(part, "tool_use_id", str), field(part, "is_error", bool, False)
            results.append(
                Entry(text_of(part.get("content")), "tool_result", tool_call_id=call_id, is_error=is_error)
            )
        elif kind == "tool_use":
            calls.append(
                Call(field(part, "id", str), field(part, "name", str), field(part, "input", dict, {}))
            )
        elif kind in _THINKING:
            thinking.append(Native(PROVIDER, part, is_part=True))
        else:
            texts.append(part)
    if (calls or thinking) if role == "user" else results:
        raise LevError("tool calls and thinking belong to the assistant, and tool results to the user")
    if role == "assistant":
        return [Entry(text_of(texts), "assistant_turn", tool_calls=tuple(calls), native=tuple(thinking))]
    return [*results, Entry(text_of(texts), "user_message")] if texts or not results else results
