-- Exits and enters the states of a machine that has only atomic ones, with less work and code than hierarchy.lua.
local flat = {}

---@type fun(machine: etho.Machine, agent: etho.Agent)
function flat.start(machine, agent)
    machine.enter[1](agent)
    machine.enter[machine.initial[1][1]](agent)
end

---@type fun(machine: etho.Machine, agent: etho.Agent)
function flat.take(machine, agent)
    local transition = machine.taken[1]
    local state, target = machine.sources[transition], machine.targets[transition][1]
    local effect = machine.effects[transition]
    if target then
        -- A transition of the machine itself leaves whichever state is active.
        while state == 1 or not agent[machine.active[state]] do state = state + 1 end
        machine.exit[state](agent)
    end
    if effect then effect(agent) end
    if target then machine.enter[target](agent) end
end

return flat
