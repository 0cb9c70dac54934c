--!strict
-- The type checker must report just the lines that end in "wrong".
local etho = require("./behaviors")

local function takesNumber(_: etho.Agent, _count: number) end
local function takesText(_: etho.Agent, _words: string) end
local function givesText(_: etho.Agent): string
	return "done"
end

local crowd = etho.crowd({ commands = { say = takesText } })
local wolf = crowd:spawn("neutral")

crowd:spawn("nuetral") -- wrong
crowd:bind_inputs("nuetral", {}) -- wrong
crowd:set_column("nuetral", "enemy", {}) -- wrong
crowd:spawn("neutral", { phase = "late" }) -- wrong

etho.crowd({ commands = { say = takesNumber } }) -- wrong
etho.crowd({ actions = { walk = givesText } }) -- wrong
etho.crowd({ actions = { walk = { call = givesText } } }) -- wrong
etho.crowd({ actions = { walk = { async = 1 } } }) -- wrong
etho.crowd({ actions = { rest = takesText } }) -- wrong
etho.crowd({ actions = { rest = { call = takesText } } }) -- wrong
etho.crowd({ queries = { alive = givesText } }) -- wrong
etho.crowd({ on_error = takesNumber }) -- wrong

etho.onabort(print) -- wrong
crowd:tik(0) -- wrong
etho.crowd({ actions = { walk = { start = function(batch) batch:argument(1) end } } }) -- wrong
wolf:sned("hit") -- wrong
crowd:new_squad():disbnd() -- wrong

crowd.tick(0) -- wrong
crowd:tick("0") -- wrong
crowd:set_time_budget(0.002, os.clock()) -- wrong
wolf:join(wolf) -- wrong
