-- Hands the answer of an action that the fast path has ended on to the main code, in place of a second call.
local errors = require("errors")
local rows = require("rows")
local answers = {}

local functions, replaced_site, replaced, kept_answer

local function give()
    functions[replaced_site] = replaced
    return kept_answer
end

---Has the next call of a site give an answer. `serve` has each site's function.
---@type fun(serve: function[], site: integer, answer: any)
function answers.hand_on(serve, site, answer)
    functions, replaced_site, replaced, kept_answer = serve, site, serve[site], answer
    serve[site] = give
end

---What follows an error in an action on the fast path: a report, and a think in which the action has failed.
---@type fun(serve: function[]): fun(agent: etho.Agent, site: integer, problem: any)
function answers.failing(serve)
    return function(agent, site, problem)
        local own = serve[site]
        errors.report(agent, agent._archetype.sites[site].what, problem)
        answers.hand_on(serve, site, false)
        agent[4] = 0
        local ok, raised = pcall(rows.think, agent._archetype, agent.index, agent.index)
        -- The action may have changed its inputs, so that the think has not come to it.
        serve[site] = own
        if not ok then error(raised, 0) end
    end
end

return answers
