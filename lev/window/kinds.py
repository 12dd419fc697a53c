"""How each kind of region gives up content."""

import math
from collections.abc import Callable
from typing import assert_never

from lev.model.entry import Entry
from lev.model.values import tokens_of
from lev.window.compaction import compact
from lev.window.store import Change, Store
from lev.window.window import Window


def shrink(window: Window, change: Change, store: Store, limit: int, reason: str) -> None:
    """Bring the region's cost down to `limit`, as far as that is allowed."""
    match store.region.kind:
        case "pinned":
            pass
        case "temporary" | "hashmap" | "compact_history":
            evict_oldest(change, store, lambda: store.cost > limit, reason)
        case "clearable":
            evict_oldest(change, store, lambda: True, reason)
        case "sliding_window":
            target = _target(change, store, limit, "75%")
            # The latest turn goes only if it must, not to make slack.
            evict_oldest(
                change, store, lambda: store.cost > (target if store.group_count > 1 else limit), reason
            )
        case "custom":
            ask_script(window, change, store, _target(change, store, limit, "100%"), reason)
        case "compacting":
            if history := compact(window, change, store, limit):
                evict_oldest(change, history, lambda: history.cost > history.budget, "the region is full")
        case other:
            assert_never(other)


def evict_oldest(change: Change, store: Store, too_full: Callable[[], bool], reason: str) -> None:
    while too_full():
        groups = (
            entry.group for entry in store.entries.values() if entry.group not in change.protected_groups
        )
        if (oldest := next(groups, None)) is None:
            return
        change.evict(store, store.group(oldest), reason)


def ask_script(window: Window, change: Change, store: Store, target: int, reason: str) -> None:
    """Evict what `on_overflow` chooses, then the oldest for any shortfall."""
    incoming = {entry.seq for entry in change.stored if entry.group in change.protected_groups}
    entries = [entry for entry in store.entries.values() if entry.seq not in incoming]
    needed = store.cost - target
    chosen: list[Entry] = window.run_hook(
        store, change.events, lambda hooks, scene: hooks.on_overflow(scene, entries, needed), []
    )
    for entry in chosen:
        if entry.group not in change.protected_groups:
            change.evict(store, store.group(entry.group), f"{reason}, and on_overflow chose it")
    evict_oldest(change, store, lambda: store.cost > target, reason)


def _target(change: Change, store: Store, limit: int, default: str) -> int:
    """Evicting more than needed leaves the front unchanged, and so cacheable, for many turns."""
    share = min(1.0, tokens_of(store.region.evict_to or default, store.budget) / max(1, store.budget))
    target = round(max(0, limit) * share)
    if change.is_copy and target < limit:
        # A copy is evicted anew for every request. Whole steps make it start at the same entry each time.
        step = limit - target
        return store.cost - step * math.ceil((store.cost - limit) / step)
    return target
