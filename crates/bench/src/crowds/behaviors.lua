-- The crowd workloads as a game would script them: shared trees of tables, over the game's own structs.
local ffi, bit = require("ffi"), require("bit")
ffi.cdef([[
    typedef struct { float health, distance; bool has_target, can_attack; } Fighter;
    typedef struct { float x, y, z, enemy_distance; int64_t enemy; } Senses;
    typedef struct { size_t agent; uint64_t from; } Hit;
]])
-- The default budgets for traces are too small for trees this wide.
jit.opt.start("maxtrace=8000", "maxside=500", "maxmcode=16384")

local NO_ACTION = 0xFFFF
local SUCCESS, FAILURE, RUNNING = 1, 2, 3
local workloads = {}

-- Nodes take the array and an index, since a reference to one element would be allocated wherever a trace ends.
local chosen

local function tick_selector(node, rows, at)
    for child = 1, #node do
        local status = node[child]:tick(rows, at)
        if status ~= FAILURE then return status end
    end
    return FAILURE
end

local function tick_sequence(node, rows, at)
    for child = 1, #node do
        local status = node[child]:tick(rows, at)
        if status ~= SUCCESS then return status end
    end
    return SUCCESS
end

local function tick_action(node, _, at)
    chosen[at] = node.number
    return node.status
end

local function selector(node) node.tick = tick_selector; return node end
local function sequence(node) node.tick = tick_sequence; return node end
local function action(number, status) return { tick = tick_action, number = number, status = status } end

local function crowd(root, row_type)
    row_type = ffi.typeof(row_type)
    return function(agents, rows, actions)
        rows, chosen = ffi.cast(row_type, rows), ffi.cast("uint16_t *", actions)
        for at = 0, agents - 1 do root:tick(rows, at) end
    end
end

local combat = selector({
    sequence({
        { tick = function(_, rows, at) return rows[at].health < 20 and SUCCESS or FAILURE end },
        action(0, RUNNING),
    }),
    sequence({
        { tick = function(_, rows, at)
            return rows[at].has_target and rows[at].distance < 5 and rows[at].can_attack and SUCCESS or FAILURE
        end },
        action(1, SUCCESS),
    }),
    sequence({
        { tick = function(_, rows, at) return rows[at].has_target and SUCCESS or FAILURE end },
        action(2, RUNNING),
    }),
    action(3, RUNNING),
})
workloads.combat = crowd(combat, "const Fighter *")

function workloads.scattered(agents, rows, actions, next_thinks, now)
    rows, chosen = ffi.cast("const Fighter *", rows), ffi.cast("uint16_t *", actions)
    next_thinks = ffi.cast("double *", next_thinks)
    for at = 0, agents - 1 do
        if next_thinks[at] <= now then
            next_thinks[at] = next_thinks[at] + 100000
            combat:tick(rows, at)
        end
    end
end

local function tick_below(node, rows, at)
    return rows[at * node.inputs + node.input] < node.odds and SUCCESS or FAILURE
end

local function leaves(inputs, first_input, leaf)
    if first_input == inputs then return action(leaf, RUNNING) end
    local branches = {}
    for branch = 0, 7 do
        local odds = tonumber(ffi.new("float", 1 / (8 - branch)))
        branches[branch + 1] = sequence({
            { tick = tick_below, inputs = inputs, input = first_input + branch, odds = odds },
            leaves(inputs, first_input + 8, leaf * 8 + branch),
        })
    end
    return selector(branches)
end
workloads.leaves64 = crowd(leaves(16, 0, 0), "const float *")
workloads.leaves512 = crowd(leaves(24, 0, 0), "const float *")

local curves = {
    function(x) return x end,
    function(x) return x * x end,
    function(x) return 1 / (1 + math.exp(-10 * (x - 0.5))) end,
    function(x) return 1 - x end,
}
local utility = {}
for option = 0, 7 do
    utility[option + 1] = {}
    for number = 0, 3 do
        local curve = curves[(number + math.floor(option / 4)) % 4 + 1]
        utility[option + 1][number + 1] = { input = (4 * option + number) % 16, curve = curve }
    end
end
function utility:tick(rows, at)
    local best, best_score = NO_ACTION, 0
    for option = 1, #self do
        local score, considerations = 1, self[option]
        for number = 1, #considerations do
            score = score * considerations[number].curve(rows[at * 16 + considerations[number].input])
        end
        if score > best_score then best, best_score = option - 1, score end
    end
    chosen[at] = best
end
workloads.utility = crowd(utility, "const float *")

local START, UPDATE, ABORT, MOVE_TO = 1, 2, 3, 4
local creatures, senses, records, alive = {}
local idle, aggressive, returning

local function call(at, phase, argument)
    records[at] = bit.bxor(bit.rol(records[at], 5), phase, bit.lshift(argument, 3))
end

local function leave_idle(creature, at, target)
    creature.x, creature.y, creature.z = senses[at].x, senses[at].y, senses[at].z
    creature.state, creature.acting, creature.target = aggressive, false, tonumber(target)
end

local function distance_from_home(creature, at)
    local x, y, z = senses[at].x - creature.x, senses[at].y - creature.y, senses[at].z - creature.z
    return math.sqrt(x * x + y * y + z * z)
end

function idle(creature, at)
    if senses[at].enemy_distance <= 600 and senses[at].enemy ~= -1 then
        leave_idle(creature, at, senses[at].enemy)
        creature.acting = true
        call(at, START, creature.target)
    end
end

function aggressive(creature, at)
    if distance_from_home(creature, at) > 600 or not alive[creature.target] then
        if creature.acting then call(at, ABORT, 0) end
        creature.state = returning
        call(at, MOVE_TO + START, math.floor(creature.x))
    else
        call(at, creature.acting and UPDATE or START, creature.target)
        creature.acting = true
    end
end

function returning(creature, at)
    if distance_from_home(creature, at) < 10 then
        call(at, MOVE_TO + ABORT, 0)
        creature.state = idle
    else
        call(at, MOVE_TO + UPDATE, math.floor(creature.x))
    end
end

function workloads.machine(agents, rows, calls, hit_count, hits, living)
    senses, records = ffi.cast("const Senses *", rows), ffi.cast("int32_t *", calls)
    hits, alive = ffi.cast("const Hit *", hits), ffi.cast("const bool *", living)
    for new = #creatures + 1, agents do
        creatures[new] = { state = idle, acting = false, target = 0, x = 0, y = 0, z = 0 }
    end
    for hit = 0, hit_count - 1 do
        local at = tonumber(hits[hit].agent)
        if creatures[at + 1].state == idle then leave_idle(creatures[at + 1], at, hits[hit].from) end
    end
    for at = 0, agents - 1 do creatures[at + 1]:state(at) end
end

return workloads
