-- An agent's table is both the game's object and, at its whole-number keys, the agent's state. The first three slots
-- say that it has been woken, that its root has succeeded, and that it has failed. Before its first think all are set.
-- The fourth is schedule.lua's.
local errors = require("errors")
local events = require("events")
local moments = require("moments")
local pauses = require("pauses")
local rows = require("rows")
local runs = require("runs")
local schedule = require("schedule")
local squads = require("squads")
local values = require("values")
local agents = {}

---@class etho.Agent
---@field [any] any
local Agent = {}
Agent.__index = Agent
agents.methods = Agent

---@class etho.Key
---@field slot integer
---@field type etho.Type
---@field given? integer see rows.lua. NaN there has the next think convert the value, whatever it is
---@field is_unused? true an input that no code reads
---@field role "param"|"input"|"var"|"shared"

local GONE, MISTYPED = "this agent is gone", errors.MISTYPED
local NO_SUCH = "the behavior `%s` has no %s `%s`"

---@type fun(agent: table): etho.Agent
local function with_methods(agent)
    return setmetatable(agent, Agent)
end

---@type fun(archetype: etho.Archetype): etho.Agent
function agents.new(archetype)
    -- The slots come first, or they could end up in the table's hash part.
    local agent = {}
    for slot = 1, archetype.slots do agent[slot] = 0 end
    agent._archetype, agent._crowd, agent._runs, agent._events = archetype, archetype.crowd, {}, {}
    for at = 1, archetype.event_room do agent._events[at] = 0 end
    for track = 1, archetype.tracks do agent._runs[track] = false end
    agent._is_queued = false
    return with_methods(agent)
end

---Gives a new or despawned agent its first state, and a place in its crowd.
---@type fun(agent: etho.Agent, options: table)
function agents.start(agent, options)
    local archetype, crowd = agent._archetype, agent._crowd
    errors.check_fields("a spawn", options, " entity params seed phase ")
    if options.entity ~= options.entity then errors.raise("NaN is no entity") end
    for slot, value in ipairs(archetype.blank) do agent[slot] = value end
    agent.entity, agent._self = options.entity or nil, values.from_entity(options.entity)
    agent.behavior, agent._serial = archetype.name, crowd._spawns
    agent._period, agent._grid = archetype.period, -moments.given(options.phase or 0)
    agent._queued, agent._waited, agent._priority, agent._last_think = 0, 0, 0, 0
    agent._is_asleep, agent._squad, agent._overflowed = false, false, false
    for name, value in next, options.params or archetype.vacant.params do
        local key = archetype.keys[name]
        if not key or key.role == "shared" then errors.raise(NO_SUCH, agent.behavior, "param", name) end
        if not key.type.put(agent, key.slot, value) then errors.raise(MISTYPED, name, key.type.name, value) end
    end
    for _, start in ipairs(archetype.starts) do start(agent, options) end
    agent.index, agent._is_alive = table.remove(archetype.free) or #archetype.agents + 1, true
    archetype.agents[agent.index], crowd._spawns, crowd._is_indexed = agent, crowd._spawns + 1, false
end

---@param name string
---@return any
function Agent:get(name)
    local key = self._is_alive and self._archetype.keys[name]
    if not key then errors.raise(self._is_alive and NO_SUCH or GONE, self.behavior, "key", name) end
    local row = key.role == "input" and self._archetype.rows[self.index]
    if row then return row[name] end
    return key.type.get(self, key.slot)
end

---@param name string
---@param value any
function Agent:set(name, value)
    local key = self._is_alive and self._archetype.keys[name]
    if not key then errors.raise(self._is_alive and NO_SUCH or GONE, self.behavior, "key", name) end
    local role = key.role
    if role == "param" or role ~= "var" and self._crowd._is_busy then
        errors.raise("the %s key `%s` cannot be set now", role, name)
    end
    if not key.type.put(self, key.slot, value) then errors.raise(MISTYPED, name, key.type.name, value) end
    if key.given then self[key.given] = 0 / 0 end
    if role == "shared" then self._archetype.give_shared(self, name) end
end

