-- Keeps what an agent's last thinks were given, and prints them as a test file. Only `--debug` exports this.
local agents = require("agents")
local rows = require("rows")
local runs = require("runs")
local spelling = require("spelling")
local recent = {}
local Agent = agents.methods

---What the export knows of a behavior beyond what it takes to run it.
---@class etho.DebugInfo
---@field source string the name of its file
---@field layout integer the hash that a test's `state` must have
---@field last_word integer the slot of the last word that the runtime has too
---@field words table<integer, string> the type of each word that is no whole number
---@field keys { name: string, types: etho.Type[], record: string?, is_list: boolean? }[] those that `set` can write
---@field sites { name: string, names: string[], types: etho.Type[], running: integer[]? }[]

---@class etho.Think
---@field now number
---@field before table a copy of the slots
---@field after table the same, without the keys that the game has set during the think
---@field events table a copy of the queue
---@field own_events integer how much of that its last think has left there
---@field calls string[]
---@field answers table<string, { condition: string, answer: string }[]>
---@field [string] any

---The most cases that one answer tells apart. They nest, and an expression's depth is limited.
local MOST_CASES = 24

---@type fun(from: table, count: integer): table
local function copy(from, count)
    local to = {}
    for at = 1, count do to[at] = from[at] end
    return to
end

---@param thinks integer?
function Agent:keep_history(thinks)
    local entities = { numbers = setmetatable({ [self._self] = 1 }, { __mode = "k" }), names = { "the agent" } }
    self._history = thinks and thinks > 0 and { most = thinks, own_events = 0, entities = entities } or nil
end

