-- Runs the programs on standard input, each after a line with its length, and prints + for each that met no error, else -.
-- A program sees no file, process or network, and is stopped after a fixed number of instructions.

local MOST_INSTRUCTIONS, LONGEST_STRING = 200000, 1 << 20
local BASE = "assert collectgarbage error getmetatable ipairs next pairs rawequal rawget rawlen rawset select setmetatable "
    .. "tonumber tostring type _VERSION"

local function copy(from, to)
    for key, value in pairs(from) do to[key] = value end
    return to
end

local string_meta = getmetatable ""
local string_events = copy(string_meta, {})

local function is_clean(source)
    local env, has_failed, is_spent = {}, false, false
    local function fail_on_false(ok, ...)
        has_failed = has_failed or not ok
        if is_spent then error "out of time" end
        return ok, ...
    end
    local function watched(call) return function(...) return fail_on_false(call(...)) end end
    local function bounded(body)
        local thread = coroutine.create(body)
        debug.sethook(thread, function() is_spent = true error "out of time" end, "", MOST_INSTRUCTIONS)
        return thread
    end

    for name in BASE:gmatch "%S+" do env[name] = _G[name] end
    for name in ("string table math utf8 coroutine"):gmatch "%S+" do env[name] = copy(_G[name], {}) end
    env._G, env.print, env.warn = env, function() end, function() end
    env.pcall, env.xpcall, env.coroutine.resume = watched(pcall), watched(xpcall), watched(coroutine.resume)
    env.coroutine.create = bounded
    function env.coroutine.wrap(body)
        local thread = bounded(body)
        return function(...) return select(2, assert(coroutine.resume(thread, ...))) end
    end
    function env.load(chunk, name, _, own) return fail_on_false(load(chunk, name, "t", own or env)) end
    -- These loop in C, where the hook does not count.
    function env.string.rep(text, count, separator)
        assert((tonumber(count) or 0) < LONGEST_STRING / (#tostring(text) + #tostring(separator)))
        return string.rep(text, count, separator)
    end
    function env.table.move(from, first, last, ...)
        assert(last + 0.0 - first < LONGEST_STRING)
        return table.move(from, first, last, ...)
    end
    string_meta.__index = env.string

    local chunk = load(source, "=input", "t", env)
    local has_ended = chunk and select(2, pcall(function()
        local thread = bounded(chunk)
        return coroutine.resume(thread) and coroutine.status(thread) == "dead"
    end)) == true
    for event in pairs(string_meta) do string_meta[event] = nil end
    copy(string_events, string_meta)
    collectgarbage "incremental"
    collectgarbage "restart"
    return has_ended and not has_failed
end

for length in io.lines() do io.write(is_clean(io.read(tonumber(length))) and "+" or "-") end
