-- A moment is stored as its microsecond plus one, and never as 0. Doubles hold those exactly for 285 years.
local floats = require("floats")
local moments = {}

---Seconds as the nearest number of microseconds. NaN and negatives give zero.
---@type fun(seconds: number): number
function moments.microseconds(seconds)
    -- A double, since the integers of Lua 5.3 would wrap round.
    return seconds > 0 and math.floor(math.min(seconds * 1e6 + 0.5, 2 ^ 64)) + 0.0 or 0
end

---The same for seconds that the game gives, which must be finite and not negative.
---@type fun(seconds: any): number
function moments.given(seconds)
    if type(seconds) ~= "number" or seconds - seconds ~= 0 or seconds < 0 then
        error(tostring(seconds) .. " is no number of seconds", 3)
    end
    return moments.microseconds(seconds)
end

---@type fun(moment: number): number?
function moments.to_seconds(moment)
    return moment > 0 and (moment - 1) / 1e6 or nil
end

---@type fun(now: number, moment: number): number
function moments.since(now, moment)
    return moment == 0 and math.huge or floats.round((now - moment) / 1e6)
end

---@type fun(now: number, last_think: number): number
function moments.dt(now, last_think)
    return last_think > 0 and moments.since(now, last_think) or 0
end

---A moment moved on by the time that has passed since another. Never stays never.
---@type fun(now: number, moment: number, since: number): number
function moments.postponed(now, moment, since)
    return moment > 0 and now > since and moment + (now - since) or moment
end

---@type etho.Type
moments.type = { name = "moment", size = 2 }

---@type etho.Put
function moments.type.put(to, at, value)
    if value and (type(value) ~= "number" or value ~= value or value < 0) then return false end
    to[at], to[at + 1] = value and moments.microseconds(value) + 1 or 0, 0
    return true
end

---@type etho.Get
function moments.type.get(from, at)
    return moments.to_seconds(from[at])
end

return moments
