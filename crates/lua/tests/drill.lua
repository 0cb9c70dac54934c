-- The drill of tests/hosts/README.md. `boss` runs as coroutines, and `squad` in batches.
local etho = require("etho")
local pack_path, scene, mode, save_path = ...
local AGENTS, is_boss = 1000, scene == "boss"
local digests, tick = {}, 0

local function read(path)
    local file = assert(io.open(path, "rb"))
    return file:read("*a"), file:close()
end

local function draw(a, b, c)
    local x = (a * 7919 + b * 104729 + c * 1299709 + 12345) % 65521
    return (x * x + a + 3 * b) % 65521
end

local function note(agent, kind, code, argument)
    digests[agent.entity] = ((digests[agent.entity] or 0) * 31 + 1000 * kind + 100 * code + argument) % 1000003
end

local function result(agent, code)
    if tick >= 200 and tick < 250 then return nil end
    return ({ etho.SUCCESS, etho.FAILURE })[draw(agent.entity, tick, code) % 8 + 1]
end

local function of_entity(entity) return entity and entity + 1 or 0 end

local function as_coroutine(code)
    return {
        run = function(agent, entity)
            -- A run that has come from a save starts from the top, but is not a start.
            if not (agent.resumed or {})[code] then
                note(agent, 1, code, of_entity(entity))
                coroutine.yield()
            end
            while not result(agent, code) do coroutine.yield() end
            agent.resumed = nil
            return result(agent, code)
        end,
        abort = function(agent)
            agent.resumed = nil
            note(agent, 2, code, 0)
        end,
    }
end

local function in_batches(code, measure)
    return {
        start = function(batch)
            local arguments = batch:arguments(1)
            for row = 1, batch.count do note(batch:agent(row), 1, code, measure(arguments[row])) end
        end,
        update = function(batch)
            local results = {}
            for row = 1, batch.count do results[row] = result(batch:agent(row), code) end
            return results
        end,
        abort = function(batch)
            for row = 1, batch.count do note(batch:agent(row), 2, code, 0) end
        end,
    }
end

local CODES = { approach = 1, throw = 2, slam = 3, lift_rock = 4, drink = 5 }
local actions = {
    ["strike(entity)"] = in_batches(1, of_entity),
    ["go(vec3)"] = in_batches(7, function(point) return point.x + point.z end),
}
for name, code in pairs(CODES) do actions[name] = as_coroutine(code) end

local pack = etho.pack((read(pack_path)))
local crowd = etho.crowd(pack, {
    seed = 7,
    on_error = error,
    actions = actions,
    commands = {
        play = function(agent, sound) note(agent, 3, 6, #sound) end,
        shout = function(agent, count) note(agent, 3, 8, count) end,
    },
    queries = { ["visible(entity) -> bool"] = function(agent, who) return draw(agent.entity, tick, who) % 16 ~= 0 end },
})

local agents, squads = {}, {}
for i = 0, AGENTS - 1 do
    local params = not is_boss and { bold = i % 3 == 0 } or nil
    agents[i] = crowd:spawn(is_boss and "boss" or "drill_squad", { entity = i, params = params })
end
if not is_boss then
    for number = 0, 199 do squads[number] = crowd:new_squad() end
    for i = 0, AGENTS - 1 do agents[i]:join(squads[i % 200]) end
end

local function feed(agent, i)
    local function d(c) return draw(i, tick, c) end
    if is_boss then
        agent:set("hp", d(10) % 101)
        agent:set("player_distance", d(11) % 41)
        return agent:set("player", d(12) % 4 ~= 0 and 5000 + i or nil)
    end
    agent:set("position", { x = d(10) % 100, y = 0, z = d(11) % 100 })
    agent:set("mood", d(12) % 5 == 0 and "angry" or "calm")
    local foes = {}
    for k = 0, d(13) % 4 - 1 do foes[k + 1] = { who = 2000 + (i + k) % 7, distance = d(14 + k) % 51 } end
    agent:set("foes", foes)
    if d(20) % 8 == 0 then agent:send("hit", 3000 + i, d(21) % 30) end
    if d(22) % 50 == 0 then agent:join(squads[d(23) % 200]) end
    if d(22) % 50 == 1 then agent:leave() end
end

local function print_line()
    local sum = 0
    for _, digest in pairs(digests) do sum = sum + digest end
    print(("calls %d hash %s"):format(sum, crowd:state_hash()))
    digests = {}
end

for t = mode == "resume" and 400 or 0, 599 do
    tick = t
    if t == 200 or t == 250 then crowd:set_budget(t == 200 and 700 or nil) end
    if t == 300 then crowd:reload(pack) end
    if t == 400 and mode == "resume" then
        crowd:load((read(save_path)))
        for _, agent in ipairs(is_boss and crowd:agents() or {}) do
            agent.resumed = {}
            for _, name in ipairs(agent:actions()) do agent.resumed[CODES[name]] = true end
        end
    elseif t == 400 then
        print_line()
        local file = assert(io.open(save_path, "wb"))
        assert(file:write(crowd:save()))
        assert(file:close())
    end
    for i = (10 - t % 10) % 10, AGENTS - 1, 10 do feed(agents[i], i) end
    crowd:tick(t * 0.05)
end
print_line()
