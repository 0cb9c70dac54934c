-- Agents and squads. types/etho.lua documents their methods.
local errors, writes = (...).errors, (...).writes
local check, unpack = errors.check, rawget(table, "unpack") or rawget(_G, "unpack")

local Agent, Squad = {}, {}
Agent.__index, Squad.__index = Agent, Squad

local function handle_of(agent)
    if getmetatable(agent) ~= Agent then errors.raise("this is no agent: call its methods with a colon") end
    return agent._handle or errors.raise("this agent is gone")
end

---An agent's row in the batch that is being served.
local function row_of(agent)
    local batch = agent._crowd._callbacks.batch
    if batch._row <= batch.count and batch._agents[batch.indices[batch._row]] == agent then return batch._row end
    for row = 1, batch.count do
        if batch._agents[batch.indices[row]] == agent then return row end
    end
    errors.raise("during a call, only the keys of the agents that it is for can be used")
end

local function in_batch(agent, method, ...)
    local view = agent._crowd._callbacks.batch._view
    return check(pcall(view[method], view, row_of(agent), ...))
end

function Agent:get(key)
    local handle = handle_of(self)
    errors.expect("the key", key, "string")
    if self._crowd._is_busy then return in_batch(self, "get", key) end
    return self._crowd:_call("get", handle, key)
end

-- A key's writes are queued once one has succeeded, which shows that the game may write it.
function Agent:set(key, value)
    local handle = handle_of(self)
    local crowd, keys = self._crowd, self._archetype.keys
    if keys[key] and not crowd._is_busy and writes.set(self, keys[key], value) then return end
    errors.expect("the key", key, "string")
    if crowd._is_busy then return in_batch(self, "set", key, value) end
    crowd:_call("set", handle, key, value)
    keys[key] = keys[key] or crowd:_call("key_destination", handle, key)
end

function Agent:output(param, value)
    handle_of(self)
    errors.expect("the parameter's name", param, "string")
    in_batch(self, "output", param, value)
end

for _, method in ipairs({ "result", "states", "actions", "is_paused" }) do
    Agent[method] = function(self)
        local handle = handle_of(self)
        return self._crowd:_call(method, handle)
    end
end

---It stands apart since LuaJIT does not compile a function that has a closure in it.
local function postpone(agent, work, handle, ...)
    local count, arguments = select("#", ...), { ... }
    agent._crowd:after_tick(function()
        if agent._handle then work(agent, handle, unpack(arguments, 1, count)) end
    end)
end

---Defines a method that waits for the tick's end if it is called during one. An agent that is gone by then is skipped.
local function deferred(method, work)
    Agent[method] = function(self, ...)
        local handle = handle_of(self)
        if not self._crowd._is_busy then return work(self, handle, ...) end
        postpone(self, work, handle, ...)
    end
end

for _, method in ipairs({ "sleep", "wake", "nudge", "set_paused", "set_priority", "set_think_every", "leave" }) do
    deferred(method, function(self, ...) self._crowd:_call(method, ...) end)
end

deferred("send", function(self, handle, event, ...)
    local crowd, events = self._crowd, self._archetype.events
    if events[event] and writes.send(self, events[event], ...) then return end
    errors.expect("the event's name", event, "string")
    crowd:_call("send", handle, event, ...)
    events[event] = events[event] or crowd:_call("event_destination", handle, event)
end)

deferred("join", function(self, handle, squad)
    if getmetatable(squad) ~= Squad or squad._crowd ~= self._crowd then
        errors.raise("an agent can join only a squad of its own crowd")
    end
    self._crowd:_call("join", handle, squad._handle)
end)

deferred("despawn", function(self, handle)
    self._crowd:_play("despawn", handle)
    self._crowd:_forget(self)
    self._crowd:_settle()
end)

function Agent:is_alive()
    return self._handle ~= nil
end

function Agent:squad()
    local handle = handle_of(self)
    local squad = self._crowd:_call("squad", handle)
    return squad and self._crowd:_squad(squad)
end

function Agent:save()
    local handle = handle_of(self)
    return self._crowd:_call("save_agent", handle)
end

function Squad:members()
    return self._crowd:_agents_of(self._crowd:_call("members", self._handle))
end

function Squad:disband()
    self._crowd:after_tick(function() self._crowd:_call("disband", self._handle) end)
end

return { Agent = Agent, Squad = Squad }
