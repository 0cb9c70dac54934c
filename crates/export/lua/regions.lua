-- What parallel states add to a machine: several transitions in one step, and regions that are all done.
local hierarchy = require("hierarchy")
local regions = {}
local leaving = {}

---Orders the transitions by the first active atomic state that selects each.
---@type fun(machine: etho.Machine, agent: etho.Agent)
local function order(machine, agent)
    local taken, states, count = machine.taken, machine.states, 0
    for at = 1, machine.count do
        local source = machine.sources[taken[at]]
        leaving[source] = math.min(leaving[source] or math.huge, taken[at])
    end
    for at = 1, hierarchy.active_below(machine, agent, 1, 0) do
        local state = states[at]
        if machine.ends[state] == state + 1 then
            while state > 1 and leaving[state] == nil do state = machine.parents[state] end
            if leaving[state] then
                count = count + 1
                taken[count], leaving[state] = leaving[state], false
            end
        end
    end
    machine.count = count
    for source in pairs(leaving) do leaving[source] = nil end
end

---@type fun(machine: etho.Machine, first: integer, second: integer): boolean
local function overlap(machine, first, second)
    local a, b = machine.domains[first], machine.domains[second]
    return a and b and (a == b or hierarchy.encloses(machine, a, b) or hierarchy.encloses(machine, b, a))
end

---Of two transitions whose exit sets overlap, the earlier wins, unless `inner_wins` and the later starts inside it.
---@type fun(machine: etho.Machine, inner_wins: boolean)
local function remove_conflicts(machine, inner_wins)
    local taken, sources, count, untouched = machine.taken, machine.sources, 0, 0
    for position = 1, machine.count do
        local later, wins = taken[position], true
        local domain = machine.domains[later]
        -- No domain so far has a state from `untouched` on, so most transitions need no comparing.
        local rivals = domain and domain < untouched and count or 0
        for at = 1, rivals do
            wins = wins and (not overlap(machine, taken[at], later)
                or inner_wins and hierarchy.encloses(machine, sources[taken[at]], sources[later]))
        end
        if wins then
            count = count - rivals
            for at = 1, rivals do
                if not overlap(machine, taken[at], later) then taken[count + 1], count = taken[at], count + 1 end
            end
            taken[count + 1], count = later, count + 1
            untouched = math.max(untouched, domain and machine.ends[domain] or 0)
        end
    end
    machine.count = count
end

---Leaves those enabled transitions that are taken, in their order. Gives their domains, in document order.
---@type fun(machine: etho.Machine, agent: etho.Agent, is_polled: boolean): integer[]
function regions.resolve(machine, agent, is_polled)
    if not is_polled then order(machine, agent) end
    remove_conflicts(machine, not is_polled)
    local exited = machine.exited
    while exited[1] do exited[#exited] = nil end
    for at = 1, machine.count do exited[#exited + 1] = machine.domains[machine.taken[at]] or nil end
    table.sort(exited)
    return exited
end

---Whether a compound state is in a final state, or all regions of a parallel one are.
---@type fun(machine: etho.Machine, agent: etho.Agent, state: integer): boolean
function regions.is_done(machine, agent, state)
    local child, is_compound = state + 1, machine.initial[state] ~= nil
    while child < machine.ends[state] do
        if is_compound and machine.finals[child] ~= nil and agent[machine.active[child]] then return true end
        if not is_compound and not machine.memory[child] and not regions.is_done(machine, agent, child) then
            return false
        end
        child = machine.ends[child]
    end
    return not is_compound and child > state + 1
end

return regions
