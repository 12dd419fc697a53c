"""Planting gathered material in a window."""

from collections.abc import Iterable, Mapping

from lev.model.entry import Entry
from lev.model.errors import BudgetError, SeedError
from lev.model.events import Source, event
from lev.model.seeds import CallerInput
from lev.seeds.gather import required_error
from lev.seeds.material import Material
from lev.seeds.packing import Packing, Scale
from lev.setting import Setting
from lev.window import assembly, shares, writes
from lev.window.room import make_room
from lev.window.store import Change, Store
from lev.window.window import Window


class Filling:
    def __init__(self, window: Window, setting: Setting) -> None:
        self.window = window
        self.sources: dict[str, list[Source]] = {}
        self._setting = setting

    def plainly_fits(self, materials: Mapping[str, Material]) -> bool:
        """Whether everything would go in whole, in any stage, with no script or entry limit to ask."""
        window = self.window
        regions = window.blueprint.regions
        if self._setting.count_now:
            return False
        if any(region.script or (region.seed and region.most_entries) for region in regions.values()):
            return False
        if sum(material.size for material in materials.values()) > window.capacity:
            return False
        needs = {
            name: Scale(window, window.stores[name]).need(material) for name, material in materials.items()
        }
        shares.share_out(window, needs)
        unbudgeted = sum(need for name, need in needs.items() if regions[name].budget is None)
        fits = all(need <= window.stores[name].budget for name, need in needs.items())
        return fits and unbudgeted + len(regions) <= shares.unclaimed(window, needs)

    def fill(self, materials: Mapping[str, Material]) -> None:
        window = self.window
        scales = {name: Scale(window, window.stores[name]) for name in materials}
        needs = {
            name: scale.need(materials[name], scale.store.budget or window.capacity)
            for name, scale in scales.items()
        }
        shares.share_out(window, needs)
        others = [name for name in materials if not materials[name].matches]
        # What a script adds is known only once its region has a budget.
        if scripted := [name for name in others if window.stores[name].region.script and needs[name]]:
            needs |= {
                name: max(needs[name], self._rendered_need(scales[name], materials[name]))
                for name in scripted
            }
            shares.share_out(window, needs)
        rooms = shares.seed_rooms(window, {name: needs[name] for name in others})
        globs = [name for name in materials if materials[name].matches]
        globs.sort(key=lambda name: min(needs[name], window.stores[name].budget))
        planted: dict[str, dict[str, int]] = {}
        with window.change() as change:
            for name, room in rooms.items():
                planted[name] = self._plant(change, scales[name], materials[name], room)
                if isinstance(window.stores[name].region.seed, CallerInput):
                    change.protected_groups.update(planted[name].values())
            planted |= self._plant_globs(change, {name: (scales[name], materials[name]) for name in globs})
            make_room(window, change)
        for name, seqs in planted.items():
            gone = {source for source, seq in seqs.items() if seq not in window.stores[name].entries}
            self.sources[name] = [
                Source(source.name, "omitted", reason="evicted") if source.name in gone else source
                for source in self.sources[name]
            ]
            if gone and not window.stores[name].entries:
                window.log.extend([event("omitted", name, "the window has no room for any of its seed")])

    def _rendered_need(self, scale: Scale, material: Material) -> int:
        try:
            return self._rendered_cost(
                scale.store, self._pack(scale, material, scale.store.budget).entries.values()
            )
        except BudgetError:
            # Planting reports it, with its place.
            return 0

    def refresh(self, material: Material) -> None:
        """Replace the seed's own entries. A call that failed keeps its old one."""
        window, store = self.window, self.window.stores[material.region]
        old = [entry for piece in material.pieces if (entry := store.with_key(piece.name))]
        room = shares.refresh_room(window, store) - (store.entry_cost - assembly.cost_of(old))
        try:
            with window.change() as change:
                planted = self._plant(change, Scale(window, store), material, room)
                for stale in old:
                    if stale.key not in planted and stale.seq in store.entries:
                        change.evict(store, [stale], "its refresh was left out")
                if store in window.visible(window.stage):
                    make_room(window, change)
        except BudgetError as error:
            window.log.extend([event("seed-failed", store.name, f"not refreshed: {error.message}")])

    def _plant_globs(
        self, change: Change, globs: dict[str, tuple[Scale, Material]]
    ) -> dict[str, dict[str, int]]:
        if not globs:
            return {}
        window, planted = self.window, {}
        others = {name: self._size(store) for name, store in window.stores.items() if name not in globs}
        room = shares.GlobRoom(window, list(globs), others)
        for name, (scale, material) in globs.items():
            planted[name] = self._plant(change, scale, material, room.room_for(scale.store))
            room.take(name, self._size(scale.store))
        return planted

    def _size(self, store: Store) -> int:
        """A script may render more than its region stores."""
        rendered = min(store.budget, self._rendered_cost(store, [])) if store.region.script else 0
        return max(store.cost, rendered)

    def _plant(self, change: Change, scale: Scale, material: Material, room: int) -> dict[str, int]:
        """Returns the seq of each piece that went in."""
        store = scale.store
        try:
            packing = self._pack_for_rendering(scale, material, room)
            seqs = {name: writes.place(change, store, entry).seq for name, entry in packing.entries.items()}
            change.events += [*material.events, *packing.events]
            writes.limit_entries(change, store)
        except BudgetError as error:
            location = self._setting.locate_seed(store.name)
            help = error.help if location else "shorten the task, or raise the window"
            raise BudgetError(error.message, help, location) from None
        listed = {item.name: item for item in material.items} | packing.sources
        sources = [source for source in listed.values() if isinstance(source, Source)]
        if store.region.required and not store.entries:
            why = "; ".join(f"{source.name}: {source.reason}" for source in sources[:3])
            raise required_error(self._setting, store.name, SeedError(f"nothing of its seed is left ({why})"))
        self.sources[store.name] = (
            sorted(sources, key=lambda of: of.name) if material.matches is not None else sources
        )
        return seqs

    def _pack_for_rendering(self, scale: Scale, material: Material, room: int) -> Packing:
        """A script's headings count too, or a seed cut to the budget would be evicted whole."""
        store = scale.store
        packing = whole = self._pack(scale, material, room)
        boldness = 1
        while store.region.script and packing.entries:
            size = self._rendered_cost(store, packing.entries.values())
            if size <= store.budget:
                return packing
            if store.region.cut == "never":
                break
            used = assembly.cost_of(list(packing.entries.values()))
            demand = boldness * max(1, (size - store.budget) * used // size)
            packing, boldness = self._pack(scale, material, used - min(demand, used // 2 + 1)), boldness * 2
        # Output that is too large even with no entries is the script's fault, which rendering reports.
        if not (store.region.script and whole.entries) or self._rendered_cost(store, []) > store.budget:
            return whole
        if packing.entries:
            message = (
                f"the seed of `{store.name}` renders to {size:,} tokens, and its budget is {store.budget:,}"
            )
            raise BudgetError(message, "raise `budget`, or set `truncate` to `end`, `start` or `middle`")
        return packing

    def _pack(self, scale: Scale, material: Material, room: int) -> Packing:
        if material.matches:
            from lev.seeds.selection import pack_matches

            return pack_matches(scale, material, material.matches, room)
        packing = Packing(scale, room)
        packing.pack_in_order(material, material.pieces)
        return packing

    def _rendered_cost(self, store: Store, added: Iterable[Entry]) -> int:
        with self.window.change(is_copy=True) as trial:
            for entry in added:
                writes.place(trial, store, entry)
            return assembly.cost_of(assembly.rendered(self.window, trial.events, store))
