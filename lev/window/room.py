"""Keeping the whole request within the window. This is where the window's budget is enforced."""

from collections.abc import Callable

from lev.window import kinds
from lev.window.store import Change, Store
from lev.window.window import Window

_ORDER = ("clearable", "custom", "temporary", "compacting", "sliding_window")
WINDOW_FULL = "the window is full"


def make_room(
    window: Window,
    change: Change,
    usage: Callable[[], dict[str, int]] | None = None,
    shrink_custom: Callable[[Store, int], None] | None = None,
) -> None:
    """Evict until the request fits, or raise. Rendering passes its own view of custom regions' sizes."""
    usage = usage or window.usage
    if sum(usage().values()) <= window.capacity:
        return
    yielding = [
        store
        for kind in _ORDER
        for store in window.visible(window.stage)
        if store.region.kind == kind
        and store.region.evicts
        and not (store.region.required or store.region.persistent)
    ]
    for store in yielding:
        parts = usage()
        limit = parts[store.name] - (sum(parts.values()) - window.capacity)
        if limit >= parts[store.name]:
            return
        if shrink_custom and store.region.kind == "custom":
            shrink_custom(store, limit)
        else:
            kinds.shrink(window, change, store, limit, WINDOW_FULL)
    if sum(usage().values()) > window.capacity:
        raise window.overflow(usage())
