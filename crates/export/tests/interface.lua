-- Tests the interface of the module `behaviors` beside this file, which has scout.ron, sentry.ron and neutral.ron.
local is_luau = _VERSION:find("Luau") ~= nil
local etho = require(is_luau and "./behaviors" or "behaviors")
local tests, log, problems = {}, {}, {}

local function same(found, expected)
    if found ~= expected then error(("expected %s, found %s"):format(tostring(expected), tostring(found)), 2) end
end

local function refuses(part, work, ...)
    local ok, problem = pcall(work, ...)
    if ok or not problem:find(part, 1, true) then error(("expected `%s` in: %s"):format(part, tostring(problem)), 2) end
end

local function note(text) log[#log + 1] = text end

---What has been noted since this was last asked.
local function noted()
    local text = table.concat(log, ", ")
    log = {}
    return text
end

local function running() return etho.RUNNING end
local function point(x) return is_luau and _G.vector.create(x, 0, 0) or { x = x, y = 0, z = 0 } end

local function new_game(given)
    local game = {
        actions = {
            chase = running, search = running, attack = running, move_to = running,
            flee = running, fire = running, walk = running,
        },
        commands = { say = function() end },
        queries = { near = function() return true end, alive = function() return true end },
        on_error = function(message) problems[#problems + 1] = message end,
    }
    for name, value in pairs(given or {}) do
        local holder = game.actions[name] and game.actions or game.commands[name] and game.commands
            or game.queries[name] and game.queries or game
        holder[name] = value
    end
    return game
end

local function new_scout(given, options)
    local crowd = etho.crowd(new_game(given))
    return crowd, crowd:spawn("scout", options)
end

local function took_problem(part)
    local problem = table.remove(problems, 1)
    if not (problem and problem:find(part, 1, true)) then error("unexpected: " .. tostring(problem), 2) end
end

function tests.a_coroutine_gets_fresh_arguments_and_is_cleaned_up()
    local crowd, scout = new_scout({ chase = {
        run = function(_, who)
            etho.on_abort(function() note("first hook") end)
            etho.on_abort(function() note("second hook") end)
            while true do
                note(who.name)
                who = coroutine.yield()
            end
        end,
        abort = function() note("abort") end,
    } })
    for tick, name in ipairs({ "wolf", "bear", "lynx" }) do
        scout:set("foe", { name = name })
        crowd:tick(tick / 10)
    end
    same(scout:actions()[1], "chase")
    same(scout:get("mood"), "wary")
    scout:despawn()
    same(noted(), "wolf, bear, lynx, second hook, first hook, abort")
    refuses("gone", scout.get, scout, "foe")
end

function tests.any_value_is_an_entity()
    for _, entity in ipairs({ 0, -1, 0.5, "", "orc", true, {}, print }) do
        local seen
        local crowd, scout = new_scout({ chase = function(_, who) seen = who end }, { entity = entity })
        scout:set("foe", entity)
        crowd:tick(0)
        same(seen, entity)
        same(scout.entity, entity)
        scout:set("foe", nil)
        same(scout:get("foe"), nil)
    end
end

function tests.text_outputs_and_vectors_pass_through()
    local crowd, scout = new_scout({
        search = function(agent, where)
            note(is_luau and type(where) or where.kind)
            agent:output("count", where.x)
        end,
        say = function(_, words) note(words) end,
        vector = function(x, y, z) return { x = x, y = y, z = z, kind = "vector" } end,
    })
    scout:set("at", { 4, 5 })
    crowd:tick(0)
    same(noted(), "vector, end]] \"--\\ \195\169")
    same(scout:get("found"), 4)
    same(scout:get("at").y, 5)
    scout:set("heard", 0.1)
    same(scout:get("heard"), 0.10000000149011612)
end

function tests.an_error_fails_its_action_and_is_reported()
    local function fail() error("no path") end
    for _, form in ipairs({ fail, { call = fail }, { async = fail }, { start = fail } }) do
        local crowd, scout = new_scout({ chase = form })
        scout:set("foe", 1)
        crowd:tick(0)
        took_problem("no path")
        scout:set("foe", nil)
        crowd:tick(0.1)
        same(scout:states()[1], "searching")
    end
    local crowd, scout = new_scout({ near = fail, say = fail, search = function() return 5 end })
    scout:set("foe", 1)
    crowd:tick(0)
    took_problem("the query `near` failed")
    took_problem("no status")
end

function tests.the_engine_resumes_an_async_action()
    local thread
    local crowd = new_scout({ say = function() note("said") end, search = { async = function(agent)
        thread = coroutine.running()
        agent:output("count", coroutine.yield())
        note("resumed")
    end } })
    crowd:tick(0)
    crowd:tick(0.1)
    same(noted(), "")
    assert(coroutine.resume(thread, 3))
    crowd:tick(0.2)
    same(noted(), "resumed, said")
    same(crowd:agents()[1]:get("found"), 3)
end

function tests.in_luau_any_coroutine_may_wait_on_the_engine()
    if not is_luau then return end
    local thread
    local crowd, scout = new_scout({ search = function()
        thread = coroutine.running()
        etho.on_abort(function() note("hook") end)
        note(_G.engine_wait())
        coroutine.yield()
        note("next think")
        _G.engine_wait()
    end })
    crowd:tick(0)
    crowd:tick(0.1)
    same(noted(), "")
    assert(coroutine.resume(thread, "path"))
    crowd:tick(0.2)
    crowd:tick(0.3)
    scout:despawn()
    same(noted(), "path, next think, hook")
    same(coroutine.status(thread), "dead")
end

function tests.a_late_timer_cannot_resume_another_action()
    local threads = {}
    local crowd, scout = new_scout({ search = { async = function()
        threads[#threads + 1] = coroutine.running()
        note(coroutine.yield())
    end } })
    crowd:tick(0)
    assert(coroutine.resume(threads[1], "in time"))
    crowd:tick(0.1)
    scout:respawn()
    crowd:tick(0.2)
    same(#threads, 2)
    same(coroutine.resume(threads[1], "late"), false)
    same(noted(), "in time")
end

function tests.a_handler_that_yields_does_not_suspend_the_tick()
    local function yield() coroutine.yield() end
    local crowd, scout = new_scout({ near = yield, search = { call = yield } })
    local other_crowd, chaser = new_scout({ chase = { call = running, abort = yield } })
    local frame = coroutine.create(function()
        scout:set("foe", 1)
        crowd:tick(0)
        chaser:set("foe", 1)
        other_crowd:tick(0)
        chaser:despawn()
    end)
    assert(coroutine.resume(frame))
    same(coroutine.status(frame), "dead")
    for _, name in ipairs({ "near", "search", "chase" }) do took_problem("`" .. name .. "` failed") end
end

function tests.a_game_s_vectors_may_be_flat_or_arrays()
    for _, vector in ipairs({ function(x, y) return { x = x, y = y } end, function(...) return { ... } end }) do
        local crowd, scout = new_scout({ vector = vector, search = { call = function(_, where)
            note(("%d"):format(where.x or where[1]))
            return etho.RUNNING
        end } })
        for tick, x in ipairs({ 1, 1, 2 }) do
            scout:set("at", { x, 0 })
            crowd:tick(tick)
        end
        same(noted(), "1, 1, 2")
    end
end

function tests.an_output_goes_only_to_its_own_action()
    local crowd, scout = new_scout({
        search = { call = running },
        chase = { call = function(agent) agent:output("count", 9) end },
    })
    crowd:tick(0)
    local other = crowd:spawn("scout", { params = { foe = 1 } })
    crowd:tick(0.1)
    took_problem("no `out` parameter `count`")
    same(scout:get("found") + other:get("found"), 0)
end

function tests.an_abort_may_respawn_its_agent()
    local crowd, scout
    crowd, scout = new_scout({ search = { abort = function() crowd:after_tick(function() scout:respawn() end) end } })
    crowd:tick(0)
    scout:respawn()
    same(#crowd:agents(), 1)
end

function tests.batches_have_one_row()
    local function serve(phase)
        return function(batch) note(phase .. " " .. batch.count .. " " .. batch:agent(1).entity) end
    end
    local crowd, scout = new_scout({
        search = { start = serve("start"), update = serve("update"), abort = serve("abort") },
        near = { batch = function(batch) return { batch:arguments(1)[1] == "wolf" } end },
    }, { entity = "me" })
    crowd:set_column("scout", "foe", { "cat" })
    crowd:tick(0)
    crowd:tick(0.1)
    crowd:set_column("scout", "foe", { "wolf" })
    crowd:tick(0.2)
    same(noted(), "start 1 me, update 1 me, abort 1 me")
    same(scout:states()[1], "chasing")
end

---A crowd whose sentries note each call, with the agent's index.
local function new_sentries(count, fire)
    local function noting(name, status)
        return { call = function(agent, to, range)
            note(agent.index .. " " .. name .. (to and (" %g %g %.9g"):format(to.x, to.y, range) or ""))
            return status
        end }
    end
    local crowd = etho.crowd(new_game({
        flee = noting("flees", etho.RUNNING), fire = fire or noting("fires", etho.RUNNING), walk = noting("walks"),
    }))
    local sentries, rows = {}, {}
    for index = 1, count do
        sentries[index] = crowd:spawn("sentry")
        rows[index] = { health = 50, range = 0.5, order = "go", post = { x = index, y = 0, z = 0 } }
    end
    crowd:bind_inputs("sentry", rows)
    return crowd, rows, sentries
end

function tests.bound_inputs_are_read_at_each_think()
    local crowd, rows, sentries = new_sentries(3)
    local row = rows[1]
    local function think()
        crowd:tick(0)
        return noted()
    end
    sentries[2]:despawn()
    rows[2], rows[3] = "not read", nil
    sentries[3]:set("health", 5)
    same(think(), "1 walks 1 0 0.5, 3 flees")
    sentries[3]:sleep()
    row.post.y, row.range = 2, 0.1
    same(think(), "1 walks 1 2 0.100000001")
    same(sentries[1]:get("range"), 0.1)
    row.post = { 5, 6 }
    same(think(), "1 walks 5 6 0.100000001")
    row.post[2] = 7
    same(think(), "1 walks 5 7 0.100000001")

    -- The table has not changed, but the agent has.
    row.post = point(3)
    think()
    sentries[1]:set("post", point(9))
    crowd:set_column("sentry", "range", { 7 })
    same(think(), "1 walks 3 0 0.100000001")
    sentries[1]:respawn()
    sentries[2]:respawn()
    rows[2] = nil
    sentries[2]:sleep()
    same(think(), "1 walks 3 0 0.100000001")

    -- The nearest float to the first is 20.
    row.health, row.is_armed = 19.9999995, "a bow"
    same(think(), "1 fires")
    row.health = 19.999999
    same(think(), "1 flees")
    crowd:bind_inputs("sentry", nil)
    sentries[1]:set("health", 50)
    sentries[1]:set("order", "stay")
    same(think(), "")
    refuses("no array of tables", crowd.bind_inputs, crowd, "sentry", 3)
end

function tests.a_think_keeps_the_inputs_that_it_has_read()
    -- The action fails when it starts, and then at an update.
    for _, calls in ipairs({ 1, 3 }) do
        local crowd, rows
        local left = calls
        crowd, rows = new_sentries(1, { call = function()
            left = left - 1
            rows[1].is_armed = left > 0
            return left > 0 and etho.RUNNING
        end })
        rows[1].is_armed = true
        for _ = 1, calls do crowd:tick(0) end
        same(noted(), "1 flees")
        same(left, 0)
    end
end

function tests.an_update_may_change_the_var_that_let_it_run()
    for _, case in ipairs({ { "rounds", 1, 0, range = 2 }, { "is_alert", true, false, range = 0 } }) do
        local is_last
        local crowd, rows, sentries = new_sentries(1, { call = function(agent)
            if not is_last then return etho.RUNNING end
            agent:set(case[1], case[3])
        end })
        rows[1].order, rows[1].range = "stay", case.range
        sentries[1]:set(case[1], case[2])
        crowd:tick(0)
        is_last = true
        crowd:tick(0)
        same(sentries[1]:result(), "success")
    end
end

function tests.an_error_in_an_update_fails_the_action_and_the_think_goes_on()
    local faults = {
        function() error("jammed") end,
        function() coroutine.yield() end,
        function(row)
            row.health = 5
            error("jammed")
        end,
    }
    for _, fault in ipairs(faults) do
        local crowd, rows, is_faulty
        crowd, rows = new_sentries(3, { call = function(agent)
            note(agent.index .. " fires")
            if is_faulty and agent.index == 2 then fault(rows[2]) end
            return etho.RUNNING
        end })
        for _, row in ipairs(rows) do row.is_armed = true end
        crowd:tick(0)
        noted()
        is_faulty = true
        same(crowd:tick(0), 3)
        same(noted(), "1 fires, 2 fires, 2 flees, 3 fires")
        took_problem("`fire` failed")
        is_faulty, rows[2].health = false, 50
        crowd:tick(0)
        same(noted(), "1 fires, 2 fires, 3 fires")
    end
end

function tests.an_agent_whose_table_is_wrong_is_reported_and_passed_over()
    local wrong = { { "health" }, { "health", {} }, { "range", true }, { "order", "run" }, { "post", {} }, { "post" } }
    for _, budget in ipairs({ false, 9 }) do
        for _, case in ipairs(wrong) do
            local crowd, rows = new_sentries(3)
            crowd:set_budget(budget or nil)
            local right = rows[2][case[1]]
            rows[2][case[1]] = case[2]
            local thinks = crowd:tick(0)
            same(noted(), "1 walks 1 0 0.5, 3 walks 3 0 0.5")
            same(budget or thinks, budget or 2)
            took_problem("`" .. case[1] .. "` is of the type")
            rows[2][case[1]] = right
            same(crowd:tick(0), 3)
            same(noted(), "1 walks 1 0 0.5, 2 walks 2 0 0.5, 3 walks 3 0 0.5")
        end
    end
end

function tests.a_whole_crowd_s_tables_may_be_wrong()
    -- More than Luau's calls can nest.
    local crowd, rows = new_sentries(25000)
    for _, row in ipairs(rows) do row.health = nil end
    same(crowd:tick(0), 0)
    same(#problems, #rows)
    problems = {}
end

function tests.an_update_that_returns_its_agent_is_called_once()
    local has_started
    local crowd, rows = new_sentries(1, { call = function(agent)
        note("fires")
        return has_started and agent or etho.RUNNING
    end })
    rows[1].is_armed = true
    crowd:tick(0)
    has_started = true
    crowd:tick(0)
    same(noted(), "fires, fires, 1 flees")
    took_problem("no status")
end

function tests.a_wrong_input_does_not_fail_the_running_action()
    local crowd, rows = new_sentries(2)
    rows[1].is_armed, rows[2].is_armed = true, true
    crowd:tick(0)
    noted()
    rows[2].health = nil
    same(crowd:tick(0), 1)
    took_problem("`health` is of the type float, which nil is not")
    rows[2].health = 50
    crowd:tick(0)
    same(noted(), "1 fires, 1 fires, 2 fires")
end

function tests.mistakes_are_refused()
    refuses("lacks the action", etho.crowd, {})
    refuses("cannot have `sed`", etho.crowd, new_game({ sed = 1 }))
    refuses("cannot have `update`", etho.crowd, new_game({ chase = { async = running, update = running } }))
    local game = new_game()
    game.actions.chase, game.actions["chase(float)"] = nil, running
    refuses("is (entity)", etho.crowd, game)
    game.actions["chase(float)"], game.actions["chase(who: entity)"] = nil, running
    game.actions.search, game.actions["search(vec3, out count: int(0..9) = 1)"] = nil, running
    game.queries.near, game.queries["near(entity) -> bool"] = nil, running
    etho.crowd("a pack", game)
    game.actions.fly = running
    refuses("`fly`", etho.crowd, game)

    local crowd, scout = new_scout({ search = function(agent) agent:set("hurt", true) end })
    refuses("no behavior `scot`", crowd.spawn, crowd, "scot")
    refuses("cannot have `param`", crowd.spawn, crowd, "scout", { param = {} })
    refuses("no key `fo`", scout.set, scout, "fo", 1)
    refuses("`motto` cannot be set", scout.set, scout, "motto", "")
    refuses("no event `nois`", scout.send, scout, "nois")
    for _, seconds in ipairs({ 0 / 0, -1, math.huge, "1" }) do
        refuses("no number of seconds", crowd.tick, crowd, seconds)
        refuses("no number of seconds", scout.set_think_every, scout, seconds)
        refuses("no number of seconds", crowd.spawn, crowd, "scout", { phase = seconds })
        refuses("no number of seconds", crowd.set_time_budget, crowd, seconds, running)
    end
    for _, number in ipairs({ 0 / 0, -129, 0.5, 2 ^ 33, "1" }) do
        refuses("no whole number", scout.set_priority, scout, number)
        refuses("no whole number", crowd.set_budget, crowd, number)
        refuses("no whole number", crowd.spread_planning, crowd, number)
    end
    refuses("NaN is no entity", crowd.spawn, crowd, "scout", { entity = 0 / 0 })
    for key, value in pairs({ found = 1.5, mood = "glad", hurt = 0, at = 3, heard = "1", noises = { "a" } }) do
        refuses("is of the type", scout.set, scout, key, value)
        refuses("is of the type", crowd.set_column, crowd, "scout", key, { value })
    end
    scout:set("noises", { 1, 2, 3 })
    same(select(3, crowd:tick(0)), 1)
    took_problem("more elements")
    took_problem("`hurt` cannot be set now")
    same(#crowd:agents(), 1)
end

function tests.a_handler_s_requests_wait_for_the_tick()
    local crowd, scout = new_scout({ search = function(agent)
        agent:despawn()
        agent:send("noise", 1)
        note(tostring(agent:is_alive()))
        return etho.RUNNING
    end })
    crowd:tick(0)
    same(noted(), "true")
    same(scout:is_alive(), false)
    same(crowd:spawn("scout").index, 1)
    same(scout:is_alive(), false)
end

function tests.a_budget_goes_round()
    local seconds = 0
    local crowd = etho.crowd(new_game({ search = { call = function(agent)
        note(agent.entity)
        seconds = seconds + 1
        return etho.RUNNING
    end } }))
    for entity = 1, 5 do crowd:spawn("scout", { entity = entity }):set_priority(entity == 4 and 1 or 0) end
    crowd:set_budget(2)
    same(select(2, crowd:tick(0)), 3)
    crowd:tick(0.1)
    crowd:set_budget(nil)
    crowd:set_time_budget(3, function() return seconds end)
    same(crowd:tick(0.2), 3)
    same(noted(), "4, 1, 2, 3, 5, 4, 1")
    crowd:set_time_budget(nil)
    same(crowd:tick(0.3), 5)
    noted()
end

function tests.a_sleeper_is_owed_its_turn_only_once()
    local crowd, first = new_scout({ search = { call = function(agent)
        note(agent.index)
        return etho.RUNNING
    end } })
    local second = crowd:spawn("scout")
    crowd:set_budget(1)
    crowd:tick(0)
    second:sleep()
    crowd:set_budget(nil)
    crowd:tick(0.1)
    second:wake()
    crowd:tick(0.2)
    noted()
    crowd:set_budget(1)
    crowd:tick(0.3)
    same(noted(), tostring(first.index))
end

function tests.rates_and_sleep_decide_who_thinks()
    local crowd = etho.crowd(new_game())
    local camper = crowd:spawn("neutral", { phase = 0.2 })
    local function ticks(from, to)
        for tenth = from, to do
            if crowd:tick(tenth / 10) == 1 then note(tenth) end
        end
        return noted()
    end
    same(ticks(0, 9), "0, 2, 7")
    camper:set_think_every(0.2)
    same(ticks(10, 14), "11, 13")
    camper:sleep()
    camper:send("hit", 1)
    same(ticks(15, 19), "")
    camper:wake()
    same(ticks(20, 22), "20, 21")
end

function tests.a_paused_agent_s_time_stands_still()
    local crowd, scout = new_scout({ search = function() note("search") end, say = function() note("say") end })
    local function play(from, to)
        for tick = from, to do crowd:tick(tick / 10) end
        return noted()
    end
    scout:set("startled", 0)
    -- It gets its token for tick 1, and then waits for a second.
    same(play(0, 5), "search, say")
    scout:set_paused(true)
    scout:send("noise", 2, 1)
    scout:wake()
    same(crowd:tick(0.6), 0)
    same(play(7, 25), "")
    same(scout:is_paused() and scout:get("heard") + scout:get("startled"), 2)
    scout:set_paused(false)
    same(play(26, 31), "")
    same(scout:get("heard"), 2)
    same(play(32, 32), "search, say")
    scout:set_paused(true)
    scout:respawn()
    same(scout:is_paused(), false)
end

function tests.warm_ticks_and_respawns_make_no_garbage()
    local function succeed() end
    local crowd = etho.crowd(new_game({ search = succeed, chase = { call = running }, move_to = { call = running } }))
    local squad, agents, options, places = crowd:new_squad(), {}, { entity = 1 }, { point(0), point(1000) }
    for index = 1, 40 do agents[index] = crowd:spawn(index % 2 == 0 and "scout" or "neutral", { entity = index }) end
    local rows = { { enemy_distance = 1, position = point(5) } }
    crowd:bind_inputs("neutral", rows)
    local function play(from, to)
        for tick = from, to do
            rows[1].enemy_distance = tick
            for index = 1, #agents do
                local agent, phase = agents[index], (tick + index) % 40
                if agent.behavior == "scout" then
                    if phase == 0 then agent:respawn(options) end
                    agent:join(squad)
                    agent:set("foe", phase > 20 and index or nil)
                    agent:set("hurt", phase > 35)
                    if phase == 5 then agent:send("noise", 1, index) end
                else
                    agent:set("position", places[phase < 20 and 1 or 2])
                    if phase == 10 then agent:send("hit", index) end
                end
            end
            crowd:set_budget(tick % 80 < 40 and 25 or nil)
            crowd:tick(tick / 10)
        end
    end
    -- A compiler's traces count as memory too.
    local jit = rawget(_G, "jit")
    if jit then
        jit.off()
        jit.flush()
    end
    if not is_luau then collectgarbage("stop") end
    -- LuaJIT seeds its hashes at random, so the tick by which all tables have their size differs from run to run.
    local least = math.huge
    for first = 1, 1201, 400 do
        local before = collectgarbage("count")
        play(first, first + 399)
        least = math.min(least, collectgarbage("count") - before)
    end
    same(least, 0)
end

for name, test in pairs(tests) do
    local ok, problem = pcall(test)
    assert(ok, name .. ": " .. tostring(problem))
    assert(not problems[1], name .. ": " .. tostring(problems[1]))
end
print(_VERSION .. ": the interface's tests pass")
