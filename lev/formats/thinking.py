"""Thinking and signatures, which go back to their own provider unchanged and in their own place."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from lev.formats.fields import Data, copied
from lev.model.entry import Call, Entry, Native


def assistant_turn(parts: Iterable[str | Call | Native], separator: str = "\n\n") -> Entry:
    texts: list[str] = []
    calls: list[Call] = []
    natives: list[Native] = []
    for part in parts:
        if isinstance(part, str):
            texts.append(part)
        elif isinstance(part, Call):
            calls.append(part)
        else:
            natives.append(replace(part, position=1 + len(calls) if calls or any(texts) else 0))
    return Entry(separator.join(texts), "assistant_turn", tool_calls=tuple(calls), native=tuple(natives))


def assistant_turns(parts: Sequence[str | Call | Native], separator: str = "\n\n") -> list[Entry]:
    """An entry has one text, so thinking between two texts begins another. Calls stay in one entry."""
    turns: list[list[str | Call | Native]] = [[]]
    held: set[type] = set()
    last_text = max((index for index, part in enumerate(parts) if isinstance(part, str)), default=0)
    for index, part in enumerate(parts):
        if isinstance(part, Native) and str in held and Call not in held and index < last_text:
            turns.append([])
            held.clear()
        turns[-1].append(part)
        held.add(type(part))
    return [assistant_turn(turn, separator) for turn in turns]


def with_thinking(entry: Entry, provider: str, text: Data | None, calls: Sequence[Data] = ()) -> list[Data]:
    """The entry's text and calls, with its thinking where it stood. No provider takes thinking last."""
    parts = [text, *calls]
    for native in reversed(entry.native):
        if native.is_thinking and native.provider == provider:
            parts.insert(min(native.position, len(calls)), copied(native.data))
    return [part for part in parts if part is not None]


def native_fields(natives: Iterable[Native | None], provider: str) -> Data:
    for native in natives:
        if native and not native.is_thinking and native.provider == provider:
            return copied(native.data)
    return {}
