-- Builds the only environment that a script sees, and runs the script in it.
-- `host` is the one Python object in this state. It stays an upvalue, which scripts cannot reach.
local host, instruction_limit, with_tools = ...

local getinfo, sethook = debug.getinfo, debug.sethook
local find, sub, match, concat = string.find, string.sub, string.match, table.concat
local OUT_OF_MEMORY = "not enough memory"

local function script_line()
  for level = 2, 200 do
    local frame = getinfo(level, "Sl")
    if not frame then break end
    if frame.source == "=script" then return frame.currentline end
  end
  return 0
end

local function ask(...)
  local ok, value = host(...)
  host("cap")
  if not ok then error(value, 0) end
  return value
end

-- A limit ends the worker, so no pcall can outlive one.
local function unless_out_of_memory(ok, ...)
  if not ok and ... == OUT_OF_MEMORY then host("memory", script_line()) end
  return ok, ...
end

local function text(value, helper)
  if type(value) ~= "string" then error(helper .. " takes a string, not " .. type(value), 0) end
  return value
end

-- Addresses differ from run to run.
local function show(value)
  local kind = type(value)
  local meta = getmetatable(value)
  if kind == "function" or (kind == "table" and not (type(meta) == "table" and meta.__tostring)) then
    return kind
  end
  return tostring(value)
end

local format = string.format

function string.format(pattern, ...)
  if type(pattern) == "string" and find((string.gsub(pattern, "%%%%", "")), "%%[-%d]*p") then
    error("%p is not available", 0)
  end
  local values = table.pack(...)
  for i = 1, values.n do
    local kind = type(values[i])
    if kind == "table" or kind == "function" then values[i] = show(values[i]) end
  end
  return format(pattern, table.unpack(values, 1, values.n))
end

-- Lua's own sort is unstable and picks pivots at random.
local function merge_sort(list, less)
  less = less or function(a, b) return a < b end
  local count, from, to, width = #list, list, {}, 1
  while width < count do
    for low = 1, count, 2 * width do
      local middle, high = math.min(low + width, count + 1), math.min(low + 2 * width - 1, count)
      local left, right = low, middle
      for at = low, high do
        if left < middle and (right > high or not less(from[right], from[left])) then
          to[at], left = from[left], left + 1
        else
          to[at], right = from[right], right + 1
        end
      end
    end
    from, to, width = to, from, 2 * width
  end
  if from ~= list then table.move(from, 1, count, 1, list) end
end

local lev = { json = {} }

function lev.trim(s)
  local first = find(text(s, "lev.trim"), "%S")
  return first and match(s, "^.*%S", first) or ""
end

function lev.split(s, separator)
  text(s, "lev.split")
  if text(separator, "lev.split") == "" then error("lev.split needs a separator that is not empty", 0) end
  local parts, start = {}, 1
  while true do
    local first, last = find(s, separator, start, true)
    parts[#parts + 1] = sub(s, start, first and first - 1 or -1)
    if not first then return parts end
    start = last + 1
  end
end

function lev.lines(s)
  local lines = lev.split((string.gsub(text(s, "lev.lines"), "\r\n", "\n")), "\n")
  if lines[#lines] == "" then lines[#lines] = nil end
  return lines
end

function lev.contains(s, part)
  return find(text(s, "lev.contains"), text(part, "lev.contains"), 1, true) ~= nil
end

function lev.starts_with(s, prefix)
  return sub(text(s, "lev.starts_with"), 1, #text(prefix, "lev.starts_with")) == prefix
end

function lev.ends_with(s, suffix)
  return text(suffix, "lev.ends_with") == "" or sub(text(s, "lev.ends_with"), -#suffix) == suffix
end

function lev.count_tokens(s) return ask("count_tokens", text(s, "lev.count_tokens")) end
function lev.json.encode(value) return ask("encode", value) end
function lev.json.decode(s) return ask("decode", text(s, "lev.json.decode")) end

if with_tools then
  function lev.call(name, args) return ask("call", text(name, "lev.call"), args) end
end

string.dump, math.random, math.randomseed, table.sort = nil, nil, nil, merge_sort

local env = {
  string = string, table = table, math = math, utf8 = utf8, lev = lev, _VERSION = _VERSION,
  assert = assert, error = error, ipairs = ipairs, next = next, pairs = pairs, select = select,
  tonumber = tonumber, tostring = show, type = type, getmetatable = getmetatable,
  rawequal = rawequal, rawget = rawget, rawlen = rawlen, rawset = rawset,
}
env._G = env

function env.pcall(...) return unless_out_of_memory(pcall(...)) end
function env.xpcall(...) return unless_out_of_memory(xpcall(...)) end

function env.setmetatable(target, meta)
  -- Instructions are not counted inside a finalizer.
  if type(meta) == "table" and rawget(meta, "__gc") ~= nil then error("__gc is not available", 0) end
  return setmetatable(target, meta)
end

function env.print(...)
  local words = table.pack(...)
  for i = 1, words.n do words[i] = show(words[i]) end
  ask("print", concat(words, "\t"))
end

local function run(bytecode, name, argument)
  local chunk, line = load(bytecode, "=script", "b", env), 0
  local function describe(problem)
    line = script_line()
    return show(problem)
  end
  host("cap")
  sethook(function() host("instructions", script_line()) end, "", instruction_limit)
  local ok, result = unless_out_of_memory(xpcall(chunk, describe))
  if ok and name then ok, result = unless_out_of_memory(xpcall(rawget(env, name), describe, argument)) end
  sethook()
  host("uncap")
  return ok, result, line
end

local function signature(value)
  if type(value) ~= "function" then return nil end
  local info = getinfo(value, "Su")
  return { line = info.source == "=script" and info.linedefined or 1, parameters = info.isvararg and -1 or info.nparams }
end

-- `{}` is both a list and a map. Tables that came in as empty maps go out as maps.
local maps = setmetatable({}, { __mode = "k" })

local function empty_map()
  local map = {}
  maps[map] = true
  return map
end

return { run = run, env = env, signature = signature, empty_map = empty_map, maps = maps }
