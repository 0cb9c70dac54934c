-- The game: inputs that are drawn beforehand and cycled, as a table for each agent, and the crowd that is given them.
local etho = require("./behaviors")
local frames = { AGENTS = 1000, COUNT = 16 }
local seed = 1

---Even in 0..1, and the same in every interpreter.
---@type fun(): number
function frames.random()
    seed = seed * 48271 % 2147483647
    return seed / 2147483647
end

---Gives the rows of each tick. From one frame to the next, each agent has one chance in ten of new inputs.
---@type fun(draw: fun(): table): fun(tick: integer): table[]
function frames.draw(draw)
    local all = {}
    for number = 1, frames.COUNT do
        all[number] = {}
        for agent = 1, frames.AGENTS do
            all[number][agent] = number > 1 and frames.random() >= 0.1 and all[number - 1][agent] or draw()
        end
    end
    return function(tick) return all[tick % frames.COUNT + 1] end
end

---The inputs `x0` to `x15`.
---@type fun(): table
function frames.sixteen_floats()
    local row = {}
    for input = 0, 15 do row["x" .. input] = frames.random() end
    return row
end

---What the hand-written sides give to actions in place of etho's agents.
---@type fun(): table[]
function frames.units()
    local units = {}
    for index = 1, frames.AGENTS do units[index] = { index = index } end
    return units
end

---An action that every side calls.
---@type fun(records: table, number: integer, status: string): function
function frames.action(records, number, status)
    return function(agent)
        records[agent.index] = number
        return status
    end
end

---The actions `a0` and so on, by number from 1 and as etho takes them.
---@type fun(records: table, count: integer): function[], table
function frames.numbered_actions(records, count)
    local list, handlers = {}, {}
    for number = 1, count do
        list[number] = frames.action(records, number, "running")
        handlers["a" .. number - 1] = { call = list[number] }
    end
    return list, handlers
end

---etho's side, and its agents.
---@type fun(behavior: string, game: table, rows_at?: fun(tick: integer): table[]): fun(tick: integer), table[]
function frames.exported(behavior, game, rows_at)
    function game.on_error(message) error(message, 0) end
    local crowd, agents = etho.crowd(game), {}
    for index = 1, frames.AGENTS do agents[index] = crowd:spawn(behavior) end
    return function(tick)
        if rows_at then crowd:bind_inputs(behavior, rows_at(tick)) end
        crowd:tick(tick / 60)
    end, agents
end

return frames
