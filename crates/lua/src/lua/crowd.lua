-- A crowd: it keeps an object for each agent, and holds back what must wait until the native half has returned.
-- types/etho.lua documents its public methods.
local parts = ...
local errors, actions, calls = parts.errors, parts.actions, parts.calls
local Agent, Squad, check = parts.agent.Agent, parts.agent.Squad, errors.check

local Crowd = {}
Crowd.__index = Crowd

local function print_error(message)
    io.stderr:write("etho: ", message, "\n")
end

local function as_pack(pack)
    if type(pack) == "userdata" then return pack end
    errors.expect("a pack's bytes", pack, "string")
    return check(pcall(parts.load_pack, pack))
end

local function new(pack, game)
    game = errors.options("the game", game, "actions commands queries seed on_error allow_spare")
    errors.expect("`on_error`", game.on_error or print_error, "function")
    local given, handlers = calls.read(game), {}
    local core, window, order = check(pcall(parts.new_core, as_pack(pack), given, game.seed, game.allow_spare))
    for position, number in ipairs(order) do handlers[position] = given[number] end
    local self = setmetatable({
        _core = core,
        _on_error = game.on_error or print_error,
        _archetypes = {},
        _squads = setmetatable({}, { __mode = "v" }),
        _waiting = { first = 1, last = 0 },
    }, Crowd)
    self._link = calls.link(self, window, handlers)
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

local PLAIN = { "set_column", "set_budget", "spread_planning", "intern", "now", "state_hash", "manifest", "save" }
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

function Crowd:load(save, options)
    local before = self:agents()
    local report = self:_load("load", save, options)
    local kept = {}
    for _, agent in ipairs(self:agents()) do kept[agent] = true end
    for _, agent in ipairs(before) do
        if not kept[agent] then self:_forget(agent) end
        local runs, tags = agent._runs, {}
        agent._runs = {}
        for tag in pairs(runs) do table.insert(tags, tag) end
        table.sort(tags)
        for _, tag in ipairs(tags) do self:_wait(function() actions.cut_short(runs[tag], agent) end) end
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

function Crowd:_refuse_if_busy(method)
    if self._is_busy then errors.raise(("`%s` must wait for the tick: use `crowd:after_tick`"):format(method)) end
end

function Crowd:_call(method, ...)
    self:_refuse_if_busy(method)
    return check(pcall(self._core[method], self._core, ...))
end

---Calls a native method that may call the game. The caller brings its objects up to date, then settles.
function Crowd:_play(method, ...)
    self:_refuse_if_busy(method)
    local link = self._link
    self._is_busy, link.batch._is_loading = true, method == "load" or method == "load_agent"
    local ok, first, second, third = pcall(self._core[method], self._core, link, ...)
    self._is_busy = false
    for position, fault in ipairs(link.faults) do
        local agent = self._archetypes[fault.behavior].agents[fault.index]
        if fault.is_first or self._on_error ~= print_error then
            self:_wait(function() self._on_error(fault.message, agent) end, true)
        end
        link.faults[position] = nil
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

function Crowd:_name_archetypes()
    for behavior, name in pairs(self._core:behaviors()) do
        self._archetypes[behavior] = self._archetypes[behavior] or { name = name, agents = {} }
    end
end

---The object of an agent. After a load it is the old one only if both the handle and the entity are the same.
function Crowd:_adopt(handle, behavior, index, entity)
    local archetype = self._archetypes[behavior]
    local old = archetype.agents[index]
    if old and old._handle == handle and old.entity == entity then return old end
    if old then self:_forget(old) end
    local agent = { behavior = archetype.name, index = index, entity = entity }
    agent._crowd, agent._archetype, agent._handle, agent._runs = self, archetype, handle, {}
    archetype.agents[index] = setmetatable(agent, Agent)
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
