-- Times the combat workload through etho's batches and as a hand-written tree of node objects.
-- Both read the same arrays and record each agent's action on every tick. Usage: bench.lua COMBAT_PACK
local etho = require("etho")
local AGENTS, FRAMES, ROUNDS = 10000, 16, 15
local FLEE, ATTACK, CHASE, PATROL = 1, 2, 3, 4

math.randomseed(1)
local frames = {}
for number = 1, FRAMES do
    local frame, last = { health = {}, distance = {}, has_target = {}, can_attack = {} }, frames[number - 1]
    for i = 1, AGENTS do
        if last and math.random() >= 0.1 then
            for key, column in pairs(frame) do column[i] = last[key][i] end
        else
            -- In steps that a 32-bit float holds exactly, so that both sides compare the same numbers.
            frame.health[i], frame.distance[i] = math.random(0, 102399) / 1024, math.random(0, 15359) / 1024
            frame.has_target[i], frame.can_attack[i] = math.random() < 0.6, math.random() < 0.5
        end
    end
    frames[number] = frame
end

local function by_hand(chosen)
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

local function with_etho(chosen, pack)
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
    local crowd, now = etho.crowd(pack, { actions = actions, on_error = error }), 0
    for _ = 1, AGENTS do crowd:spawn("combat") end
    return function(frame)
        for key, column in pairs(frame) do crowd:set_column("combat", key, column) end
        now = now + 1 / 60
        crowd:tick(now)
    end
end

local pack, sides = assert(io.open(..., "rb")):read("*a"), {}
for number, make in ipairs({ with_etho, by_hand }) do
    local chosen = {}
    for i = 1, AGENTS do chosen[i] = 0 end
    sides[number] = { chosen = chosen, tick = make(chosen, pack), times = {} }
end

for _, frame in ipairs(frames) do
    for _, side in ipairs(sides) do side.tick(frame) end
    for i = 1, AGENTS do assert(sides[1].chosen[i] == sides[2].chosen[i], "the sides chose different actions") end
end
for round = 1, ROUNDS do
    for _, side in ipairs(sides) do
        local began = os.clock()
        for _, frame in ipairs(frames) do side.tick(frame) end
        side.times[round] = (os.clock() - began) * 1e9 / (FRAMES * AGENTS)
    end
end

local function median(side)
    table.sort(side.times)
    return side.times[math.ceil(ROUNDS / 2)]
end
local ours, theirs, jit = median(sides[1]), median(sides[2]), rawget(_G, "jit")
print(("%s, ns per agent and tick: etho %.1f, tree of node objects %.1f, ratio %.2f"):format(
    jit and jit.version or _VERSION, ours, theirs, ours / theirs))
