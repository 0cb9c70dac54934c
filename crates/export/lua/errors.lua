-- Refuses the game's mistakes, and holds back errors, faults and other work until a tick is over.
local errors = {}
local unpack = rawget(table, "unpack") or unpack

errors.MISTYPED = "`%s` is of the type %s, which %s is not"
errors.TOO_EARLY = "this must wait for the tick: use `crowd:after_tick`"

---Raises an error at the line that called the caller.
---@type fun(pattern: string, first: any, second: any, third: any)
function errors.raise(pattern, first, second, third)
    error(pattern:format(tostring(first), tostring(second), tostring(third)), 3)
end

---Refuses a misspelt field, which Lua would pass over in silence. `known` has a space on both sides of each field.
---@type fun(what: string, options: any, known: string)
function errors.check_fields(what, options, known)
    if type(options) ~= "table" then error(what .. " must be a table", 3) end
    for field in next, options do
        local from, to = known:find(tostring(field), 1, true)
        if not from or known:byte(from - 1) ~= 32 or known:byte(to + 1) ~= 32 then
            error(("%s cannot have `%s`, only:%s"):format(what, tostring(field), known), 3)
        end
    end
end

---Gives a value that is a whole number in a range, and refuses any other.
---@type fun(value: any, least: number, most: number): number
function errors.whole(value, least, most)
    if type(value) == "number" and value % 1 == 0 and value >= least and value <= most then return value end
    error(("%s is no whole number from %s to %s"):format(tostring(value), least, most), 3)
end

local job, subject, succeeded, answer, detail

local function attempt()
    succeeded, answer, detail = pcall(job, subject)
end

---Like `pcall`, but a yield is an error where it is tried, as no coroutine can be suspended across `gsub`. Otherwise a
---handler could suspend the game's own coroutine in the middle of a tick.
---@type fun(work: function, argument: any): boolean, any, any
function errors.call_unyielding(work, argument)
    job, subject = work, argument
    string.gsub("", "", attempt)
    job, subject = nil, nil
    return succeeded, answer, detail
end

---Has `work` called with these arguments when the crowd next settles.
---@type fun(crowd: etho.Crowd, work: function, ...: any)
function errors.defer(crowd, work, ...)
    local waiting, at, count = crowd._waiting, crowd._waiting_end + 1, select("#", ...)
    waiting[at], waiting[at + 1], crowd._waiting_end = count, work, at + 1 + count
    for position = 1, count do waiting[at + 1 + position] = select(position, ...) end
end

---@type fun(agent: etho.Agent, what: string, problem: any)
function errors.report(agent, what, problem)
    local ok, text = pcall(tostring, problem)
    errors.defer(agent._crowd, agent._crowd._on_error, what .. " failed: " .. (ok and text or "?"), agent)
end

---Reports a cap that an agent has hit. Without `on_error`, only the first of each kind is printed.
---@type fun(agent: etho.Agent, cause: string, place: string?)
function errors.fault(agent, cause, place)
    local crowd = agent._crowd
    crowd._faults = crowd._faults + 1
    if crowd._printed[cause] then return end
    crowd._printed[cause] = crowd._on_error == errors.print
    errors.defer(crowd, crowd._on_error, ("%s: %s"):format(place or agent.behavior, cause), agent)
end

---A fault that a flood of writes could repeat without end, so an agent reports it once for each tick.
---@type fun(agent: etho.Agent, cause: string)
function errors.overflow(agent, cause)
    if agent._overflowed == agent._crowd._ticks then return end
    agent._overflowed = agent._crowd._ticks
    errors.fault(agent, cause)
end

---@type fun(message: string)
function errors.print(message)
    print("etho: " .. message)
end

---Does all that has waited, in order. If `on_error` raises an error, the first is passed on once the rest is done.
---@type fun(crowd: etho.Crowd)
function errors.settle(crowd)
    if crowd._is_settling then return end
    local waiting, at, raised = crowd._waiting, 1, nil
    crowd._is_settling = true
    while at <= crowd._waiting_end do
        local last = at + 1 + waiting[at]
        local ok, problem = pcall(unpack(waiting, at + 1, last))
        if not ok and waiting[at + 1] == crowd._on_error then
            raised = raised or { problem }
        elseif not ok then
            errors.defer(crowd, crowd._on_error, "after the tick: " .. tostring(problem))
        end
        for used = at, last do waiting[used] = false end
        at = last + 1
    end
    crowd._is_settling, crowd._waiting_end = false, 0
    if raised then error(raised[1], 0) end
end

return errors