---@type fun(archetype: etho.Archetype, think: function): function
local function recorded_think(archetype, think)
    local function record(agent)
        local history = agent._history
        -- With a due time it keeps off the fast path. The think reports a wrong input.
        agent[4] = agent[4] or 0
        pcall(rows.copy, agent)
        local step = {
            now = agent._crowd._now, before = copy(agent, archetype.slots), calls = {}, answers = {}, written = {},
            events = copy(agent._events, agent._queued), own_events = history.own_events,
            seed = agent._stream_high and { agent._stream_high, agent._stream_low }, last_think = agent._last_think,
        }
        local faults = agent._crowd._faults
        history.step = step
        think(agent.index, agent.index)
        step.after, step.states = copy(agent, archetype.slots), agent:states()
        step.has_fault = agent._crowd._faults > faults
        for slot in pairs(step.written) do step.after[slot] = nil end
        history.step, history.own_events, history[#history + 1] = nil, agent._queued, step
        if #history > history.most then table.remove(history, 1) end
    end
    return function(first, last)
        for index = first, last do
            local agent = archetype.agents[index]
            local is_due = (agent[4] or 0) <= archetype.crowd._now
            if is_due and agent._history then record(agent) else think(index, index) end
        end
    end
end

---Notes a call's arguments and answer. An action that raises an error has failed.
---@type fun(site: etho.Site, info: table, serve: function): function
local function recorded_call(site, info, serve)
    return function(agent, ...)
        local step = agent._history and agent._history.step
        if not step then return serve(agent, ...) end
        local words, at, tests, entities = {}, 1, {}, agent._history.entities
        for position, type in ipairs(info.types) do
            type.put(words, at, (select(position, ...)))
            at = at + type.size
        end
        local arguments, is_start = spelling.values(entities, info.types, words, 1), info.running ~= nil
        for position, name in ipairs(info.names) do tests[position] = name .. " == " .. arguments[position] end
        for _, slot in ipairs(info.running or {}) do is_start = is_start and not agent[slot] end
        local case = { condition = table.concat(tests, " && "), answer = "'failure'" }
        if info.running or site.result then
            step.answers[info.name] = step.answers[info.name] or {}
            table.insert(step.answers[info.name], case)
        end
        if is_start or not (info.running or site.result) then
            local call = spelling.call(info.name, info.has_moment and {} or arguments)
            table.insert(step.calls, (is_start and "start " or "") .. call)
        end
        local first, second, third = serve(agent, ...)
        if site.result then
            case.answer = spelling.value(entities, site.result, { first, second, third }, 1)
        elseif first == "running" or first == nil or runs.ENDINGS[first] then
            case.answer = first == "running" and "'running'" or "'success'"
        end
        return first, second, third
    end
end

---@type fun(archetype: etho.Archetype, serve: function[], abort: function[], info: etho.DebugInfo)
function recent.link(archetype, serve, abort, info)
    archetype.info, archetype.think = info, recorded_think(archetype, archetype.think)
    table.insert(archetype.starts, function(agent) agent._history = nil end)
    for number, site in ipairs(archetype.sites) do
        local plain_abort = abort[number]
        serve[number] = recorded_call(site, info.sites[number], serve[number])
        abort[number] = plain_abort and function(agent)
            local step = agent._history and agent._history.step
            if step then table.insert(step.calls, "abort " .. info.sites[number].name) end
            return plain_abort(agent)
        end
    end
end

local plain_set = Agent.set

---A test cannot set a key during a think, so it does at the next step.
---@param name string
---@param value any
function Agent:set(name, value)
    local step, key = self._history and self._history.step, self._archetype.keys[name]
    if step and key then step.written[key.slot] = true end
    return plain_set(self, name, value)
end

---@type fun(a: any, b: any): boolean
local function is_same(a, b)
    return rawequal(a, b) and (a ~= 0 or 1 / a == 1 / b) or a ~= a and b ~= b
end

---The assignments that turn `known` into the slots that a think began with, by role. `known` is brought up to date.
---@type fun(agent: etho.Agent, known: table, slots: table): string[], string[]
local function assignments(agent, known, slots)
    local params, others, entities = {}, {}, agent._history.entities
    for _, info in ipairs(agent._archetype.info.keys) do
        local key, differs = agent._archetype.keys[info.name], false
        for slot = key.slot, key.slot + key.type.size - 1 do
            differs, known[slot] = differs or not is_same(known[slot], slots[slot]), slots[slot]
        end
        if differs then
            local elements, at = {}, key.slot + 1
            for index = 1, info.is_list and slots[key.slot] or 0 do
                local fields
                fields, at = spelling.values(entities, info.types, slots, at)
                elements[index] = info.record and spelling.call(info.record, fields) or fields[1]
            end
            local value = info.is_list and "[" .. table.concat(elements, ", ") .. "]"
                or spelling.value(entities, key.type, slots, key.slot)
            table.insert(key.role == "param" and params or others, info.name .. " = " .. value)
        end
    end
    return params, others
end

---The fields of a step's `state`, for whatever else differs. The runtime's first bit that is not fixed is 8.
---@type fun(agent: etho.Agent, known: table, slots: table): string[]
local function state_fields(agent, known, slots)
    local archetype, found = agent._archetype, { on = {}, off = {}, words = {}, texts = {}, moments = {} }
    for slot = 5, archetype.info.last_word do
        local value, type, word = slots[slot], archetype.info.words[slot], slot - archetype.bits - 1
        local differs = not is_same(known[slot], value)
        if differs and word < 0 then
            table.insert(value and found.on or found.off, slot + 3)
        elseif differs and type == "text" then
            table.insert(found.texts, ("\"%d\": %s"):format(word, spelling.quoted(value == 0 and "" or value)))
        elseif differs and type == "moment" and value > 0 then
            table.insert(found.moments, ("\"%d\": %.6f"):format(word, (value - 1) / 1e6))
        elseif differs then
            local bits = type == "float" and spelling.float_bits(value)
                or type == "entity" and value ~= 0 and spelling.entity_number(agent._history.entities, value) + 1
                or value
            table.insert(found.words, ("%d, %.0f"):format(word, bits % 2 ^ 32))
            if type == "moment" then table.insert(found.words, ("%d, 0"):format(word + 1)) end
        end
    end
    local fields = {}
    for _, name in ipairs({ "on", "off", "words", "texts", "moments" }) do
        local pattern = (name == "texts" or name == "moments") and "%s: {%s}" or "%s: [%s]"
        fields[#fields + 1] = found[name][1] and pattern:format(name, table.concat(found[name], ", "))
    end
    return fields
end

---@type fun(agent: etho.Agent, step: etho.Think, first: integer): string[]
local function sends(agent, step, first)
    local spelt = {}
    for at = first, #step.events, agent._archetype.event_words do
        for name, event in pairs(agent._archetype.events) do
            if event.number == step.events[at] then
                local payload = spelling.values(agent._history.entities, event, step.events, at + 1)
                table.insert(spelt, spelling.call(name, payload))
            end
        end
    end
    return spelt
end

---The answers that differ from those in force, which are brought up to date.
---@type fun(step: etho.Think, in_force: table<string, string>): string[]
local function answers(step, in_force)
    local changed = {}
    for name, cases in pairs(step.answers) do
        local otherwise, parts = cases[#cases].answer, {}
        for _, case in ipairs(cases) do
            if case.answer ~= otherwise and case.condition ~= "" and #parts < MOST_CASES then
                table.insert(parts, case.condition .. " ? " .. case.answer .. " : ")
            end
        end
        local spelt = table.concat(parts) .. otherwise
        if spelt ~= (in_force[name] or "'running'") then
            in_force[name], changed[#changed + 1] = spelt, spelling.quoted(name) .. ": " .. spelling.quoted(spelt)
        end
    end
    table.sort(changed)
    return changed
end

---@type fun(agent: etho.Agent, step: etho.Think, known: table, in_force: table): string, string[]
local function step_text(agent, step, known, in_force)
    local is_first = step == agent._history[1]
    local params, set = assignments(agent, known, step.before)
    local state, changed = state_fields(agent, known, step.before), answers(step, in_force)
    local sent = sends(agent, step, is_first and 1 or step.own_events + 1)
    if is_first and step.last_think > 0 then
        table.insert(state, ("thought_at: %.6f"):format((step.last_think - 1) / 1e6))
    end
    local fields = { ("at: %.6f"):format((step.now - 1) / 1e6):gsub("%.?0*$", "") .. ", wake: true" }
    local layout = agent._archetype.info.layout
    fields[#fields + 1] = state[1] and ("state: (layout: %.0f, %s)"):format(layout, table.concat(state, ", "))
    fields[#fields + 1] = set[1] and "set: " .. spelling.list(set)
    fields[#fields + 1] = sent[1] and "send: " .. spelling.list(sent)
    fields[#fields + 1] = changed[1] and "answer: {" .. table.concat(changed, ", ") .. "}"
    fields[#fields + 1] = "expect: " .. spelling.list(step.calls)
    fields[#fields + 1] = step.states[1] and "states: " .. spelling.list(step.states)
    fields[#fields + 1] = step.has_fault and "fault: true" or nil
    return "            (" .. table.concat(fields, ", ") .. "),\n", params
end

---@param source string? the behavior's path from where the file will be saved
---@return string
function Agent:test_file(source)
    local history, archetype = self._history, self._archetype
    if not (history and history[1]) then error("this agent has not thought since `keep_history`", 2) end
    local known, in_force, steps, params = archetype.blank, {}, {}, nil
    for position, step in ipairs(history) do
        local text, assigned = step_text(self, step, copy(known, archetype.slots), in_force)
        steps[position], params, known = text, params or assigned, step.after
    end
    local seed = "0"
    if history[1].seed then
        local function digits(half) return ("%04x%04x"):format(math.floor(half / 65536), half % 65536) end
        seed = "0x" .. digits(history[1].seed[1]) .. digits(history[1].seed[2])
    end
    local text, legend = table.concat(steps), {}
    for number, name in ipairs(history.entities.names) do
        if text:find("#" .. number .. "%D") then table.insert(legend, ("// #%d is %s.\n"):format(number, name)) end
    end
    return ("%s(\n    behavior: %s,\n    tests: [\n        (name: \"recent thinks\", seed: %s, params: %s, steps: [\n")
        :format(table.concat(legend), spelling.quoted(source or archetype.info.source), seed, spelling.list(params))
        .. text .. "        ]),\n    ],\n)\n"
end

return recent
