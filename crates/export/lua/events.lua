-- Events lie side by side in arrays: each is its number and its payload, padded to the archetype's `event_words`.
local errors = require("errors")
local schedule = require("schedule")
local events = {}

---Appends an event with a payload of zeros, and gives the position of its number.
---@type fun(queue: table, used: integer, words: integer, event: integer): integer
function events.append(queue, used, words, event)
    queue[used + 1] = event
    for at = used + 2, used + words do queue[at] = 0 end
    return used + 1
end

---Queues an event for the agent's next think. The caller writes the payload after the position that it is given.
---@type fun(agent: etho.Agent, event: integer): integer?
function events.send(agent, event)
    local used, words = agent._queued, agent._archetype.event_words
    if used >= 65536 * words or used + words > 2 ^ 20 then
        errors.overflow(agent, "an event was refused because 65,536 events, or 4 MiB of them, were already waiting")
        return nil
    end
    agent._queued = used + words
    schedule.set_due(agent, 0)
    return events.append(agent._events, used, words, event)
end

---Moves the waiting events out of the agent's queue, which leaves that free for what this think sends.
---@type fun(archetype: etho.Archetype, agent: etho.Agent)
function events.deliver(archetype, agent)
    local queue, delivered = agent._events, archetype.delivered
    for at = 1, agent._queued do delivered[at], queue[at] = queue[at], 0 end
    archetype.delivered_end, agent._queued = agent._queued, 0
end

---@type fun(archetype: etho.Archetype, event: integer): boolean
function events.got(archetype, event)
    for at = 1, archetype.delivered_end, archetype.event_words do
        if archetype.delivered[at] == event then return true end
    end
    return false
end

return events
