-- Checks the game's handlers, and makes the functions through which a behavior's code calls them.
local errors = require("errors")
local runs = require("runs")
local calls = {}

---An action, command or query, as the behaviors declare it.
---@class etho.Declared
---@field kind "actions"|"commands"|"queries"
---@field name string
---@field what string how messages call it
---@field types string as `(entity,float)->bool`

---A place from which the game is called.
---@class etho.Site
---@field call integer its declaration's position
---@field track integer actions that can run at the same time have different ones
---@field result? etho.Type
---@field outputs? table<string, string> the var that each `out` parameter stands for
---@field what string
---@field run function
---@field is_async boolean

local FORMS = { actions = " run async call start update abort ", commands = " batch ", queries = " batch " }
local reply = {}

local function nothing() end

---The types in a signature, which may have the parameters' names, ranges and defaults too.
---@type fun(signature: string): string?
local function types_of(signature)
    local params, rest = signature:match("(%b())(.*)")
    if not params then return nil end
    params = params:sub(2, -2):gsub("%b()", ""):gsub("=[^,]*", ""):gsub("[^,]*[:%s]([%w_])", "%1")
    return (("(" .. params .. ")" .. rest:gsub("%b()", "")):gsub("%s", ""))
end

---Gives the handler for each declaration. One that is missing, unknown or of other types is an error.
---@type fun(declared: etho.Declared[], game: table): table[]
function calls.read(declared, game)
    local handlers, positions = {}, {}
    for position, call in ipairs(declared) do positions[call.kind .. " " .. call.name] = position end
    for kind, fields in pairs(FORMS) do
        for key, given in pairs(game[kind] or {}) do
            local position = positions[kind .. " " .. tostring(key):match("[^%s(]*")]
            local call = declared[position]
            if call then
                if handlers[position] then errors.raise("%s is given twice", call.what) end
                if (types_of(key) or call.types) ~= call.types then errors.raise("%s is %s", call.what, call.types) end
                if type(given) ~= "function" then errors.check_fields(key, given, fields) end
                given = type(given) == "function" and { run = given } or given
                for field, value in pairs(given) do
                    if type(value) ~= "function" then errors.raise("`%s` of %s is no function", field, call.what) end
                    if ("run async call"):find(field) then
                        errors.check_fields(key, given, " abort " .. field .. " ")
                    end
                end
                handlers[position] = (kind == "actions" or next(given)) and given
            elseif not game.allow_spare then
                errors.raise("no behavior has `%s` among its %s", key, kind)
            end
        end
    end
    for position, call in ipairs(declared) do
        if not handlers[position] then errors.raise("the game lacks %s", call.what) end
    end
    return handlers
end

---Makes a function of an agent from one of a batch. Each batch has one row.
---@type fun(name: string, serve: function?): function
local function batched(name, serve)
    local columns, row = {}, nil
    local batch = { name = name, count = 1, indices = {} }
    function batch.agent() return row end
    function batch.arguments(_, position) return columns[position] end
    return serve and function(agent, ...)
        row, batch.behavior, batch.indices[1] = agent, agent.behavior, agent.index
        for position = 1, select("#", ...) do
            columns[position] = columns[position] or {}
            columns[position][1] = select(position, ...)
        end
        local result = serve(batch)
        if type(result) == "table" then return result[1] end
        return result
    end or nothing
end

---A command, a query or an abort: an error is reported, and a query then gives its type's zero.
---@type fun(site: etho.Site, serve: function): function
local function guarded(site, serve)
    ---@type any
    local result = site.result
    local is_bool = result and result.name == "bool"
    return function(agent, ...)
        local ok, value = pcall(serve, agent, ...)
        if ok and (not result or is_bool and (value == true or value == false)) then return value end
        if ok and result.put(reply, 1, value) then return reply[1], reply[2], reply[3] end
        errors.report(agent, site.what, ok and "its reply is no " .. result.name or value)
        return not is_bool and 0, 0, 0
    end
end

---@type fun(site: etho.Site, name: string, handler: any): function, function
local function bind_action(site, name, handler)
    local track, abort = site.track, handler.abort and guarded(site, handler.abort) or nothing
    if handler.call then return handler.call, abort end
    site.run, site.is_async = handler.run or handler.async, handler.async ~= nil
    if site.run then
        return function(...) return runs.step(site, ...) end, function(agent)
            runs.abort(site, agent)
            abort(agent)
        end
    end
    local start, update = batched(name, handler.start), batched(name, handler.update)
    abort = guarded(site, batched(name, handler.abort))
    return function(agent, ...)
        local has_started = agent._runs[track]
        agent._runs[track] = false
        local status = (has_started and update or start)(agent, ...)
        if status ~= nil and status ~= "running" then return status end
        agent._runs[track] = true
        return "running"
    end, function(agent)
        agent._runs[track] = false
        abort(agent)
    end
end

---Lets `agent:output` find the site.
---@type fun(site: etho.Site, serve: function): function
local function with_outputs(site, serve)
    return site.outputs and serve and function(agent, ...)
        agent._crowd._site = site
        local status = serve(agent, ...)
        agent._crowd._site = false
        return status
    end or serve
end

---Gives the function that calls each site, and those that abort the actions. It completes the sites.
---@type fun(crowd: etho.Crowd, sites: etho.Site[]): function[], function[]
function calls.bind(crowd, sites)
    local serve, abort = {}, {}
    for number, site in ipairs(sites) do
        local call, handler = crowd._declared[site.call], crowd._handlers[site.call]
        site.what = call.what
        if call.kind == "actions" then
            serve[number], abort[number] = bind_action(site, call.name, handler)
        else
            serve[number] = guarded(site, handler.run or batched(call.name, handler.batch))
        end
        serve[number], abort[number] = with_outputs(site, serve[number]), with_outputs(site, abort[number])
    end
    return serve, abort
end

---Ends an action whose `pcall` has not given "running", and tells whether it has succeeded. `slot` says that it ran.
---@type fun(agent: etho.Agent, slot: integer, site: integer, ok: boolean, status: any): boolean
function calls.finish(agent, slot, site, ok, status)
    if agent[slot] then agent[slot], agent[1], agent[4] = false, true, 0 end
    local ending = status == nil or runs.ENDINGS[status]
    if ok and ending ~= nil then return ending end
    errors.report(agent, agent._archetype.sites[site].what, ok and "it returned no status" or status)
    return false
end

return calls
