-- Plays transcripts of the runtime on an exported module, through its public interface, for `etho test --lua`.
-- It prints `same`, or the first difference: the ticks before it, the agent's entity and a text, with tabs between.
local player = {}
local unpack = rawget(table, "unpack") or unpack
---@type table<string, any>
local globals = _G
local vector = globals.vector

---@type fun(x: number, y: number, z: number): any
function player.vector(x, y, z)
    return vector and vector.create(x, y, z) or { x = x, y = y, z = z }
end

---Loads a Lua module where it has only the globals that it may use, and can set none.
---@type fun(path: string): table
function player.load(path)
    local allowed = {}
    for name in ([[assert coroutine error getmetatable ipairs math next pairs pcall print rawequal rawget rawset select
        setmetatable string table tonumber tostring type unpack]]):gmatch("%a+") do
        allowed[name] = _G[name]
    end
    local function refuse(_, name) error("the module uses the global `" .. name .. "`", 2) end
    setmetatable(allowed, { __index = refuse, __newindex = refuse })
    local chunk, setfenv = assert(globals.loadfile(path, "t", allowed)), globals.setfenv
    return (setfenv and setfenv(chunk, allowed) or chunk)()
end

---A value as text, which differs whenever the values do.
---@type fun(value: any): string
local function shown(value)
    if type(value) == "number" then
        return value ~= value and "NaN" or ("%.17g"):format(value)
    elseif type(value) == "string" then
        return ("%q"):format(value)
    elseif type(value) == "vector" then
        return shown({ x = value.x, y = value.y, z = value.z })
    elseif type(value) ~= "table" then
        return tostring(value)
    end
    local parts = {}
    for key, part in pairs(value) do
        if type(key) == "string" then parts[#parts + 1] = key .. " = " .. shown(part) end
    end
    table.sort(parts)
    for _, part in ipairs(value) do parts[#parts + 1] = shown(part) end
    return "{" .. table.concat(parts, ", ") .. "}"
end

---@type fun(name: string, ...: any): string
local function call_text(name, ...)
    local parts = {}
    for position = 1, select("#", ...) do parts[position] = shown((select(position, ...))) end
    return name .. "(" .. table.concat(parts, ", ") .. ")"
end

local etho, crowd, agents, squads, ticks, difference, has_no_cache
---By behavior, the tables that its agents' inputs are bound to. False while inputs are given by `set`.
local bound

---@type fun(agent: table?, what: string, expected: string, happened: string)
local function compare(agent, what, expected, happened)
    if expected == happened or difference then return end
    local text = ("%s in the exported module\nexpected: %s\nhappened: %s"):format(what, expected, happened)
    difference = ("%d\t%s\t%s"):format(ticks, agent and agent.entity or "", text)
end

local obey = {}

---Holds a call to the next in the transcript, does what the game did in it, and gives its answer.
---@type fun(verb: string, name: string, agent: table, ...: any): string?
local function hear(verb, name, agent, ...)
    local call = agent.calls[agent.heard + 1]
    agent.heard = agent.heard + 1
    compare(agent, "the calls differ", call and call.text or "no more calls", verb .. " " .. call_text(name, ...))
    if difference then return nil end
    for _, entry in ipairs(call) do obey[entry[1]](agent, entry[3], entry[4]) end
    return call.status
end

---The runtime's cache of plans changes how often it asks, so a query is found by its arguments.
---@type fun(name: string, agent: table, ...: any): any
local function ask(name, agent, ...)
    local text = call_text(name, ...)
    local replies = agent.replies[text]
    if has_no_cache then compare(agent, "the queries differ", table.remove(agent.replies, 1) or "no more", text) end
    if not replies then return compare(agent, "the queries differ", "no such query", text) end
    replies.used = math.min(replies.used + 1, replies.count)
    return replies[replies.used]
end

---@type fun(declared: table[]): table
local function new_game(declared)
    local game = { actions = {}, commands = {}, queries = {} }
    for _, call in ipairs(declared) do
        local name = call.name
        game[call.kind][name] = call.kind == "queries" and function(...) return ask(name, ...) end
            or call.kind == "commands" and function(...) hear("command", name, ...) end
            or {
                run = function(agent, ...)
                    local status = hear("start", name, agent, ...)
                    while status == "running" do status = hear("update", name, agent, coroutine.yield()) end
                    return status
                end,
                abort = function(agent) hear("abort", name, agent) end,
            }
    end
    function game.on_error(message, agent)
        if not agent or message:find("` failed: ", 1, true) then
            compare(agent, "there was an error", "none", message)
        end
        if agent then agent.fault = message end
    end
    return game
end

---@type fun(agent: table)
local function end_calls(agent)
    local missed = agent.calls[agent.heard + 1]
    compare(agent, "the calls differ", missed and missed.text or "no more calls", "no more calls")
    if has_no_cache then compare(agent, "the queries differ", agent.replies[1] or "no more", "no more") end
    agent.calls, agent.heard, agent.replies = {}, 0, {}
end

---@type fun(agent: table)
local function check(agent)
    end_calls(agent)
    local expected = agent.must_fault and (agent.fault or "a fault") or "none"
    compare(agent, "the faults differ", expected, agent.fault or "none")
    compare(agent, "the active states differ", agent.expected_states, shown(agent:states()))
    compare(agent, "the result differs", tostring(agent.expected_result), tostring(agent:result()))
    for key, value in pairs(agent.keys) do compare(agent, "`" .. key .. "` differs", value, shown(agent:get(key))) end
    agent.fault, agent.must_fault = nil, nil
end

---`inputs` has the capacity of each that is a list, and 0 for any other.
function obey.spawn(entity, behavior, seed, phase, params, inputs)
    local agent = crowd:spawn(behavior, { entity = entity, seed = seed, phase = phase, params = params })
    agent.calls, agent.heard, agent.replies, agent.keys, agent.expected_states = {}, 0, {}, {}, "{}"
    agents[entity], agent.inputs = agent, inputs
    if not bound then return end
    bound[behavior], agent.row = bound[behavior] or {}, {}
    bound[behavior][agent.index] = nil
    for name in pairs(inputs) do agent.row[name] = agent:get(name) end
    bound[behavior][agent.index] = agent.row
    crowd:bind_inputs(behavior, bound[behavior])
end

function obey.despawn(agent)
    agent:despawn()
    end_calls(agent)
end

function obey.join(agent, number)
    squads[number] = squads[number] or crowd:new_squad()
    agent:join(squads[number])
end

---Has an agent do without its table from now on.
local function unbind(agent)
    if not agent.row then return end
    for name in pairs(agent.inputs) do agent:set(name, agent.row[name]) end
    bound[agent.behavior][agent.index], agent.row = nil, nil
end

function obey.paused(agent, is_paused)
    -- A pause cannot move the moments in a table.
    if is_paused then unbind(agent) end
    agent:set_paused(is_paused)
end

function obey.set(agent, key, value)
    local capacity = agent.inputs[key]
    -- A bound -0 is read as 0.
    if capacity and agent.row and (shown(value) .. "}"):find("%-0[,}]") then unbind(agent) end
    if not (capacity and agent.row) then return agent:set(key, value) end
    -- The runtime reports a list that is too long when it is set, and a bound one would be reported at each think.
    if capacity > 0 and #value > capacity then
        agent:set(key, value)
        value = { unpack(value, 1, capacity) }
    end
    agent.row[key] = value
end

function obey.leave(agent) agent:leave() end
function obey.nudge(agent) agent:nudge() end
function obey.output(agent, param, value) agent:output(param, value) end
function obey.send(agent, event, payload) agent:send(event, unpack(payload, 1, payload.n)) end
function obey.tick(_, now) crowd:tick(now) end
function obey.in_call(agent, entry) table.insert(agent.calls[#agent.calls], entry) end
function obey.fault(agent) agent.must_fault = true end
function obey.states(agent, states) agent.expected_states = shown(states) end
function obey.result(agent, status) agent.expected_result = status end
function obey.key(agent, key, value) agent.keys[key] = shown(value) end

function obey.call(agent, verb, name, args, status)
    table.insert(agent.calls, { text = verb .. " " .. call_text(name, unpack(args, 1, args.n)), status = status })
end

function obey.query(agent, name, args, reply)
    local text = call_text(name, unpack(args, 1, args.n))
    local replies = agent.replies[text] or { count = 0, used = 0 }
    agent.replies[text], replies.count, replies[replies.count + 1] = replies, replies.count + 1, reply
    table.insert(agent.replies, text)
end

function obey.planning(_, states_per_tick, at_once)
    has_no_cache = true
    crowd:spread_planning(states_per_tick, at_once)
end

function obey.check()
    for _, agent in ipairs(crowd:agents()) do check(agent) end
    ticks = ticks + 1
end

---Each entry is its kind, its agent's entity, and up to five fields.
---@type fun(entry: table, declared: table[], binds: boolean)
local function play_entry(entry, declared, binds)
    local kind, entity = entry[1], entry[2]
    if kind == "begin" then
        crowd, agents, squads, ticks = etho.crowd(new_game(declared)), {}, {}, 0
        has_no_cache, bound = false, binds and {}
    else
        local ok, problem = pcall(obey[kind], agents[entity] or entity, unpack(entry, 3, 7))
        if not ok then compare(agents[entity], "there was an error", "none", tostring(problem)) end
    end
end

---Plays them twice: with `set`, and with bound inputs.
---@type fun(module: table, declared: table[], parts: (fun(): table[])[])
function player.play(module, declared, parts)
    etho = module
    for _, binds in ipairs({ false, true }) do
        for _, part in ipairs(parts) do
            for _, entry in ipairs(part()) do
                play_entry(entry, declared, binds)
                if difference then return print(difference .. (binds and "\nwith bound inputs" or "")) end
            end
        end
    end
    print("same")
end

return player
