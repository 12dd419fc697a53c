"""The rules that every provider has for a conversation."""

import itertools
import re
import zlib
from collections.abc import Iterable, Iterator
from typing import Any, Literal, NamedTuple

import msgspec
from msgspec.structs import replace

from lev.model.entry import Call, Entry, Native
from lev.model.errors import UsageError
from lev.model.events import Event, event
from lev.model.request import Block, Request
from lev.window.costs import SEPARATOR

_VALID_ID = re.compile(r"[A-Za-z0-9_-]{1,40}")


class Turn(NamedTuple):
    role: Literal["user", "assistant"]
    blocks: list[Block]


def turns(request: Request, provider: str, events: list[Event]) -> list[Turn]:
    """Alternating turns from user to user, with no empty text, and every call answered in the next turn."""
    blocks = (block for block in _paired(request.messages, events) if _has_content(block, provider, events))
    grouped = itertools.groupby(blocks, lambda block: block.entry.kind == "assistant_turn")
    result = [Turn("assistant" if is_assistant else "user", list(group)) for is_assistant, group in grouped]
    if not result or result[0].role != "user":
        result.insert(0, Turn("user", [Block(None, Entry("Begin.", "user_message"), "user", "stable")]))
    if result[-1].role != "user":
        result.append(Turn("user", [Block(None, Entry("Continue.", "user_message"), "last", "rewritten")]))
    return result


def _has_content(block: Block, provider: str, events: list[Event]) -> bool:
    entry = block.entry
    if (
        entry.native
        and entry.native[0].provider != provider
        and any(native.is_part for native in entry.native)
    ):
        message = f"{entry.label}: thinking from {entry.native[0].provider} goes back only in its own format"
        events.append(event("thinking-omitted", block.region, message))
    return bool(
        has_text(entry) or entry.tool_calls or entry.kind == "tool_result" or native_parts(entry, provider)
    )


def _paired(blocks: list[Block], events: list[Event]) -> Iterator[Block]:
    awaiting: dict[str | None, list[tuple[int, int]]] = {}
    answers: dict[tuple[int, int], Block] = {}
    for position, block in enumerate(blocks):
        entry = block.entry
        if entry.tool_calls:
            # Some providers reuse ids, so a result belongs to the latest turn that has its id.
            for call in entry.tool_calls:
                awaiting[call.id] = []
            for index, call in enumerate(entry.tool_calls):
                awaiting[call.id].append((position, index))
        elif entry.kind == "tool_result":
            if awaiting.get(entry.tool_call_id):
                answers[awaiting[entry.tool_call_id].pop(0)] = block
            else:
                events.append(
                    event("unpaired", block.region, f"the result for `{entry.tool_call_id}` has no call")
                )
    used: set[str] = set()
    for position, block in enumerate(blocks):
        if block.entry.tool_calls:
            results = [answers.get((position, index)) for index in range(len(block.entry.tool_calls))]
            yield from _answered(block, results, used, events)
        elif block.entry.kind != "tool_result":
            yield block


def _answered(turn: Block, results: list[Block | None], used: set[str], events: list[Event]) -> list[Block]:
    calls: list[Call] = []
    answers: list[Block] = []
    for call, result in zip(turn.entry.tool_calls, results, strict=True):
        if result is None:
            events.append(
                event("unpaired", turn.region, f"the call `{call.id}` to `{call.name}` has no result")
            )
            continue
        call_id = _usable_id(call.id, used)
        if call_id != call.id or result.entry.tool_name != call.name:
            call = replace(call, id=call_id)
            result = replace(result, entry=replace(result.entry, tool_call_id=call_id, tool_name=call.name))
        calls.append(call)
        answers.append(result)
    if tuple(calls) != turn.entry.tool_calls:
        turn = replace(turn, entry=replace(turn.entry, tool_calls=tuple(calls)))
    return [turn, *answers]


def _usable_id(original: str, used: set[str]) -> str:
    usable = original
    while usable in used or not _VALID_ID.fullmatch(usable):
        salt = len(used) if usable in used else ""
        usable = (
            f"{re.sub('[^A-Za-z0-9_-]', '_', original)[:30]}_{zlib.crc32(f'{usable}{salt}'.encode()):08x}"
        )
    used.add(usable)
    return usable


def has_text(entry: Entry) -> bool:
    return bool(entry.content) and not entry.content.isspace()


def joined_text(blocks: Iterable[Block]) -> str:
    entries = (block.entry for block in blocks)
    return SEPARATOR.join(
        entry.content for entry in entries if entry.kind != "tool_result" and has_text(entry)
    )


def result_text(entry: Entry, mark_errors: bool = False) -> str:
    """`mark_errors` is for formats that have no field to say so."""
    text = entry.content if has_text(entry) else "(no output)"
    return f"Error: {text}" if mark_errors and entry.is_error else text


def copied(data: dict[str, Any]) -> dict[str, Any]:
    """The caller may alter a body without altering the context."""
    copy: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(data))
    return copy


def native_parts(entry: Entry, provider: str) -> list[dict[str, Any]]:
    return [copied(native.data) for native in entry.native if native.is_part and native.provider == provider]


def native_fields(natives: Iterable[Native | None], provider: str) -> dict[str, Any]:
    own = (native for native in natives if native and not native.is_part and native.provider == provider)
    return next((copied(native.data) for native in own), {})


def model_name(request: Request, provider: str) -> str:
    if not request.model.name:
        raise UsageError(f"the {provider} format needs a model's name", "set `model.name`, or pass --model")
    return request.model.name
