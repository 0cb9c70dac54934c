-- A crowd: it keeps an object for each agent, and holds back what must wait until the native half has returned.
-- types/etho.lua documents its public methods.
local parts = ...
local errors, actions, calls = parts.errors, parts.actions, parts.calls
local Agent, Squad, check = parts.agent.Agent, parts.agent.Squad, errors.check

local Crowd, Snapshot = {}, {}
Crowd.__index = Crowd

local function print_error(message)
    io.stderr:write("etho: ", message, "\n")
end

local function as_pack(pack)
    if type(pack) == "userdata" then return pack end
    errors.expect("a pack's bytes", pack, "string")
    return check(pcall(parts.load_pack, pack))
end

local function core_of(snapshot)
    if getmetatable(snapshot) ~= Snapshot then errors.raise("a snapshot must come from `crowd:snapshot`") end
    return snapshot._core
end

local function new(pack, game)
    game = errors.options("the game", game, "actions commands queries seed on_error allow_spare")
    errors.expect("`on_error`", game.on_error or print_error, "function")
    local given, handlers = calls.read(game), {}
    local core, view, order = check(pcall(parts.new_core, as_pack(pack), given, game.seed, game.allow_spare))
    for position, number in ipairs(order) do handlers[position] = given[number] end
    local self = setmetatable({
        _core = core,
        _on_error = game.on_error or print_error,
        _archetypes = {},
        _in_order = {},
        _squads = setmetatable({}, { __mode = "v" }),
        _queue = {},
        _queued = 0,
        _is_busy = false,
        _waiting = { first = 1, last = 0 },
    }, Crowd)
    self._callbacks = calls.callbacks(self, view, handlers)
    self:_name_archetypes()
    return self
end

function Crowd:spawn(behavior, options)
    errors.expect("the behavior's name", behavior, "string")
    return self:_adopt(self:_call("spawn", behavior, errors.options("a spawn", options, "entity params seed phase")))
end

function Crowd:tick(now)
    local thinks, put_off, faults = self:_play("tick", now)
    self:_settle()
    return thinks, put_off, faults
end

function Crowd:after_tick(work)
    errors.expect("the work", work, "function")
    if self._is_busy then self:_wait(work) else work() end
end

local PLAIN = {
    "set_column", "set_budget", "spread_planning", "intern", "now", "state_hash", "manifest", "save",
    "start_recording", "recording", "stop_recording", "open_link", "close_link",
}
for _, method in ipairs(PLAIN) do
    Crowd[method] = function(self, ...) return self:_call(method, ...) end
end

function Crowd:agents()
    return self:_agents_of(self:_call("agents"))
end

function Crowd:new_squad()
    return self:_squad(self:_call("new_squad"))
end

function Crowd:reload(pack)
    local report = self:_play("reload", as_pack(pack))
    self:_name_archetypes()
    self:_settle()
    return report
end

function Crowd:poll_link()
    local report, is_attached = self:_play("poll_link")
    if report then self:_name_archetypes() end
    self:_settle()
    return report, is_attached
end

function Crowd:snapshot(snapshot)
    if snapshot == nil then snapshot = setmetatable({ _core = parts.new_snapshot(), _agents = {} }, Snapshot) end
    self:_call("snapshot", core_of(snapshot))
    local agents, count = snapshot._agents, 0
    for _, archetype in ipairs(self._in_order) do
        for index = 1, archetype.last do
            local agent = archetype.agents[index]
            if agent then agents[count + 1], agents[count + 2], count = agent, agent._handle, count + 2 end
        end
    end
    for position = #agents, count + 1, -1 do agents[position] = nil end
    return snapshot
end

function Crowd:restore(snapshot)
    if self:_call("restore", core_of(snapshot)) then self:_name_archetypes() end
    for _, archetype in ipairs(self._in_order) do
        for index = 1, archetype.last do
            local agent = archetype.agents[index]
            if agent then
                self:_end_runs(agent)
                self:_forget(agent)
            end
        end
    end
    local agents = snapshot._agents
    for position = 1, #agents, 2 do
        local agent = agents[position]
        agent._archetype.agents[agent.index], agent._handle = agent, agents[position + 1]
    end
    self:_settle()
end

function Crowd:load(save, options)
    local before = self:agents()
    local report = self:_load("load", save, options)
    local kept = {}
    for _, agent in ipairs(self:agents()) do kept[agent] = true end
    for _, agent in ipairs(before) do
        if not kept[agent] then self:_forget(agent) end
        self:_end_runs(agent)
    end
    self:_settle()
    return report
end

function Crowd:load_agent(save, options)
    local handle, report = self:_load("load_agent", save, options)
    local agent = self:_agents_of({ handle })[1]
    self:_settle()
    return agent, report
end

