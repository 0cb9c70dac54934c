-- Exits and enters the states of any machine, as in appendix D of W3C SCXML 1.0. Parallel states are in regions.lua,
-- and history states in histories.lua.
local machines = require("machines")
local hierarchy = {}

---@type fun(machine: etho.Machine, outer: integer, inner: integer): boolean
function hierarchy.encloses(machine, outer, inner)
    return outer < inner and inner < machine.ends[outer]
end

---Appends the active states below an active one to `states`, in document order, and gives their new number.
---@type fun(machine: etho.Machine, agent: etho.Agent, state: integer, count: integer): integer
function hierarchy.active_below(machine, agent, state, count)
    local child = state + 1
    while child < machine.ends[state] do
        if agent[machine.active[child]] and not machine.memory[child] then
            machine.states[count + 1] = child
            count = hierarchy.active_below(machine, agent, child, count + 1)
            if machine.initial[state] then break end
        end
        child = machine.ends[child]
    end
    return count
end

---The targets, with each history replaced by what it stands for, and their number.
---@type fun(machine: etho.Machine, agent: etho.Agent, targets: integer[]): integer[], integer
local function effective(machine, agent, targets)
    if machine.recall then return machine.recall(machine, agent, targets) end
    return targets, #targets
end

---The state whose descendants a transition exits; false if it has no targets.
---@type fun(machine: etho.Machine, agent: etho.Agent, transition: integer): integer|false
local function domain_of(machine, agent, transition)
    if not machine.targets[transition][1] then return false end
    local targets, count = effective(machine, agent, machine.targets[transition])
    local state = machine.sources[transition]
    if not machine.internal[transition] then state = machine.parents[state] end
    while state > 1 do
        local holds_all = machine.initial[state] ~= nil
        for at = 1, count do holds_all = holds_all and hierarchy.encloses(machine, state, targets[at]) end
        if holds_all then break end
        state = machine.parents[state]
    end
    return state
end

---Marks the effective targets, and their ancestors below `above`, as to be entered.
---@type fun(machine: etho.Machine, agent: etho.Agent, written: integer[], above: integer)
local function mark(machine, agent, written, above)
    local targets, count = effective(machine, agent, written)
    for at = 1, count do
        local state = targets[at]
        while hierarchy.encloses(machine, above, state) and not machine.marks[state] do
            machine.marks[state], state = true, machine.parents[state]
        end
    end
end

---Enters the marked states below one, with their default descendants, in document order. With `is_entered` the state
---itself has just been entered, and so gets its default children if none is marked.
---@type fun(machine: etho.Machine, agent: etho.Agent, state: integer, is_entered: boolean)
local function enter_below(machine, agent, state, is_entered)
    local marks, ends, child = machine.marks, machine.ends, state + 1
    if is_entered and machine.enter[state] then machine.enter[state](agent) end
    if machine.finals[state] ~= nil then return machine.finish(machine, agent, state) end
    if machine.initial[state] then
        while child < ends[state] and not marks[child] do child = ends[child] end
        if child == ends[state] and is_entered then
            mark(machine, agent, machine.initial[state], state)
            child = state + 1
        end
    end
    while child < ends[state] do
        if marks[child] or not machine.initial[state] and not machine.memory[child] then
            marks[child] = false
            enter_below(machine, agent, child, true)
            if machine.initial[state] then break end
        end
        child = ends[child]
    end
end

---@type fun(machine: etho.Machine, agent: etho.Agent)
function hierarchy.start(machine, agent)
    enter_below(machine, agent, 1, true)
end

---Takes the transitions that the last selection enabled.
---@type fun(machine: etho.Machine, agent: etho.Agent, is_polled: boolean)
function hierarchy.take(machine, agent, is_polled)
    local taken, domains, states, count = machine.taken, machine.domains, machine.states, 0
    for at = 1, machine.count do
        -- Only a history can make a transition's domain differ from one time to the next.
        local transition = taken[at]
        if domains[transition] == nil or machine.recall then
            domains[transition] = domain_of(machine, agent, transition)
        end
    end
    local exited = machine.count > 1 and machine.resolve(machine, agent, is_polled)
    for at = 1, exited and #exited or 1 do
        local domain = exited and exited[at] or domains[taken[1]]
        if domain then count = hierarchy.active_below(machine, agent, domain, count) end
    end
    if machine.record then machine.record(machine, agent, count) end
    for at = count, 1, -1 do
        if machine.exit[states[at]] then machine.exit[states[at]](agent) end
    end
    for at = 1, machine.count do
        local transition = taken[at]
        if machine.effects[transition] then machine.effects[transition](agent) end
        if domains[transition] then mark(machine, agent, machine.targets[transition], domains[transition]) end
    end
    for at = 1, exited and #exited or 1 do
        local domain = exited and exited[at] or domains[taken[1]]
        if domain then enter_below(machine, agent, domain, false) end
    end
end

---Follows the entry of a final state: ends the machine, or raises `done.state`.
---@type fun(machine: etho.Machine, agent: etho.Agent, state: integer)
function hierarchy.finish(machine, agent, state)
    local parent = machine.parents[state]
    if parent > 1 then
        local outer = machine.parents[parent]
        machines.raise(machine.archetype, machine.first_done + parent - 1)
        if not machine.initial[outer] and machine.is_done(machine, agent, outer) then
            machines.raise(machine.archetype, machine.first_done + outer - 1)
        end
        return
    end
    if machine.exit[state] then machine.exit[state](agent) end
    for _, slot in ipairs(machine.active) do agent[slot] = false end
    for _, memory in pairs(machine.memory) do
        for at = 2, #memory, 2 do agent[memory[at]] = false end
    end
    machine.result = machine.finals[state]
end

return hierarchy
