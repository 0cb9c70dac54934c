-- Checks that a workload's sides decide alike, times them in turns, and prints each one's median in seconds per agent.
local frames = require("./frames")

---@class Workload
---@field sides table<string, fun(tick: integer)> each lets all agents think, and fills `records`
---@field records table a number for each agent
---@field prepare? fun(side: string) comes before each tick, and is not timed
---@field excuse? fun(tick: integer, agent: integer, expected: number, decided: number): boolean

local TURN_SECONDS, WARM_UP_SECONDS = 0.01, 0.3

---With `only`, that side runs alone and is not checked.
---@type fun(workload: Workload, rounds: integer, is_quick: boolean, only: string?)
return function(workload, rounds, is_quick, only)
    local names, ticks, records = {}, {}, workload.records
    for _, name in ipairs(only and { only } or { "hand", "etho", "tree" }) do
        names[#names + 1] = workload.sides[name] and name
    end

    local function step(name)
        local tick = ticks[name] or 0
        ticks[name] = tick + 1
        if workload.prepare then workload.prepare(name) end
        local began = os.clock()
        workload.sides[name](tick)
        return os.clock() - began
    end

    local function turn(name, seconds)
        local spent, steps = 0, 0
        while spent < seconds do spent, steps = spent + step(name), steps + 1 end
        return spent / steps / frames.AGENTS
    end

    for tick = 0, is_quick and frames.COUNT + 1 or 3 * frames.COUNT do
        local expected = {}
        for _, name in ipairs(names) do
            for agent = 1, frames.AGENTS do records[agent] = -1 end
            step(name)
            for agent, decided in ipairs(records) do
                local first = expected[agent] or decided
                if decided ~= first and not (workload.excuse and workload.excuse(tick, agent, first, decided)) then
                    local pattern = "at step %d, for agent %d, `%s` decided %d and `hand` %d"
                    error(pattern:format(tick, agent, name, decided, first), 0)
                end
                expected[agent] = first
            end
        end
    end

    local turns = {}
    for _, name in ipairs(names) do
        turns[name] = {}
        if not is_quick then turn(name, WARM_UP_SECONDS) end
    end
    for round = 1, rounds do
        for _, name in ipairs(names) do turns[name][round] = turn(name, TURN_SECONDS) end
    end
    for _, name in ipairs(names) do
        table.sort(turns[name])
        print(("%s %.6e"):format(name, turns[name][math.floor(rounds / 2) + 1]))
    end
end