function Crowd:_load(method, save, options)
    errors.expect("a save", save, "string")
    return self:_play(method, save, errors.options("a load", options, "entities shift_time"))
end

---Ends an agent's coroutines once the crowd settles, in the order of their starts.
function Crowd:_end_runs(agent)
    if next(agent._runs) == nil then return end
    local runs, tags = agent._runs, {}
    agent._runs = {}
    for tag in pairs(runs) do table.insert(tags, tag) end
    table.sort(tags)
    for _, tag in ipairs(tags) do self:_wait(function() actions.cut_short(runs[tag], agent) end) end
end

---Carries out what `writes.lua` has queued.
function Crowd:_flush()
    local length = self._queued
    self._queued = 0
    check(pcall(self._core.apply, self._core, self._queue, length))
end

---Comes before each call of the native half.
function Crowd:_prepare(method)
    if self._is_busy then errors.raise(("`%s` must wait for the tick: use `crowd:after_tick`"):format(method)) end
    if self._queued > 0 then self:_flush() end
end

function Crowd:_call(method, ...)
    self:_prepare(method)
    return check(pcall(self._core[method], self._core, ...))
end

---Calls a native method that may call the game. The caller brings its objects up to date, then settles.
function Crowd:_play(method, ...)
    self:_prepare(method)
    local callbacks = self._callbacks
    self._is_busy, callbacks.batch._is_loading = true, method == "load" or method == "load_agent"
    local ok, first, second, third = pcall(self._core[method], self._core, callbacks, ...)
    self._is_busy = false
    for position, fault in ipairs(callbacks.faults) do
        local agent = self._archetypes[fault.behavior].agents[fault.index]
        if fault.is_first or self._on_error ~= print_error then
            self:_wait(function() self._on_error(fault.message, agent) end, true)
        end
        callbacks.faults[position] = nil
    end
    return check(ok, first, second, third)
end

---@param work function
---@param may_raise boolean? whether its error goes to the caller rather than to `on_error`
function Crowd:_wait(work, may_raise)
    local waiting = self._waiting
    waiting.last = waiting.last + 1
    waiting[waiting.last] = may_raise and work or function()
        local ok, problem = xpcall(work, errors.traceback)
        if not ok then self._on_error("after the tick: " .. problem) end
    end
end

---Does all that has waited, in order. If `on_error` raises an error, the first is passed on once the rest is done.
function Crowd:_settle()
    if self._is_settling then return end
    local waiting, raised = self._waiting, nil
    self._is_settling = true
    while waiting.first <= waiting.last do
        local work = waiting[waiting.first]
        waiting[waiting.first], waiting.first = nil, waiting.first + 1
        local ok, problem = pcall(work)
        if not ok then raised = raised or { problem } end
    end
    self._is_settling, waiting.first, waiting.last = false, 1, 0
    if raised then error(raised[1], 0) end
end

function Crowd:_report(kind, name, problem, agent)
    self:_wait(function() self._on_error(("the %s `%s` failed: %s"):format(kind, name, problem), agent) end, true)
end

---Follows a change of pack. An archetype has a behavior's agents by index, up to `last`, and its destinations by name.
function Crowd:_name_archetypes()
    for behavior, name in pairs(self._core:behaviors()) do
        if not self._archetypes[behavior] then
            self._archetypes[behavior] = { name = name, number = behavior, agents = {}, last = 0 }
            table.insert(self._in_order, self._archetypes[behavior])
        end
    end
    table.sort(self._in_order, function(one, other) return one.number < other.number end)
    for _, archetype in ipairs(self._in_order) do archetype.keys, archetype.events = {}, {} end
end

---The object of an agent. After a load it is the old one only if both the handle and the entity are the same.
function Crowd:_adopt(handle, behavior, index, entity)
    local archetype = self._archetypes[behavior]
    local old = archetype.agents[index]
    if old and old._handle == handle and old.entity == entity then return old end
    if old then self:_forget(old) end
    local low, high = parts.writes.halves(handle)
    local agent = setmetatable({
        behavior = archetype.name, index = index, entity = entity,
        _crowd = self, _archetype = archetype, _handle = handle, _low = low, _high = high, _runs = {},
    }, Agent)
    archetype.agents[index], archetype.last = agent, math.max(archetype.last, index)
    return agent
end

function Crowd._forget(_, agent)
    if agent._handle then agent._archetype.agents[agent.index], agent._handle = nil, nil end
end

function Crowd:_agents_of(handles)
    local agents = {}
    for position, handle in ipairs(handles) do agents[position] = self:_adopt(self:_call("identify", handle)) end
    return agents
end

function Crowd:_squad(handle)
    local squad = self._squads[handle] or setmetatable({ _crowd = self, _handle = handle }, Squad)
    self._squads[handle] = squad
    return squad
end

return { new = new, as_pack = as_pack }
