"""Custom regions in a live context."""

import pytest

import lev
from tests.formats import rules
from tests.project import codes, region
from tests.window.messages import add, assistant, fill, held, result, user

RENDER = """function render(ctx)
  print("render")
  local lines = {}
  for index, entry in ipairs(ctx.entries) do lines[index] = entry.content .. string.rep(" pad", %d) end
  return table.concat(lines, "\\n")
end
"""
ECHO = """
function render(ctx)
  local messages = {}
  for index, entry in ipairs(ctx.entries) do
    if entry.kind == "tool_result" then
      local result = {tool_call_id = entry.tool_call_id, content = entry.content}
      messages[index] = {role = "user", tool_results = {result}}
    else
      local role = entry.kind == "assistant_turn" and "assistant" or "user"
      messages[index] = {role = role, content = entry.content, tool_calls = entry.tool_calls}
    end
  end
  return {system = {"One", "", "Two"}, messages = messages}
end
"""


@pytest.fixture
def make(project):
    def make(script, name="notes", verbose=False, **keys):
        project.write("hook.lua", script)
        regions = {name: {"kind": "custom", "script": "hook.lua", "budget": 100, **keys}}
        blueprint = {"model": {"name": "gpt-5.5", "window": 9000}, "regions": regions, "stages": {"scan": {}}}
        return project.seed(blueprint, verbose=verbose)

    return make


def test_render_runs_on_an_empty_region_and_sees_the_scene(make):
    context = make("""function render(ctx)
      local region = ctx.region
      return table.concat({region.name, region.budget, region.current_tokens, region.entry_count,
        #ctx.entries, ctx.stage_name, ctx.model, ctx.window.max_tokens}, " ")
    end""")
    assert context.render() == "notes 100 0 0 0 scan gpt-5.5 9000"
    fill(context, "notes", "ab", 10)
    assert context.render() == "notes 100 20 2 2 scan gpt-5.5 9000"


def test_a_hidden_region_is_reported_without_its_script_or_a_heading(project):
    project.write("hook.lua", 'function render(ctx) error("hidden") end')
    context = project.seed(
        "regions: {notes: {kind: custom, script: hook.lua}}\nstages: {one: {hide: [notes]}}"
    )
    context.write("notes", "Kept")
    assert (region(context, "notes").content, context.render()) == ("Kept", "")


def test_a_blank_description_adds_no_empty_block(make):
    context = make('function render(ctx) return "Text" end', description=" ", describe_in_prompt=True)
    assert [part["text"] for part in context.render("anthropic")["system"]] == ["Text"]


def test_a_script_can_be_the_conversation_and_thinking_survives_it(make):
    context = make(ECHO, "conversation", budget=500)
    thinking = {"type": "thinking", "thinking": "Hmm.", "signature": "s"}
    call = {"type": "tool_use", "id": "a", "name": "now", "input": {}}
    add(context, user("Hi"), assistant([thinking, call]), result("a"))
    body = rules.check("anthropic", context.render("anthropic"))
    assert [part["text"] for part in body["system"]] == ["One", "Two"]
    assert body["messages"][1]["content"] == [thinking, call]
    assert context.render().endswith("result of now: done")


def test_on_write_replaces_accepts_or_drops(make):
    on_write = 'function on_write(ctx) return ({a = "z", b = true, c = false})[ctx.entry.content] end'
    context = make(RENDER % 0 + on_write)
    outcomes = [context.write("notes", text) for text in "abcd"]
    assert held(context, "notes") == "zbd"
    assert [len(outcome.dropped) for outcome in outcomes] == [0, 0, 1, 0]
    assert codes(context) == ["dropped"]


def test_seeds_pass_through_on_write(make):
    on_write = "function on_write(ctx) return ctx.entry.content:upper() end"
    assert make(RENDER % 0 + on_write, seed={"literal": "quiet"}).render() == "QUIET"


def test_the_budget_binds_what_on_write_returns(make):
    context = make(RENDER % 0 + 'function on_write(ctx) return string.rep("word ", 200) end')
    with pytest.raises(lev.BudgetError, match="whole budget"):
        context.write("notes", "short")


@pytest.mark.parametrize(
    ("indices", "tokens", "keys", "left"),
    [
        ("{2}", 30, {}, "acd"),
        ("{3, 3}", 60, {}, "bd"),
        ("{}", 30, {}, "bcd"),
        ("{2}", 30, {"evict_to": "70%"}, "cd"),
    ],
)
def test_on_overflow_chooses_and_the_oldest_make_up_the_rest(make, indices, tokens, keys, left):
    context = make(RENDER % 0 + f"function on_overflow(ctx) return {indices} end", **keys)
    fill(context, "notes", "abc")
    fill(context, "notes", "d", tokens)
    assert held(context, "notes") == left


