-- What the Lua language server must refuse, given the annotations. Each line ends with the diagnostic's name.
local etho, names = require("etho"), require("soldier")
local crowd = etho.crowd("", { actions = { [names.action_flee] = function() end } })
local agent = crowd:spawn(names.behavior)

print(names.action_retreat) -- undefined-field
crowd:tock(0) -- undefined-field
crowd:tick("soon") -- param-type-mismatch
crowd:spawn() -- missing-parameter
agent:join(agent) -- param-type-mismatch
local squad = agent:squad()
squad:disband() -- need-check-nil
etho.crowd("", { seed = "seven" }) -- assign-type-mismatch
etho.crowd("", { actions = { flee = { start = function(batch) print(batch.size) end } } }) -- undefined-field
