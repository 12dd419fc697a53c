"""Budgets for the regions that declare none, and the room that is left for globs."""

from collections.abc import Mapping

from lev.model.seeds import Glob
from lev.window.window import Window

_SHARE_WHEN_NOTHING_IS_LEFT = 0.1


def share_out(window: Window, needs: Mapping[str, int]) -> None:
    """Set the missing budgets. `needs` is what each seed's whole content would cost."""
    globs = {name for name, store in window.stores.items() if isinstance(store.region.seed, Glob)}
    shares = _shares(window, needs)
    # Globs shrink before anything else is cut.
    without_globs = _shares(window, {**needs, **dict.fromkeys(globs, 0)})
    for name, share in shares.items():
        wanted = 0 if name in globs else min(needs.get(name, 0), without_globs[name])
        window.stores[name].budget = window.stores[name].region.clamp(max(share, wanted))


def unclaimed(window: Window, needs: Mapping[str, int]) -> int:
    """What the regions with a budget leave of the window."""
    budgeted = (store for store in window.stores.values() if store.region.budget is not None)
    claimed = sum(min(store.budget, needs.get(store.name, store.budget)) for store in budgeted)
    return window.capacity - max(map(window.instruction_cost, window.instructions), default=0) - claimed


def _shares(window: Window, needs: Mapping[str, int]) -> dict[str, int]:
    names = [name for name, store in window.stores.items() if store.region.budget is None]
    left = unclaimed(window, needs)
    if left < len(names):
        return dict.fromkeys(names, max(1, int(window.blueprint.model.window * _SHARE_WHEN_NOTHING_IS_LEFT)))
    wants = {
        name: min(needs.get(name, left), window.stores[name].region.max_tokens or left) for name in names
    }
    shares = {}
    for served, name in enumerate(sorted(names, key=wants.__getitem__)):
        shares[name] = left // (len(names) - served)
        left -= min(wants[name], shares[name])
    return shares


def room_for_glob(window: Window, name: str, waiting: set[str]) -> int:
    """A glob's budget, less if the window would overflow in any stage. `waiting` globs share the rest."""
    room = window.stores[name].budget
    for stage in window.blueprint.stages or [None]:
        visible = window.visible(stage)
        if window.stores[name] in visible:
            free = window.capacity - window.instruction_cost(stage) - sum(store.cost for store in visible)
            room = min(room, free // (1 + sum(store.name in waiting for store in visible)))
    return max(0, room)
