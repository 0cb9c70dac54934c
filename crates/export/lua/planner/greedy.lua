-- Finds a first plan by greedy best-first search, as crates/runtime/src/plan/guided/greedy.rs does.
local heap = require("heap")
local relaxed_plans = require("relaxed_plans")
local trees = require("trees")
local enqueue, huge = trees.enqueue, math.huge

---@class Greedy
---@field queues Heap[]
---@field estimates number[] by node that has been estimated: its relaxed plan's cost
---@field keys number[] by node: its key in the queue `ALL`, until all its children are made
---@field seen table<number, table<Condition, true>> by estimate on a plateau: the conditions that have held
---@field stall integer how many steps ago the lowest estimate was found
---@field steps integer
local greedy = {}

local MAX_STALL, MAX_STEPS, NOT_NOVEL = 16, 2 ^ 17, 1e15
local HELPFUL, ALL, NOVEL = 1, 2, 3

---@return Greedy
function greedy.new()
    local queues = { heap.new(), heap.new(), heap.new() }
    enqueue(queues[HELPFUL], 0, 1)
    return { queues = queues, estimates = {}, keys = {}, seen = {}, lowest = huge, steps = 0, stall = 0 }
end

---Whether a condition holds for the first time among the states with this estimate.
local function is_novel(self, model, estimate)
    local seen, has_new = self.seen[estimate] or {}, false
    self.seen[estimate] = seen
    for _, condition in ipairs(model.conditions) do
        if not condition.supporter and not seen[condition] then seen[condition], has_new = true, true end
    end
    return has_new
end

local function estimate_and_expand(self, tree, node)
    local own, parent = relaxed_plans.estimate(tree.relaxed, tree.states[node]), self.estimates[tree.nodes[node].parent]
    local estimate = parent and parent < huge and (own + parent) / 2 or own
    if estimate < self.lowest then self.lowest, self.stall = estimate, 0 end
    local key = estimate
    if self.stall > MAX_STALL and not is_novel(self, tree.relaxed.model, estimate) then key = estimate + NOT_NOVEL end
    self.estimates[node], self.keys[node] = own, key
    enqueue(self.queues[ALL], key, node)
    trees.expand_helpful(tree, node)
    for _, child in ipairs(tree.children) do
        enqueue(self.queues[HELPFUL], estimate - child.progress, child.node)
        enqueue(self.queues[NOVEL], key - child.progress, child.node)
    end
end

---@param self Greedy
---@param tree Tree
---@return integer|false|nil found a node at which the goal holds, or false if the search is exhausted
function greedy.step(self, tree)
    self.steps, self.stall = self.steps + 1, self.stall + 1
    local queues, queue = self.queues, self.stall > MAX_STALL and self.steps % 3 + 1 or HELPFUL
    if queues[1].count + queues[2].count + queues[3].count == 0 then return false end
    while queues[queue].count == 0 do queue = queue % 3 + 1 end
    local node = heap.pop(queues[queue])
    if self.steps > MAX_STEPS or trees.is_full(tree) then
        tree.has_dropped_states = true
        return false
    elseif not self.estimates[node] then
        estimate_and_expand(self, tree, node)
    elseif queue == ALL and self.keys[node] then
        trees.expand_all(tree, node)
        for _, child in ipairs(tree.children) do enqueue(queues[ALL], self.keys[node], child.node) end
        self.keys[node] = nil
    else
        return nil
    end
    for _, child in ipairs(tree.children) do
        if child.is_goal then return child.node end
    end
    return nil
end

return greedy
