-- The tables that `crowd:bind_inputs` gives to agents. A think's printed code reads them, and keeps each value as it
-- was given, in its key's slot `given`, so that an unchanged one is not converted again.
local errors = require("errors")
local rows = {}

---@type fun(agent: etho.Agent, name: string, value: any)
function rows.put(agent, name, value)
    local key = agent._archetype.keys[name]
    if key.type.put(agent, key.slot, value) then return end
    error(errors.MISTYPED:format(name, key.type.name, tostring(value)), 0)
end

---Writes all of an agent's inputs that its code reads into their slots.
---@type fun(agent: etho.Agent)
function rows.copy(agent)
    local row = agent._archetype.rows[agent.index]
    for name, key in pairs(agent._archetype.keys) do
        if row and key.role == "input" and not key.is_unused then
            rows.put(agent, name, key.type.name == "bool" and row[name] and true or row[name])
        end
        if key.given then agent[key.given] = 0 / 0 end
    end
end

---Has the due agents from one index to another think. One whose inputs cannot be read is reported and passed over.
---@type fun(archetype: etho.Archetype, first: integer, last: integer)
function rows.think(archetype, first, last)
    -- A loop, since Luau has no tail calls and a whole crowd's tables may be wrong.
    while true do
        archetype.delivered_end = 0
        local ok, problem = pcall(archetype.think, first, last)
        if ok then return end
        local index, site = archetype.progress()
        local agent = archetype.agents[index] or error(problem, 0)
        local is_readable, cause = pcall(rows.copy, agent)
        if not is_readable then
            errors.report(agent, "reading the inputs", cause)
            archetype.idle = archetype.idle + 1
        elseif site then
            archetype.fail(agent, site, problem)
        else
            error(problem, 0)
        end
        first = index + 1
    end
end

return rows