---@param param string
---@param value any
function Agent:output(param, value)
    local run = runs.by_thread[coroutine.running()]
    local site = run and run.site or self._crowd._is_busy and self._crowd._site
    ---@type any
    local name = site and site.outputs and site.outputs[param]
    if not name then errors.raise("this call has no `out` parameter `%s`", param) end
    self:set(name, value)
end

---@return boolean
function Agent:is_alive()
    return self._is_alive
end

---@return boolean
function Agent:is_paused()
    return self._crowd._paused[self] == true
end

---@return string?
function Agent:result()
    return not self[2] and (self[3] and "failure" or "running") or not self[3] and "success" or nil
end

---`labels` has a slot and a name by turns.
---@type fun(agent: etho.Agent, labels: table): string[]
local function those_set(agent, labels)
    local names = {}
    for at = 1, #labels, 2 do names[#names + 1] = agent[labels[at]] and labels[at + 1] or nil end
    return names
end

---@return string[]
function Agent:states()
    return those_set(self, self._archetype.states)
end

---@return string[]
function Agent:actions()
    return those_set(self, self._archetype.actions)
end

---@return etho.Squad?
function Agent:squad()
    return self._squad or nil
end

---Defines a method that waits for the tick's end if it is called during one. An agent that is gone by then is skipped.
---@type fun(method: string, work: function)
local function deferred(method, work)
    local function later(agent, serial, ...)
        if agent._is_alive and agent._serial == serial then work(agent, ...) end
    end
    Agent[method] = function(self, ...)
        if not self._is_alive then errors.raise(GONE) end
        if self._crowd._is_busy then return errors.defer(self._crowd, later, self, self._serial, ...) end
        return work(self, ...)
    end
end

deferred("send", function(agent, name, ...)
    local event = agent._archetype.events[name]
    if not event then errors.raise(NO_SUCH, agent.behavior, "event", name) end
    if select("#", ...) > #event then errors.raise("the event `%s` takes %s values", name, #event) end
    local payload, words = agent._archetype.payload, 0
    for position = 1, #event do
        local field, value = event[position], select(position, ...)
        if not field.put(payload, words + 1, value) then errors.raise(MISTYPED, name, field.name, value) end
        words = words + field.size
    end
    local at = events.send(agent, event.number) or errors.raise("too many events wait for this agent")
    for word = 1, words do agent._events[at + word] = payload[word] end
end)

deferred("despawn", function(agent)
    local archetype, crowd = agent._archetype, agent._crowd
    crowd._is_busy, agent._last_think = true, 0
    -- Exit code may read inputs. A table that the game has spoilt by now must not stop a despawn.
    pcall(rows.copy, agent)
    local ok, problem = errors.call_unyielding(archetype.abort, agent)
    crowd._is_busy = false
    if crowd._deliver then crowd._deliver(crowd) end
    squads.leave(agent)
    for _, finish in ipairs(archetype.finishes) do finish(agent) end
    agent._is_alive, agent[4], crowd._is_indexed, crowd._paused[agent] = false, math.huge, false, nil
    archetype.agents[agent.index], archetype.free[#archetype.free + 1] = archetype.vacant, agent.index
    if not ok then errors.report(agent, "a despawn", problem) end
    errors.settle(crowd)
end)

deferred("sleep", function(agent) agent._is_asleep, agent[4] = true, math.huge end)

deferred("wake", function(agent)
    agent._is_asleep, agent[1] = false, true
    schedule.resume(agent)
end)

deferred("set_paused", pauses.set)
deferred("nudge", schedule.wake)
deferred("join", squads.join)
deferred("leave", function(agent) return agent._squad and squads.leave(agent) end)
deferred("set_priority", function(agent, priority) agent._priority = errors.whole(priority, -128, 127) end)

deferred("set_think_every", function(agent, seconds)
    schedule.retime(agent, seconds and moments.given(seconds) or agent._archetype.period)
end)

---@param options table?
function Agent:respawn(options)
    if self._crowd._is_busy then errors.raise(errors.TOO_EARLY) end
    -- What an abort leaves for `after_tick` may respawn it too.
    while self._is_alive do self:despawn() end
    agents.start(self, options or self._archetype.vacant.params)
end

return agents
