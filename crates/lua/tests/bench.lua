-- A host of the benchmark, as crates/bench/src/crowds/hosts.rs describes: the combat tree through etho's batches, as a
-- hand-written tree of node objects, and as plain `if`s. All read the same Lua arrays.
local etho = require("etho")
local FLEE, ATTACK, CHASE, PATROL, NONE = 0, 1, 2, 3, 9
local function read(path) return assert(io.open(path, "rb")):read("*a") end
local pack, bytes = read(arg[1]), read(arg[2])
local FRAMES, AGENTS = 16, math.floor(#bytes / 160)

local function float_at(offset)
    local unpack = rawget(string, "unpack")
    if unpack then return (unpack("<f", bytes, offset + 1)) end
    return require("ffi").cast("const float *", bytes)[offset / 4]
end

local frames = {}
for number = 1, FRAMES do
    local frame, at = { health = {}, distance = {}, has_target = {}, can_attack = {} }, (number - 1) * 10 * AGENTS
    for i = 1, AGENTS do
        frame.health[i], frame.distance[i] = float_at(at + 4 * (i - 1)), float_at(at + 4 * (AGENTS + i - 1))
        frame.has_target[i] = bytes:byte(at + 8 * AGENTS + i) == 1
        frame.can_attack[i] = bytes:byte(at + 9 * AGENTS + i) == 1
    end
    frames[number] = frame
end

local function as_ifs(chosen)
    return function(frame)
        local health, distance = frame.health, frame.distance
        local has_target, can_attack = frame.has_target, frame.can_attack
        for i = 1, AGENTS do
            if health[i] < 20 then chosen[i] = FLEE
            elseif has_target[i] and distance[i] < 5 and can_attack[i] then chosen[i] = ATTACK
            elseif has_target[i] then chosen[i] = CHASE
            else chosen[i] = PATROL end
        end
    end
end

local function as_tree(chosen)
    local SUCCESS, FAILURE, RUNNING = 1, 2, 3
    local function tick_selector(node, frame, i)
        for child = 1, #node do
            local status = node[child]:tick(frame, i)
            if status ~= FAILURE then return status end
        end
        return FAILURE
    end
    local function tick_sequence(node, frame, i)
        for child = 1, #node do
            local status = node[child]:tick(frame, i)
            if status ~= SUCCESS then return status end
        end
        return SUCCESS
    end
    local function tick_action(node, _, i)
        chosen[i] = node.number
        return node.status
    end
    local function action(number, status) return { tick = tick_action, number = number, status = status } end
    local function guarded(check, child) return { { tick = check }, child, tick = tick_sequence } end
    local root = {
        guarded(function(_, frame, i) return frame.health[i] < 20 and SUCCESS or FAILURE end, action(FLEE, RUNNING)),
        guarded(function(_, frame, i)
            return frame.has_target[i] and frame.distance[i] < 5 and frame.can_attack[i] and SUCCESS or FAILURE
        end, action(ATTACK, SUCCESS)),
        guarded(function(_, frame, i) return frame.has_target[i] and SUCCESS or FAILURE end, action(CHASE, RUNNING)),
        action(PATROL, RUNNING),
        tick = tick_selector,
    }
    return function(frame)
        for i = 1, AGENTS do root:tick(frame, i) end
    end
end

local function with_etho(chosen)
    local function action(number, status)
        local function record(batch)
            local indices = batch.indices
            for row = 1, batch.count do chosen[indices[row]] = number end
            return status
        end
        return { start = record, update = record }
    end
    local actions = {
        flee = action(FLEE), attack = action(ATTACK, etho.SUCCESS), chase = action(CHASE), patrol = action(PATROL),
    }
    local crowd = etho.crowd(pack, { actions = actions, on_error = error })
    for _ = 1, AGENTS do crowd:spawn("combat") end
    return function(frame, tick)
        for key, column in pairs(frame) do crowd:set_column("combat", key, column) end
        crowd:tick(tick / 60)
    end
end

local chosen, ticks = {}, { etho = 0, tree = 0, hand = 0 }
local sides = { etho = with_etho(chosen), tree = as_tree(chosen), hand = as_ifs(chosen) }
io.stdout:setvbuf("line")
print("etho tree hand")
for request in io.lines() do
    local name, count = request:match("(%a+) (%d+)")
    for i = 1, AGENTS do chosen[i] = NONE end
    local side, first, began = sides[name], ticks[name], os.clock()
    ticks[name] = first + tonumber(count)
    for tick = first, ticks[name] - 1 do side(frames[tick % FRAMES + 1], tick) end
    print(("%.0f %s"):format((os.clock() - began) * 1e9, table.concat(chosen)))
end
