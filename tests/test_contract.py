"""Promises that span several parts of lev."""

import pytest

import lev
from tests.project import codes, region, statuses

LINES = "".join(f"line {number}\n" for number in range(300))
JOIN = """
    function render(ctx)
      local parts = {}
      for index, entry in ipairs(ctx.entries) do parts[index] = entry.content end
      return table.concat(parts, "\\n")
    end
"""


@pytest.mark.parametrize(
    "kind", ["pinned", "temporary", "clearable", "sliding_window", "hashmap", "compacting"]
)
@pytest.mark.parametrize(
    "seed", ["{literal: needle}", "{files: [a.txt]}", "{glob: a.txt}", "{lua: a.lua}", "caller_input"]
)
def test_any_kind_takes_a_seed(project, kind, seed):
    project.write("a.txt", "needle")
    project.write("a.lua", 'return "needle"')
    inputs = {"a": "needle"} if seed == "caller_input" else {}
    context = project.seed(f"regions: {{a: {{kind: {kind}, seed: {seed}}}}}", regions=inputs)
    assert (context.render().count("needle"), codes(context)) == (1, [])


@pytest.mark.parametrize(
    ("mode", "ends"), [("end", (True, False)), ("start", (False, True)), ("middle", (True, True))]
)
def test_a_cut_file_keeps_its_name_and_its_fence(project, mode, ends):
    project.write("a.txt", LINES)
    context = project.seed(f"regions: {{a: {{seed: {{files: [a.txt]}}, budget: 60, truncate: {mode}}}}}")
    text = context.render()
    assert text.startswith("## a\n\n### a.txt\n```\n")
    assert text.endswith("\n```")
    assert ("line 0\n" in text, "line 299\n" in text) == ends
    assert region(context, "a").tokens <= 60


def test_a_seed_with_no_room_at_all_is_a_warning(project):
    project.write("a.txt", LINES)
    context = project.seed("regions: {a: {seed: {files: [a.txt]}, budget: 5}}")
    assert (context.render(), statuses(context, "a")) == ("", {"a.txt": "omitted"})
    assert [event.severity for event in context.events] == ["warning"]


def test_one_input_can_fill_several_regions(project):
    context = project.seed(
        "regions: {a: {seed: {caller_input: patch}}, b: {seed: {caller_input: patch}}}",
        regions={"patch": "x"},
    )
    assert context.render() == "## a\n\nx\n\n## b\n\nx"


def test_the_task_is_taken_when_its_name_is_seeded_otherwise(project):
    text = project.seed("regions: {task: {seed: {literal: standing}}}", task="given").render()
    assert text.index("standing") < text.index("given")


def test_another_window_moves_percentages_and_the_reply(project):
    context = project.seed("regions: {a: {budget: 10%}, b: {budget: 50}}", window=2000, model="m")
    assert [each.budget for each in context.report().regions] == [200, 50]
    assert context.render("anthropic")["max_tokens"] == 500


def test_hooks_are_read_once_at_load(project):
    script = project.write("hook.lua", JOIN)
    loaded = lev.load(project.blueprint("regions: {a: {kind: custom, script: hook.lua}}"))
    script.unlink()
    context = lev.seed(loaded)
    context.write("a", "kept")
    assert context.render() == "kept"


def test_only_what_a_hook_returns_counts(project):
    project.write(
        "hook.lua",
        """
        function on_write(ctx) ctx.entry.content = "changed" end
        function render(ctx) ctx.entries[1].content = "changed"; ctx.entries[1] = nil; return "shown" end
        """,
    )
    context = project.seed("regions: {a: {kind: custom, script: hook.lua, seed: {literal: kept}}}")
    assert context.render() == "shown"
    assert [entry.content for entry in context.entries("a")] == ["kept"]


def test_contexts_of_one_blueprint_share_nothing(project):
    loaded = lev.load(project.blueprint("regions: {notes: {kind: hashmap}}"))
    lev.seed(loaded, task="first").write("notes", "private", key="k")
    assert lev.seed(loaded).render() == ""


@pytest.mark.parametrize("command", ["validate", "seed", "render"])
def test_a_broken_hook_stops_every_command_before_anything_runs(project, command):
    project.write("hook.lua", "function render(ctx)\n  return +\nend")
    project.blueprint(
        """
        regions:
          first: {seed: {command: echo x > ran}}
          notes: {kind: custom, script: hook.lua, on_error: fallback}
        """
    )
    result = project.run(command, *([] if command == "validate" else ["--trust"]))
    assert (result.returncode, "hook.lua:2:" in result.stdout + result.stderr) == (1, True)
    assert not (project.path / "ran").exists()


def test_a_task_before_the_markers_and_a_flag_are_not_both_taken(project):
    project.blueprint("regions: {diff: {seed: caller_input}}")
    result = project.run("render", "--acp", "-", "--task", "b", stdin="a\n---region:diff---\nx")
    assert (result.returncode, result.stdout, "given twice" in result.stderr) == (2, "", True)


def test_the_result_is_utf_8_in_any_locale(project, monkeypatch):
    monkeypatch.setenv("LC_ALL", "C")
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    project.blueprint("regions: {a: {seed: {literal: é😀}}}")
    assert project.run("render").stdout == "## a\n\né😀\n"


def test_a_column_counts_characters(project):
    line = 'regions: {a: {description: "é😀", budgt: 1}}'
    [finding] = lev.validate(project.blueprint(line))
    assert (finding.line, finding.location.column) == (1, line.index("budgt") + 1)


def test_a_script_past_the_size_limit_is_refused(project):
    project.write("hook.lua", JOIN + "--" + "x" * (1 << 20))
    findings = lev.validate(project.blueprint("regions: {a: {kind: custom, script: hook.lua}}"))
    assert [finding.code for finding in findings] == ["too-large"]


def test_the_version(project):
    assert project.run("--version").stdout == f"lev {lev.__version__}\n"
