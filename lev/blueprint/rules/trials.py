"""Reading scripts closely, and trying hooks on sample entries."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, partial

from lev.blueprint.subject import Subject
from lev.lua import lint
from lev.lua.script import DEFAULT_SERVICES, RegionScript, Script
from lev.model.blueprint import Model
from lev.model.entry import Call, Entry
from lev.model.errors import ScriptError
from lev.model.findings import Finding
from lev.model.seeds import Files, Glob, Tools
from lev.tokens import Counter, UpperBound
from lev.window.costs import measured
from lev.window.hooks import Hooks, Scene

_KEYED = (
    Entry("The retry loop never gives up.\nSee line 12.", key="src/client.py", tokens=12, seq=1),
    Entry("Résumé of the design", key="docs/design.md", tokens=5, seq=2),
)
_UNKEYED = (
    Entry("A note without a key.", tokens=6, seq=3),
    Entry("Why does it hang?", "user_message", tokens=5, seq=4),
    Entry(
        "Reading it.",
        "assistant_turn",
        tool_calls=(Call("c1", "read_file", {"path": "a.py"}),),
        tokens=9,
        seq=5,
    ),
    Entry("while True: pass", "tool_result", tool_call_id="c1", tool_name="read_file", tokens=4, seq=6),
)


def script_trials(subject: Subject, seed_scripts: Iterable[Script]) -> Iterator[Finding]:
    blueprint = subject.blueprint
    for name, script in subject.hooks.items():
        region = blueprint.regions[name]
        judged = subject.intact("regions", name) and subject.intact("model")
        budget = (judged and region.fixed_budget(blueprint.model.window)) or blueprint.model.window
        samples = _KEYED if isinstance(region.seed, Files | Glob | Tools) else _KEYED + _UNKEYED
        yield from _hook_findings(script, name, budget, blueprint.model, blueprint.first_stage, len(samples))
    for tool_script in subject.tool_scripts.values():
        yield from lint.undefined_globals(tool_script)
    for seed_script in seed_scripts:
        yield from _seed_findings(seed_script, blueprint.inputs)


@lru_cache(maxsize=64)
def _hook_findings(
    script: RegionScript, name: str, budget: int, model: Model, stage: str | None, sample_count: int
) -> list[Finding]:
    hooks, samples = Hooks(script, DEFAULT_SERVICES), (_KEYED + _UNKEYED)[:sample_count]
    scene = Scene(name, budget, stage, model, sum(entry.tokens for entry in samples))

    def render() -> None:
        empty = hooks.render(scene, ())
        counters = (kind(model.tokenizer, model.scale) for kind in (UpperBound, Counter))
        sizes = (sum(measured(entry, counter).cost for entry in empty) for counter in counters)
        if all((size := counted) > budget for counted in sizes):
            raise hooks.too_large(size, budget)
        hooks.render(scene, samples)

    def on_write() -> None:
        for held, entry in enumerate(samples):
            hooks.on_write(scene, entry, sum(earlier.tokens for earlier in samples[:held]), held)

    undefined = list(lint.undefined_globals(script))
    failures = [_try(trial) for trial in (render, on_write, partial(hooks.on_overflow, scene, samples, 10))]
    return [*lint.misspelt_hooks(script), *undefined, *_not_explained(failures, undefined)]


def _seed_findings(script: Script, inputs: list[str]) -> list[Finding]:
    undefined = list(lint.undefined_globals(script, provided=("input",)))
    variables = {"input": {"task": "Fix the retry loop.", "regions": dict.fromkeys(inputs, "A sample.")}}
    return undefined + _not_explained(
        [_try(partial(script.evaluate_text, variables, DEFAULT_SERVICES))], undefined
    )


def _try(trial: Callable[[], object]) -> Finding | None:
    try:
        trial()
    except ScriptError as error:
        assert error.location
        help = error.help or "it was tried on an empty region and on sample entries"
        return Finding(error.code, error.location, error.message, help)
    return None


def _not_explained(failures: list[Finding | None], undefined: list[Finding]) -> list[Finding]:
    """An undefined global and the error that it causes are one mistake, as are errors on one line."""
    lines = {finding.line for finding in undefined}
    by_line = {failure.line: failure for failure in reversed(failures) if failure}
    return [
        failure for line, failure in by_line.items() if failure.code != "hook-raised" or line not in lines
    ]
