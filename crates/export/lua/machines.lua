-- One tick of a machine, up to its states' `run`s. States count from 1, the machine itself, in document order. They are
-- entered and exited by flat.lua or hierarchy.lua.
local errors = require("errors")
local events = require("events")
local machines = {}

---@class etho.Machine
---@field parents integer[]
---@field ends integer[] the state after each one's descendants
---@field active integer[] slots
---@field initial table<integer, integer[]> the default targets of compound and history states
---@field finals table<integer, boolean> whether each final state is a success
---@field sources integer[] by transition
---@field targets integer[][]
---@field internal table<integer, true>
---@field enter table<integer, function>
---@field exit table<integer, function>
---@field effects table<integer, function>
---@field taken integer[] the transitions that a selection has enabled, `count` of them
---@field result boolean? how it has ended in this tick
---@field [string] any

local MOST_STEPS, MOST_WORK = 1000, 2 ^ 26

---@type fun(machine: etho.Machine, transition: integer)
function machines.enable(machine, transition)
    machine.taken[machine.count + 1], machine.count = transition, machine.count + 1
end

---Adds an event for the machine that is taking transitions, and gives its position, unless too many wait.
---@type fun(archetype: etho.Archetype, event: integer): integer?
function machines.raise(archetype, event)
    local used, words = archetype.raised_end, archetype.event_words
    if used - archetype.raised_heard >= MOST_STEPS * words then
        archetype.has_overflowed = true
        return nil
    end
    archetype.raised_end = used + words
    return events.append(archetype.raised, used, words, event)
end

---Runs the code that enables transitions, and tells whether it has enabled any.
---@type fun(machine: etho.Machine, agent: etho.Agent, selection: function?): boolean
local function select_by(machine, agent, selection)
    machine.count = 0
    if selection and machine.archetype.work <= MOST_WORK then selection(agent) end
    return machine.count > 0
end

---Takes immediate transitions and raised events until none is left.
---@type fun(machine: etho.Machine, agent: etho.Agent)
function machines.settle(machine, agent)
    local archetype = machine.archetype
    for step = 0, MOST_STEPS do
        if machine.result ~= nil then break end
        if archetype.has_overflowed then
            errors.fault(agent, "a machine had more than 1000 raised events waiting, and dropped them", machine.place)
            break
        end
        local is_moving = select_by(machine, agent, machine.immediate)
        if not is_moving and archetype.raised_heard == archetype.raised_end then break end
        if step == MOST_STEPS then
            errors.fault(agent, "a machine had not settled after 1000 steps", machine.place)
            break
        end
        if step % 8 == 7 then archetype.work = archetype.work + 8 * (256 + #machine.active + #machine.sources) end
        if not is_moving then
            archetype.heard, archetype.heard_at = archetype.raised, archetype.raised_heard + 1
            archetype.raised_heard = archetype.raised_heard + archetype.event_words
        end
        if is_moving or select_by(machine, agent, machine.on_event) then machine.take(machine, agent, false) end
    end
    archetype.raised_heard, archetype.raised_end, archetype.has_overflowed = 0, 0, false
end

---Starts a machine and delivers its events. This and the next two give whether it has succeeded, or nil while it runs.
---@type fun(machine: etho.Machine, agent: etho.Agent): boolean?
function machines.begin(machine, agent)
    local archetype, settle = machine.archetype, machine.settle
    local delivered_end = archetype.delivered_end
    archetype.machine, archetype.work, machine.result = machine, 0, nil
    if not agent[machine.active[1]] then
        machine.start(machine, agent)
        if settle then settle(machine, agent) end
        if machine.is_nested then delivered_end = 0 end
    end
    for at = 1, delivered_end, archetype.event_words do
        if machine.result ~= nil then break end
        archetype.heard, archetype.heard_at = archetype.delivered, at
        if select_by(machine, agent, machine.on_event) then machine.take(machine, agent, false) end
        if settle then settle(machine, agent) end
    end
    return machine.result
end

---Takes a transition that the think's own polling has found.
---@type fun(machine: etho.Machine, agent: etho.Agent, transition: integer): boolean?
function machines.move(machine, agent, transition)
    machine.taken[1], machine.count, machine.result = transition, 1, nil
    machine.take(machine, agent, true)
    return machine.result
end

---Begins a machine's tick, and polls it.
---@type fun(machine: etho.Machine, agent: etho.Agent): boolean?
function machines.tick(machine, agent)
    local archetype = machine.archetype
    if machines.begin(machine, agent) == nil then
        if select_by(machine, agent, machine.polled) then machine.take(machine, agent, true) end
        if machine.settle then machine.settle(machine, agent) end
    end
    archetype.machine = false
    if archetype.work > MOST_WORK then
        errors.fault(agent, "a machine's work was too much for one think", machine.place)
    end
    return machine.result
end

return machines
