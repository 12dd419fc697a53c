"""From version 5.1, Claude refuses a request in which anything before a thinking block has changed."""

import re
import zlib
from typing import Any

import msgspec
from msgspec.structs import replace

from lev.formats.fields import Data
from lev.model.entry import Entry

_VERSION = re.compile(r"claude-[a-z]+-(\d\d?)(?:[-.](\d\d?))?(?!\d)")
_CACHE_MARKER = b',"cache_control":{"type":"ephemeral"}'


def binds_thinking(model: str) -> bool:
    version = _VERSION.search(model)
    return version is not None and (int(version[1]), int(version[2] or 0)) >= (5, 1)


def extended(fingerprint: int, part: Any) -> int:
    """Cache markers may move."""
    return zlib.crc32(msgspec.json.encode(part).replace(_CACHE_MARKER, b""), fingerprint)


def fingerprint_of(body: Data) -> int | None:
    if not binds_thinking(body["model"]):
        return None
    fingerprint = extended(0, [body.get("tools", []), body.get("system", [])])
    for message in body["messages"]:
        fingerprint = extended(fingerprint, message)
    return fingerprint


def bound(reply: Entry, fingerprint: int | None) -> Entry:
    """A reply, with its thinking tied to the request that it answers."""
    if fingerprint is None:
        return reply
    return replace(reply, native=tuple(replace(native, bound_to=fingerprint) for native in reply.native))


def is_stale(entry: Entry, fingerprint: int) -> bool:
    return any(native.bound_to not in (None, fingerprint) for native in entry.native)
