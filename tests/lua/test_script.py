import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import lev


def hook(body):
    return lev.RegionScript.compile("hooks/test.lua", f"function render(ctx)\n{body}\nend")


def value(expression, **ctx):
    return hook(f"return {expression}").run_render(ctx)


def test_hooks_take_and_return_plain_data():
    script = lev.RegionScript.compile(
        "notes.lua",
        "\ufeff#!/usr/bin/lua\nfunction render(ctx) return ctx end\nfunction on_write(ctx) return false end",
    )
    ctx = {"text": "é\0😀", "list": [1, 2.5, True], "map": {}, "none": []}
    assert script.run_render(ctx) == ctx
    assert script.run_on_write({}) is False
    assert (script.has_on_write, script.has_on_overflow) == (True, False)
    with pytest.raises(lev.LevError, match="defines no `on_overflow`"):
        script.run_on_overflow({})


@pytest.mark.parametrize(
    ("source", "code"),
    [
        ("function render(ctx", "lua-syntax"),
        ("\x1bLua", "lua-syntax"),
        ("", "hook-missing"),
        ("render = 5", "hook-missing"),
        ("function render() end", "hook-arity"),
        ("function render(ctx, ...) end", "hook-arity"),
        ("while true do end", "hook-limit"),
        ("-" * (1 << 20) + "-", "too-large"),
    ],
    ids=lambda value: value[:20],
)
def test_a_broken_script_does_not_compile(source, code):
    with pytest.raises(lev.BlueprintError) as caught:
        lev.RegionScript.compile("notes.lua", source)
    assert [(finding.code, finding.file) for finding in caught.value.findings] == [(code, "notes.lua")]


def test_a_script_sees_only_pure_functions():
    names = hook("local all = {} for name in pairs(_G) do all[#all + 1] = name end return all").run_render({})
    assert " ".join(sorted(names)) == (
        "_G _VERSION assert error getmetatable ipairs lev math next pairs pcall print rawequal rawget rawlen "
        "rawset render select setmetatable string table tonumber tostring type utf8 xpcall"
    )
    assert value("{math.random, math.randomseed, string.dump, ('').dump, lev.call}") == []


def test_no_state_outlives_a_call():
    script = hook(
        "n = (n or 0) + 1; local seen = ('').mark; getmetatable('').__index.mark = 1; return {n, seen}"
    )
    assert [script.run_render({}), script.run_render({})] == [[1], [1]]


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("lev.trim(' \\n a b\\t')", "a b"),
        ("lev.trim('  ')", ""),
        ("lev.split('a.b..c', '.')", ["a", "b", "", "c"]),
        ("lev.lines('a\\r\\n\\nb\\n')", ["a", "", "b"]),
        ("lev.lines('')", []),
        ("{lev.contains('a%b', '%'), lev.contains('ab', '.')}", [True, False]),
        (
            "{lev.starts_with('abc', 'ab'), lev.ends_with('abc', ''), lev.ends_with('c', 'bc')}",
            [True, True, False],
        ),
        ("lev.count_tokens('hello world')", 2),
        ("lev.json.encode({b = 4 / 2, a = {'é'}})", '{"a":["é"],"b":2}'),
        ('lev.json.encode(lev.json.decode(\'{"a": {}, "b": []}\'))', '{"a":{},"b":[]}'),
        ("(pcall(lev.json.decode, '{'))", False),
        ("('é'):sub(1, 1)", "\ufffd"),
        ("('aa'):gsub('a', 'b')", "bb"),
        ("tostring({})", "table"),
        ("lev.json.encode(lev.json.decode('[1, null, {\"a\": null}]'))", "[1,null,{}]"),
        ("('%s %s %5.1f%%p'):format({}, nil, 2)", "table nil   2.0%p"),
        ("(pcall(string.format, '%p', 'x'))", False),
    ],
)
def test_helpers_and_conversions(expression, expected):
    assert value(expression) == expected


def test_sorting_is_stable():
    items = [{"rank": index % 3, "index": index} for index in range(500)]
    script = hook("table.sort(ctx.items, function(a, b) return a.rank < b.rank end) return ctx.items")
    assert script.run_render({"items": items}) == sorted(items, key=lambda item: item["rank"])


def test_key_order_is_the_same_in_every_process():
    program = (
        "import lev; print(lev.RegionScript.compile('x', '''function render(ctx) local keys = {} "
        "for key in pairs(ctx) do keys[#keys + 1] = key end return keys end''')"
        ".run_render(dict.fromkeys('abcdefghijklmnop', 1)))"
    )
    assert len({subprocess.check_output([sys.executable, "-c", program]) for _ in range(3)}) == 1


@pytest.mark.parametrize(
    ("body", "limit"),
    [
        ("while true do end", "instructions"),
        ("while true do pcall(function() while true do end end) end", "instructions"),
        ("xpcall(error, function() while true do end end)", "instructions"),
        ("local x <close> = setmetatable({}, {__close = function() while true do end end})", "instructions"),
        ("error(setmetatable({}, {__tostring = function() while true do end end}))", "instructions"),
        ("local s = 'x' while true do s = s .. s end", "64 MiB"),
        ("pcall(string.rep, 'x', 1 << 30) return 'survived'", "64 MiB"),
        ("return ('a'):rep(300):match(('.-'):rep(12) .. 'b')", "5 s"),
    ],
)
def test_a_limit_is_named_and_lev_survives_it(body, limit):
    with pytest.raises(lev.ScriptError, match=rf"hooks/test.lua:[12]:\d+: `render` .*{limit}"):
        hook(body).run_render({})
    assert value("1 + 1") == 2


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("local t = {} t[1] = t return t", "contains itself"),
        ("local s, t = ('x'):rep(1 << 20), {} for i = 1, 100 do t[i] = s end return t", "more than 64 MiB"),
        ("return {print}", "a function is not data"),
        ("setmetatable({}, {__gc = print})", "__gc is not available"),
        ("return lev.trim(nil)", "test.lua:1:.*takes a string"),
        ("\n\nerror('boom')", "test.lua:4:1: `render` raised: boom"),
        ("local function f() return 1 + f() end return f()", "stack overflow|64 MiB"),
    ],
)
def test_other_failures_are_errors(body, message):
    with pytest.raises(lev.ScriptError, match=message):
        hook(body).run_render({})


def test_input_does_not_count_against_the_memory_limit():
    assert value("#ctx.text", text="x" * (70 << 20)) == 70 << 20


def test_threads_do_not_mix_their_calls():
    script = hook("return ctx.n")
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(lambda n: script.run_render({"n": n}), range(60))) == list(range(60))


@pytest.mark.parametrize(
    ("body", "hint"),
    [
        ("for _, entry in {} do end", "ipairs"),
        ("return ('a'):trim()", "lev.trim"),
        ("return 'a' + 'b'", "`..`"),
        ("return 'a' .. ctx.text", "`content`"),
        ("return os.time()", "only `string`"),
    ],
)
def test_common_slips_get_a_hint(body, hint):
    with pytest.raises(lev.ScriptError) as caught:
        hook(body).run_render({})
    assert hint in caught.value.help