def test_the_budget_binds_render_in_few_calls(make):
    calls = []
    context = make(RENDER % 40, verbose=calls.append, budget=2000)
    for number in range(600):
        context.write("notes", str(number))
    calls.clear()
    shown = region(context, "notes")
    assert 1500 < shown.tokens <= 2000
    assert shown.content.split("\n")[-1].startswith("599")
    assert len(calls) <= 12
    assert len(context.entries("notes")) == 600
    assert codes(context) == ["render-evicted"] * (600 - len(shown.content.split("\n")))


def test_a_render_that_barely_shrinks_still_takes_few_calls(make):
    calls = []
    script = 'function render(ctx) print() return string.rep("word ", #ctx.entries > 0 and 2001 or 1) end'
    context = make(script, verbose=calls.append, budget=2000)
    for number in range(600):
        context.write("notes", str(number))
    assert context.render() == "word "
    assert len(calls) <= 14


FAILURES = [
    ('error("boom")', "raised: boom"),
    ("while true do end", "instructions"),
    ("return 5", "returned 5"),
]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        *FAILURES,
        ('return string.rep("word ", 500)', "nothing left to evict"),
        ('return {messages = {{role = "system"}}}', r"messages\[1\].role"),
    ],
)
def test_a_failing_render_is_an_error_or_a_plain_block(make, body, message):
    script = f"-- A hook.\nfunction render(ctx) {body} end"
    with pytest.raises(lev.ScriptError, match=rf"hook.lua:2:\d+: `render` .*{message}"):
        make(script).render()
    context = make(script, on_error="fallback")
    context.write("notes", "Kept")
    assert context.render() == "## notes\n\nKept"
    assert [(event.code, event.severity) for event in context.events] == [("hook-fallback", "warning")]


@pytest.mark.parametrize(("body", "message"), FAILURES)
@pytest.mark.parametrize("hook", ["on_write", "on_overflow"])
def test_a_failing_write_hook_refuses_or_falls_back(make, hook, body, message):
    script = RENDER % 0 + f"function {hook}(ctx) if ctx.region.entry_count == 3 then {body} end end"
    context = make(script)
    with pytest.raises(lev.ScriptError, match=rf"hook.lua:7:\d+: `{hook}` .*{message}"):
        fill(context, "notes", "abcd")
    assert held(context, "notes") == "abc"
    context = make(script, on_error="fallback")
    fill(context, "notes", "abcd")
    assert (held(context, "notes"), codes(context)) == ("bcd", ["hook-fallback", "evicted"])


def test_a_failing_hook_stops_seeding(make):
    with pytest.raises(lev.ScriptError, match="`on_write` raised: boom"):
        make(RENDER % 0 + 'function on_write(ctx) error("boom") end', seed={"literal": "Text"})


@pytest.mark.parametrize("persistent", [False, True])
def test_a_full_window_shrinks_what_is_rendered_unless_persistent(make, persistent):
    context = make(RENDER % 1000, budget=6000, persistent=persistent)
    fill(context, "notes", "abcde", 1)
    tools = [{"description": "word " * 3000}]
    if persistent:
        with pytest.raises(lev.BudgetError, match=r"notes 5,0\d\d"):
            context.render("json", tools)
    else:
        assert 6000 < context.render("json", tools)["tokens"] <= 6750
    assert held(context, "notes") == "abcde"


def test_each_turn_gets_back_its_own_thinking(make):
    context = make(ECHO, "conversation", budget=1000)
    for signature in ("first", "second"):
        context.add_message({"parts": [{"functionCall": {"name": "f"}, "thoughtSignature": signature}]})
        context.add_message({"parts": [{"functionResponse": {"name": "f", "response": {}}}]})
    thinking = {"type": "thinking", "thinking": "Hmm.", "signature": "third"}
    context.add_message({"role": "assistant", "content": [thinking, {"type": "text", "text": "Done."}]})
    parts = [part for content in context.render("gemini")["contents"] for part in content["parts"]]
    assert [part["thoughtSignature"] for part in parts if "functionCall" in part] == ["first", "second"]
    assert context.render("anthropic")["messages"][-2]["content"][0] == thinking
