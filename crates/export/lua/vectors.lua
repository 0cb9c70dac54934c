-- A vec3 is the host's own vector: anything with `x`, `y` and `z` is read, and the game's `vector` makes them.
local floats = require("floats")
local vectors = {}
local round = floats.round

---@type fun(x: number, y: number, z: number): any
function vectors.new(x, y, z)
    return { x = x, y = y, z = z }
end

---@type fun(value: any): number, number, number
local function axes(value)
    local x, y, z = value.x, value.y, value.z
    if x == nil then x, y, z = value[1], value[2], value[3] end
    return round(x), round(y), round(z or 0)
end

---@type etho.Type
vectors.type = { name = "vec3", size = 3 }

---@type etho.Put
function vectors.type.put(to, at, value)
    local ok, x, y, z = pcall(axes, value)
    if ok then to[at], to[at + 1], to[at + 2] = x, y, z end
    return ok
end

---Converts a bound input, and keeps its axes as they were given. A missing one is taken for changed each time.
---@type fun(agent: etho.Agent, at: integer, given: integer, value: any)
function vectors.read(agent, at, given, value)
    local x, y, z = axes(value)
    agent[at], agent[at + 1], agent[at + 2] = x + 0, y + 0, z + 0
    agent[given], agent[given + 1], agent[given + 2] = value.x or (0 / 0), value.y or 0, value.z or (0 / 0)
end

---@type fun(agent: etho.Agent, at: integer): any
function vectors.type.get(agent, at)
    return (agent._crowd._vector or vectors.new)(agent[at], agent[at + 1], agent[at + 2])
end

---The vector for a call. The agent keeps it in a slot, and a new one is made only when an axis differs.
---@type fun(agent: etho.Agent, slot: integer, x: number, y: number, z: number): any
function vectors.argument(agent, slot, x, y, z)
    local last = agent[slot]
    -- The reciprocals tell the two zeros apart. The game's vectors may lack `z`, or be arrays.
    if not (last and last.x) or 1 / last.x ~= 1 / x or 1 / last.y ~= 1 / y or 1 / (last.z or z) ~= 1 / z then
        last = (agent._crowd._vector or vectors.new)(x, y, z)
        agent[slot] = last
    end
    return last
end

return vectors
