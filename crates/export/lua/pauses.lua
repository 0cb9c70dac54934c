-- Paused agents. Times are stored as readings of the crowd's clock, so each tick moves theirs on with that clock.
local schedule = require("schedule")
local pauses = {}

---@type fun(agent: etho.Agent, is_paused: boolean)
function pauses.set(agent, is_paused)
    local paused = agent._crowd._paused
    if is_paused then
        paused[agent], agent[4] = true, math.huge
    elseif paused[agent] then
        paused[agent], agent[1] = nil, agent[1] or agent._waited > 0
        schedule.resume(agent)
    end
end

---Comes before the clock goes on to `now`.
---@type fun(crowd: etho.Crowd, now: number)
function pauses.shift(crowd, now)
    local by = now - crowd._now
    for agent in next, crowd._paused do
        if agent._grid > 0 then agent._grid = agent._grid + by end
        if agent._last_think > 0 then agent._last_think = agent._last_think + by end
        for _, shift in ipairs(agent._archetype.shifts) do shift(agent, by, now) end
    end
end

---A moment that is `now` already has just been given by the game, and stays.
---@type fun(holder: table, base: integer, offsets: integer[], by: number, now: number?)
local function shift_all(holder, base, offsets, by, now)
    for _, offset in ipairs(offsets) do
        local moment = holder[base + offset]
        if moment > 0 and moment ~= now then holder[base + offset] = moment + by end
    end
end

---What shifts a behavior's moments, given their slots, and by event their positions in its payload. A shared key is a
---copy of the squad's, whose time goes on.
---@type fun(cells: integer[], keys: integer[], shared: integer[], payloads: integer[][]): function
function pauses.moments(cells, keys, shared, payloads)
    return function(agent, by, now)
        shift_all(agent, 0, cells, by)
        shift_all(agent, 0, keys, by, now)
        if not agent._squad then shift_all(agent, 0, shared, by, now) end
        for at = 1, agent._queued, agent._archetype.event_words do
            shift_all(agent._events, at, payloads[agent._events[at] + 1], by, now)
        end
    end
end

return pauses
