-- Reads the game's handlers, and serves each batch with the right one.
local parts = ...
local errors, actions = parts.errors, parts.actions
local check, unpack = errors.check, rawget(table, "unpack") or rawget(_G, "unpack")
local xpcall, STATUSES = errors.xpcall, actions.STATUSES
local calls = {}

---@class etho.Handler
---@field kind "action"|"command"|"query"
---@field name string
---@field params string[]?
---@field result string?
---@field phases string[] those that it must hear of
---@field serve function[] for each of them, a function of the batch
---@field run function?
---@field abort function?

local Batch = {}
Batch.__index = Batch

function Batch:arguments(position)
    return check(pcall(self._view.arguments, self._view, position))
end

function Batch:agent(row)
    if type(row) ~= "number" or row < 1 or row > self.count or row % 1 ~= 0 then
        errors.raise(("this batch has the rows 1 to %d, not %s"):format(self.count, tostring(row)))
    end
    self._row = row
    return self._agents[self.indices[row]]
end

---Makes a function of a batch from one of an agent, a tag and the arguments.
---@param serve fun(agent: etho.Agent, tag: integer?, ...): any
---@param phase string? for an action
local function for_each_agent(serve, phase)
    return function(batch)
        local columns, agents, indices, results = batch._columns, batch._agents, batch.indices, batch._results
        local tags = phase and not batch._is_loading and batch._tags or nil
        local arity = batch._view:unpack(columns, tags, phase == "start")
        local first, second, arguments = columns[1], columns[2], arity > 2 and {}
        for row = 1, batch.count do
            local agent, tag = agents[indices[row]], tags and tags[row]
            batch._row = row
            if arity == 0 then
                results[row] = serve(agent, tag)
            elseif arity == 1 then
                results[row] = serve(agent, tag, first[row])
            elseif arguments then
                for position = 1, arity do arguments[position] = columns[position][row] end
                results[row] = serve(agent, tag, unpack(arguments, 1, arity))
            else
                results[row] = serve(agent, tag, first[row], second[row])
            end
        end
        return results
    end
end

local function add_phase(handler, phase, serve)
    if serve == nil then return end
    errors.expect(("`%s` of the %s `%s`"):format(phase, handler.kind, handler.name), serve, "function")
    table.insert(handler.phases, phase)
    table.insert(handler.serve, serve)
end

local function read_action(handler, given, what)
    if type(given) == "function" then given = { run = given } end
    if type(given) == "table" and given.call ~= nil then
        given = { run = errors.options(what, given, "call abort").call, abort = given.abort }
    end
    if type(given) ~= "table" or given.run == nil then
        given = errors.options(what, given, "start update abort run")
        for _, phase in ipairs({ "start", "update", "abort" }) do add_phase(handler, phase, given[phase]) end
        return
    end
    errors.options(what, given, "run abort")
    for field, value in pairs(given) do errors.expect(("`%s` of %s"):format(field, what), value, "function") end
    handler.run, handler.abort = given.run, given.abort
    local function step(...) return actions.step(handler, ...) end
    add_phase(handler, "start", for_each_agent(step, "start"))
    add_phase(handler, "update", for_each_agent(step, "update"))
    add_phase(handler, "abort", for_each_agent(function(agent, tag) actions.abort(handler, agent, tag) end, "abort"))
end

local function read_command_or_query(handler, given, what)
    if type(given) ~= "function" then
        errors.expect("`batch` of " .. what, errors.options(what, given, "batch").batch, "function")
        return add_phase(handler, "batch", given.batch)
    end
    add_phase(handler, "batch", for_each_agent(function(agent, _, ...)
        local ok, result = xpcall(given, errors.traceback, agent, ...)
        if ok then return result end
        agent._crowd:_report(handler.kind, handler.name, result, agent)
        return parts.no_reply
    end))
end

---Reads `name`, `name(entity, float)` or a declaration as the behavior has it.
local function read_signature(kind, signature)
    errors.expect("the name of each " .. kind, signature, "string")
    local handler = { kind = kind, name = signature, phases = {}, serve = {} }
    local name, params, rest = signature:match("^%s*([^%s(]+)%s*(%b())%s*(.*)$")
    if not name then return handler end
    handler.name, handler.params, handler.result = name, {}, rest:match("^%->%s*(%w+)")
    if rest ~= "" and not (handler.result and kind == "query") then
        errors.raise(("the signature of the %s `%s` cannot end with `%s`"):format(kind, name, rest))
    end
    for param in params:sub(2, -2):gsub("%b()", ""):gmatch("[^,%s][^,]*") do
        table.insert(handler.params, param:gsub("=.*", ""):match("([%w_]+)%s*$") or param)
    end
    return handler
end

---@param game etho.Game
---@return etho.Handler[]
function calls.read(game)
    local handlers = {}
    for field, kind in pairs({ actions = "action", commands = "command", queries = "query" }) do
        local seen = {}
        errors.expect("`" .. field .. "`", game[field] or {}, "table")
        for signature, given in pairs(game[field] or {}) do
            local handler = read_signature(kind, signature)
            local what = ("the %s `%s`"):format(kind, handler.name)
            if seen[handler.name] then errors.raise(what .. " is given twice") end
            if type(given) ~= "table" then errors.expect(what, given, "function") end
            seen[handler.name] = true
            local read = kind == "action" and read_action or read_command_or_query
            read(handler, given, what)
            table.insert(handlers, handler)
        end
    end
    return handlers
end

---Makes what the native half needs to call a crowd's handlers.
---@param handlers etho.Handler[] in the native half's order
function calls.callbacks(crowd, view, handlers)
    local batch = setmetatable({ _view = view, _row = 1, indices = {}, count = 0 }, Batch)
    -- Every call uses these arrays again.
    batch._tags, batch._results = {}, {}
    batch._columns = setmetatable({}, {
        __index = function(columns, position)
            columns[position] = {}
            return columns[position]
        end,
    })

    local function takes_answers(handler, phase)
        return handler.kind == "action" and handler.phases[phase] ~= "abort"
    end

    local function serve(handler, phase)
        local results = handler.serve[phase](batch)
        if handler.kind == "query" then
            check(pcall(view.reply, view, results))
        elseif results ~= nil and takes_answers(handler, phase) then
            local status = STATUSES[results]
            if type(status) == "boolean" then return status end
            if not status then check(pcall(view.answer, view, results)) end
        end
    end

    ---@return boolean? result of all the rows, if they have the same
    local function dispatch(number, phase, behavior, count)
        local handler, archetype = handlers[number], crowd._archetypes[behavior]
        batch.name, batch.behavior, batch.count, batch._agents = handler.name, archetype.name, count, archetype.agents
        for row = 1, batch._is_loading and count or 0 do
            local handle, entity = view:identify(row)
            crowd:_adopt(handle, behavior, batch.indices[row], entity)
        end
        local ok, result = xpcall(serve, errors.traceback, handler, phase)
        batch.count = 0
        if ok then return result end
        crowd:_report(handler.kind, handler.name, result)
        if takes_answers(handler, phase) then return false end
    end

    -- The native half reads the first three by position.
    local faults = {}
    return { dispatch, batch.indices, faults, faults = faults, batch = batch }
end

return calls
