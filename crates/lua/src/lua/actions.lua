-- Runs the game's per-agent actions as coroutines. A run is one start of an action, up to its end.
local errors = (...).errors
local close = rawget(coroutine, "close")
local actions = {}

---@class etho.Run
---@field name string
---@field thread thread?
---@field hooks function[]?

---@type etho.Run?
local current

local STATUSES = { [true] = true, success = true, [false] = false, failure = false, running = "running" }

---@param hook function
function actions.on_abort(hook)
    errors.expect("the hook", hook, "function")
    if not current then errors.raise("`etho.on_abort` can be called only by an action") end
    current.hooks = current.hooks or {}
    table.insert(current.hooks, hook)
end

---Ends a run before its function has returned: closes its variables, then calls its hooks, the latest first.
---@param run etho.Run
---@param agent etho.Agent
---@param known any an error that has been reported, which closing would give again
function actions.cut_short(run, agent, known)
    if close and run.thread then
        local ok, problem = close(run.thread)
        if not ok and not rawequal(problem, known) then
            agent._crowd:_report("action", run.name, errors.traceback(problem), agent)
        end
    end
    for position = run.hooks and #run.hooks or 0, 1, -1 do
        local ok, problem = xpcall(run.hooks[position], errors.traceback, agent)
        if not ok then agent._crowd:_report("action", run.name, problem, agent) end
    end
end

---Starts or resumes a run. One that has come from a save has no coroutine, and starts from the top.
---@param handler etho.Handler
---@param agent etho.Agent
---@param tag integer
---@return boolean? result nil while it runs
function actions.step(handler, agent, tag, ...)
    local run, outer = agent._runs[tag] or { name = handler.name }, current
    local ok, result
    current = run
    if run.thread then
        ok, result = coroutine.resume(run.thread, ...)
    else
        run.thread, run.hooks = coroutine.create(handler.run), nil
        ok, result = coroutine.resume(run.thread, agent, ...)
    end
    current = outer
    agent._runs[tag] = run
    if ok and coroutine.status(run.thread) == "suspended" then return nil end

    local status = result == nil or STATUSES[result]
    if ok and status == "running" then
        run.thread = nil
        return nil
    end
    agent._runs[tag] = nil
    if ok and status ~= nil then return status end
    local problem = ok and ("it returned a %s that is no status"):format(type(result))
        or errors.traceback(result, run.thread)
    agent._crowd:_report("action", handler.name, problem, agent)
    actions.cut_short(run, agent, result)
    return false
end

---@param handler etho.Handler
---@param agent etho.Agent
---@param tag integer? nil if its run is another game's
function actions.abort(handler, agent, tag)
    local run = agent._runs[tag]
    if run then
        agent._runs[tag] = nil
        actions.cut_short(run, agent)
    end
    if handler.abort then
        local ok, problem = xpcall(handler.abort, errors.traceback, agent)
        if not ok then agent._crowd:_report("action", handler.name, problem, agent) end
    end
end

return actions
