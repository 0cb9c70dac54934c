--!strict
-- Uses what `--debug` adds. It is checked, not run.
local etho = require("./behaviors")

local wolf = etho.crowd():spawn("neutral")
wolf:keep_history(100)
print(wolf:test_file():upper(), wolf:test_file("../neutral.ron"))
wolf:keep_history(nil)
