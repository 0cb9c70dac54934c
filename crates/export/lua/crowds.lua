-- A crowd: all the agents of a module's behaviors, and their clock.
local agents = require("agents")
local calls = require("calls")
local errors = require("errors")
local moments = require("moments")
local pauses = require("pauses")
local runs = require("runs")
local schedule = require("schedule")
local squads = require("squads")
local crowds = {}

---@class etho.Crowd
---@field [string] any
local Crowd = {}
Crowd.__index = Crowd

---One behavior in one crowd: its tables, its code and its agents. The printed function of the behavior fills it.
---@class etho.Archetype
---@field keys table<string, etho.Key>
---@field agents etho.Agent[] by index, with `vacant` where there is none
---@field blank table the first value of each slot
---@field starts function[] each is called with an agent that is being spawned, and the spawn's options
---@field finishes function[] each is called with an agent that is being despawned
---@field shifts function[] each is called with a paused agent, how far the clock is going on, and to what
---@field rows table[] by index, what `bind_inputs` was given
---@field think fun(first: integer, last: integer) has the due agents with these indices think
---@field idle integer how many of them have not
---@field abort fun(agent: etho.Agent)
---@field [string] any

---@type fun(crowd: etho.Crowd, name: string): etho.Archetype
local function archetype_of(crowd, name)
    if crowd._is_busy then error(errors.TOO_EARLY, 3) end
    if crowd._by_name[name] then return crowd._by_name[name] end
    local link = crowd._behaviors[name] or error(("the module has no behavior `%s`"):format(tostring(name)), 3)
    local archetype = {
        crowd = crowd, name = name, agents = {}, free = {}, vacant = { [4] = math.huge, params = {} },
        rows = {}, idle = 0, starts = {}, finishes = {}, shifts = {},
        payload = {}, delivered = {}, delivered_end = 0,
    }
    link(crowd, archetype)
    for slot = 1, archetype.slots do
        if archetype.blank[slot] == nil then archetype.blank[slot] = slot > archetype.bits and 0 end
    end
    crowd._by_name[name], crowd._archetypes[#crowd._archetypes + 1] = archetype, archetype
    return archetype
end

---@param behavior string
---@param options table?
---@return etho.Agent
function Crowd:spawn(behavior, options)
    local archetype = archetype_of(self, behavior)
    local agent = agents.new(archetype)
    agents.start(agent, options or archetype.vacant.params)
    return agent
end

---@type fun(crowd: etho.Crowd): integer, integer
local function play(crowd)
    local is_limited = crowd._budget < math.huge or crowd._clock or crowd._has_waited
    local thinks, put_off = (is_limited and schedule.think_some or schedule.think_all)(crowd)
    if crowd._work_on_searches then crowd._work_on_searches(crowd) end
    if crowd._deliver then crowd._deliver(crowd) end
    if crowd._hand_out then crowd._hand_out(crowd) end
    return thinks, put_off
end

---@param now number
---@return integer, integer, integer
function Crowd:tick(now)
    if self._is_busy then errors.raise(errors.TOO_EARLY) end
    now = math.max(self._now, moments.given(now) + 1)
    pauses.shift(self, now)
    self._now, self._is_busy = now, true
    local ok, thinks, put_off = errors.call_unyielding(play, self)
    local faults = self._faults
    self._is_busy, self._ticks, self._faults = false, self._ticks + 1, 0
    errors.settle(self)
    if not ok then error(thinks, 0) end
    return thinks, put_off, faults
end

---@param work function
function Crowd:after_tick(work)
    if self._is_busy then errors.defer(self, work) else work() end
end

---@param behavior string
---@param rows table?
function Crowd:bind_inputs(behavior, rows)
    if rows and type(rows) ~= "table" then errors.raise("%s is no array of tables", rows) end
    archetype_of(self, behavior).rows = rows or {}
end

---@param behavior string
---@param name string
---@param column table
function Crowd:set_column(behavior, name, column)
    local archetype = archetype_of(self, behavior)
    local key, all = archetype.keys[name], archetype.agents
    if not key or key.role == "param" or key.role == "shared" then errors.raise("`%s` is no input or var", name) end
    ---@type any
    local put, slot, wrong = key.type.put, key.slot, nil
    for index = 1, key.given and #all or 0 do all[index][key.given] = 0 / 0 end
    if key.type.column then
        wrong = key.type.column(all, slot, column)
    else
        for index = 1, #all do
            local agent, value = all[index], column[index]
            if agent._is_alive and not put(agent, slot, value) and value ~= nil then wrong = index end
        end
    end
    if wrong then errors.raise("`%s` is of the type %s, which the value at %s is not", name, key.type.name, wrong) end
end

---@param thinks integer?
function Crowd:set_budget(thinks)
    self._budget = thinks and errors.whole(thinks, 0, 2 ^ 32) or math.huge
end

---@param seconds number?
---@param clock function?
function Crowd:set_time_budget(seconds, clock)
    if seconds and type(clock) ~= "function" then errors.raise("a time budget needs a clock, such as `os.clock`") end
    self._seconds, self._clock = seconds and moments.given(seconds) / 1e6, seconds and clock
end

---@param states_per_tick integer?
---@param at_once integer?
function Crowd:spread_planning(states_per_tick, at_once)
    self._states_per_tick, self._states_at_once =
        errors.whole(states_per_tick or 0, 0, 2 ^ 32), errors.whole(at_once or 0, 0, 2 ^ 32)
    -- With no states to spend, this drops the searches that wait.
    if self._work_on_searches and self._states_per_tick == 0 and not self._clock then self:_work_on_searches() end
end

---Texts are plain strings here, so there is nothing to do.
function Crowd.intern() end

---@return etho.Agent[]
function Crowd:agents()
    local all = {}
    for _, archetype in ipairs(self._archetypes) do
        for _, agent in ipairs(archetype.agents) do all[#all + 1] = agent._is_alive and agent or nil end
    end
    return all
end

---@return etho.Squad
function Crowd:new_squad()
    return squads.new(self)
end

---@return number
function Crowd:now()
    return (self._now - 1) / 1e6
end

---What the module returns.
---@type fun(version: string, declared: etho.Declared[], behaviors: table<string, function>): table
function crowds.module(version, declared, behaviors)
    local etho = { VERSION = version, SUCCESS = "success", FAILURE = "failure", RUNNING = "running" }

    -- The native module takes a pack first.
    function etho.crowd(first, second)
        local game = second or type(first) == "table" and first or {}
        errors.check_fields("the game", game, " actions commands queries seed on_error allow_spare vector ")
        return setmetatable({
            _declared = declared, _behaviors = behaviors, _handlers = calls.read(declared, game),
            _seed = game.seed or 0, _vector = game.vector, _on_error = game.on_error or errors.print, _printed = {},
            _archetypes = {}, _by_name = {}, _waiting = {}, _waiting_end = 0, _queue = {}, _fresh = {}, _paused = {},
            _now = 1, _ticks = 0, _spawns = 0, _faults = 0, _budget = math.huge, _is_busy = false,
            _states_per_tick = 0, _states_at_once = 0,
        }, Crowd)
    end

    function etho.on_abort(hook)
        local run = runs.by_thread[coroutine.running()]
        if not run or type(hook) ~= "function" then
            errors.raise("only a coroutine action can add a function as a hook")
        end
        run.hooks[#run.hooks + 1] = hook
    end

    return etho
end

return crowds
