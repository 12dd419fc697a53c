"""OpenAI's Chat Completions API."""

from collections.abc import Iterator

from msgspec.structs import replace

from lev.formats import anthropic
from lev.formats.fields import Data, arguments, cannot_carry, copied, field, present, text_of
from lev.formats.thinking import native_fields
from lev.formats.turns import Turn, joined_text, model_name, result_text, turns
from lev.model.entry import Call, Entry, Native
from lev.model.errors import LevError
from lev.model.events import Event
from lev.model.request import Request

PROVIDER = "openai"


def body(request: Request, events: list[Event]) -> Data:
    name = model_name(request, PROVIDER)
    system = [{"role": "system", "content": joined_text(request.system)}] if request.system else []
    messages = [message for turn in turns(request, PROVIDER, events) for message in _messages(turn)]
    tools = {"tools": request.tools} if request.tools else {}
    return {
        "model": name,
        "max_completion_tokens": request.model.reply_tokens,
        **tools,
        "messages": system + messages,
    }


def _messages(turn: Turn) -> Iterator[Data]:
    text = joined_text(turn.blocks)
    if turn.role == "user":
        for block in turn.blocks:
            if block.entry.kind == "tool_result":
                content = result_text(block.entry, mark_errors=True)
                yield {"role": "tool", "tool_call_id": block.entry.tool_call_id, "content": content}
        if text:
            yield {"role": "user", "content": text}
        return
    # Calls are answered at once, so only a turn's last entry has any.
    last = turn.blocks[-1].entry
    message: Data = {"role": "assistant", "content": text or None}
    for native in last.native:
        if native.provider == PROVIDER:
            message |= copied(native.data)
    if last.tool_calls:
        message["tool_calls"] = [_call(call) for call in last.tool_calls]
    yield message


def _call(call: Call) -> Data:
    data = {
        "id": call.id,
        "type": "function",
        "function": {"name": call.name, "arguments": call.arguments_json},
    }
    return data | native_fields([call.native], PROVIDER) if call.native else data


def read(message: Data) -> list[Entry]:
    """A chat message. Anthropic's differ only in the parts that their content may have."""
    role, content = field(message, "role", str), message.get("content")
    if role == "tool":
        call_id, is_error = field(message, "tool_call_id", str), field(message, "is_error", bool, False)
        return [Entry(text_of(content), "tool_result", tool_call_id=call_id, is_error=is_error)]
    if role not in ("user", "assistant"):
        raise LevError(f"unknown role `{role}`", "use `user`, `assistant` or `tool`")
    if unknown := present(message, "audio", "function_call"):
        raise cannot_carry(next(iter(unknown)))
    if not present(message, "content", "tool_calls", "refusal") and role == "user":
        raise LevError("`content` is missing")
    text = field(message, "refusal", str, "") if content in (None, "") else content
    entries = anthropic.read(
        role, text if isinstance(text, list) else [{"type": "text", "text": text_of(text)}]
    )
    calls = tuple(map(_read_call, field(message, "tool_calls", list, [])))
    if role == "user":
        if calls:
            raise LevError("`tool_calls` belong to an assistant message")
        return entries
    # Servers that imitate this API keep their thinking in fields of their own.
    thinking = present(message, "reasoning", "reasoning_content", "reasoning_details")
    *earlier, last = entries
    native = (*last.native, *([Native(PROVIDER, thinking, is_thinking=True)] if thinking else []))
    return [*earlier, replace(last, tool_calls=last.tool_calls + calls, native=native)]


def _read_call(call: Data) -> Call:
    if (kind := field(call, "type", str, "function")) != "function":
        raise cannot_carry(kind)
    function, signature = field(call, "function", dict), present(call, "extra_content")
    native = Native(PROVIDER, signature) if signature else None
    return Call(field(call, "id", str), field(function, "name", str), arguments(function), native)
