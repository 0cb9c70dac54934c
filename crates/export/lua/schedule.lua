-- When an agent thinks. Its fourth slot is the moment from which it is due: 0 at once, and infinity while it sleeps
-- or is paused. That is false if it thinks on every tick, no event waits and its first three slots are clear, so that
-- a think has none of those to see to.
local rows = require("rows")
local schedule = {}

---@type fun(agent: etho.Agent, due: number)
function schedule.set_due(agent, due)
    agent[4] = (agent._is_asleep or agent._crowd._paused[agent]) and math.huge or due
end

---Has an agent think on the next tick on which it is awake.
---@type fun(agent: etho.Agent)
function schedule.wake(agent)
    agent[1] = true
    schedule.set_due(agent, 0)
end

---Makes it due at its next think on the grid or its first deadline, unless it has been woken.
---@type fun(agent: etho.Agent, now: number)
local function plan(agent, now)
    local due, timers = agent._grid, agent._archetype.timers
    for at = 1, #timers, 2 do
        local deadline = agent[timers[at]] and agent[timers[at + 1]]
        if deadline and deadline > now and deadline < due then due = deadline end
    end
    agent[4] = (agent[1] or agent._queued > 0) and 0 or due
end

---Follows a think of an agent that does not think on every tick. Before its first, `_grid` is minus its phase.
---@type fun(agent: etho.Agent, now: number)
function schedule.advance(agent, now)
    local grid, period = agent._grid, agent._period
    if grid <= 0 then
        agent._grid = now + period - grid % period
    elseif grid <= now then
        agent._grid = now + period - (now - grid) % period
    end
    plan(agent, now)
end

---Fits an agent's next think to a new number of microseconds between thinks.
---@type fun(agent: etho.Agent, period: number)
function schedule.retime(agent, period)
    local now, was_slow = agent._crowd._now, agent._period > 0
    agent._period = period
    if period == 0 or agent[2] and agent[3] then
        agent[4] = 0
    elseif was_slow then
        agent._grid = math.min(agent._grid, now + period)
        agent[4] = math.min(agent[4], agent._grid)
    else
        agent._grid, agent[1] = now + period, agent[1] or agent._waited > 0
        plan(agent, now)
    end
    schedule.set_due(agent, agent[4])
end

---Follows the end of a sleep or a pause.
---@type fun(agent: etho.Agent)
function schedule.resume(agent)
    if agent._waited > 0 then agent._crowd._has_waited = true end
    plan(agent, agent._crowd._now)
    schedule.set_due(agent, agent._period > 0 and agent[4] or 0)
end

---Lets all due agents think, and gives their number.
---@type fun(crowd: etho.Crowd): integer, integer
function schedule.think_all(crowd)
    local thinks = 0
    for _, archetype in ipairs(crowd._archetypes) do
        archetype.idle = 0
        rows.think(archetype, 1, #archetype.agents)
        thinks = thinks + #archetype.agents - archetype.idle
    end
    return thinks, 0
end

---@type fun(a: etho.Agent, b: etho.Agent): boolean
local function goes_first(a, b)
    if a._waited ~= b._waited then return a._waited > b._waited end
    if a._priority ~= b._priority then return a._priority > b._priority end
    return a._serial < b._serial
end

---Lets due agents think until the budget is spent: those that have waited longest, then by priority, then in order of
---spawning. Those that are put off stay in `_queue`, so only the newly due have to be sorted.
---@type fun(crowd: etho.Crowd): integer, integer
function schedule.think_some(crowd)
    local now, queue, fresh, clock = crowd._now, crowd._queue, crowd._fresh, crowd._clock
    local deadline, count, is_sorted = clock and clock() + crowd._seconds, 0, true
    crowd._deadline = deadline
    for _, archetype in ipairs(crowd._archetypes) do
        for _, agent in ipairs(archetype.agents) do
            if (agent[4] or 0) <= now and not agent._is_queued then fresh[#fresh + 1] = agent end
        end
    end
    table.sort(fresh, goes_first)
    for position = 1, #fresh do queue[#queue + 1], fresh[position] = fresh[position], nil end
    for position = 1, #queue do
        local agent = queue[position]
        queue[position], agent._is_queued = nil, (agent[4] or 0) <= now
        if agent._is_queued then
            is_sorted = is_sorted and (count == 0 or goes_first(queue[count], agent))
            count = count + 1
            queue[count] = agent
        end
    end
    if not is_sorted then table.sort(queue, goes_first) end

    local thinks = 0
    while thinks < count and thinks < crowd._budget and not (clock and thinks > 0 and clock() >= deadline) do
        thinks = thinks + 1
        local agent = queue[thinks]
        rows.think(agent._archetype, agent.index, agent.index)
        agent._waited, agent._is_queued = 0, false
    end
    for position = 1, count do
        local agent = queue[thinks + position]
        queue[position] = agent
        if agent then agent._waited = agent._waited + 1 end
    end
    -- Only this function counts the ticks that an agent has waited, so it must see that agent's next think.
    crowd._has_waited = thinks < count
    return thinks, count - thinks
end

return schedule
