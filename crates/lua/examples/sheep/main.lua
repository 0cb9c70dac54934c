-- The mouse is a dog among sheep. The pack is reloaded whenever `etho build --watch` rewrites it.
local etho = require("etho")

local WIDTH, HEIGHT, PACK, LOOK_EVERY = 800, 600, "sheep.etho", 0.25
local dog, flock, seen = { x = WIDTH / 2, y = HEIGHT / 2 }, {}, {}
local crowd, pack, status
local clock, step, next_look = 0, 0, 0

---@param text string
local function tell(text)
    status = text
    print(text)
    io.stdout:flush()
end

---Moves a sheep for one frame, and gives the distance that it had left.
---@param sheep etho.Agent
---@param point { x: number, y: number }
---@param speed number pixels a second; away from the point if negative
---@return number
local function walk(sheep, point, speed)
    local dx, dy = point.x - sheep.x, point.y - sheep.y
    local distance = math.max(math.sqrt(dx * dx + dy * dy), 0.001)
    local share = math.min(speed * step / distance, 1)
    sheep.x = math.max(0, math.min(WIDTH, sheep.x + dx * share))
    sheep.y = math.max(0, math.min(HEIGHT, sheep.y + dy * share))
    return distance
end

---An action that runs from or after its argument until it is aborted.
---@param name string
---@param speed number
---@return etho.ActionFunction
local function hurry(name, speed)
    return function(sheep, point)
        if not seen[name] then tell("a sheep begins to " .. name) end
        seen[name], sheep.is_excited = true, true
        etho.on_abort(function() sheep.is_excited = false end)
        while true do
            walk(sheep, point, speed)
            point = coroutine.yield()
        end
    end
end

---@param sheep etho.Agent
local function stroll(sheep)
    local goal = { x = love.math.random(WIDTH), y = love.math.random(HEIGHT) }
    while walk(sheep, goal, 30) > 1 do coroutine.yield() end
end

local function reload_if_changed()
    local latest = love.filesystem.read(PACK)
    if not latest or latest == pack then return end
    pack = latest
    local ok, report = pcall(crowd.reload, crowd, pack)
    tell((ok and "reloaded\n" or "kept the old pack: ") .. report)
end

function love.load()
    pack = assert(love.filesystem.read(PACK))
    crowd = etho.crowd(pack, {
        actions = { ["flee(vec3)"] = hurry("flee", -140), ["follow(vec3)"] = hurry("follow", 60), stroll = stroll },
        on_error = tell,
    })
    for number = 1, 200 do
        local sheep = crowd:spawn("sheep", { entity = number })
        sheep.x, sheep.y = number % 20 * 40 + 20, math.ceil(number / 20) * 60 - 30
        flock[number] = sheep
    end
    tell("edit sheep.ron")
end

---@param seconds number
function love.update(seconds)
    clock, step = clock + seconds, seconds
    if clock >= next_look then
        next_look = clock + LOOK_EVERY
        reload_if_changed()
    end
    if love.window then dog.x, dog.y = love.mouse.getPosition() else love.timer.sleep(1 / 60) end
    for _, sheep in ipairs(flock) do
        sheep:set("dog", dog)
        sheep:set("dog_distance", math.sqrt((sheep.x - dog.x) ^ 2 + (sheep.y - dog.y) ^ 2))
    end
    crowd:tick(clock)
end

function love.draw()
    love.graphics.clear(0.2, 0.4, 0.2)
    for _, sheep in ipairs(flock) do
        love.graphics.setColor(1, 1, sheep.is_excited and 0.4 or 1)
        love.graphics.circle("fill", sheep.x, sheep.y, 6)
    end
    love.graphics.setColor(0.1, 0.1, 0.1)
    love.graphics.circle("fill", dog.x, dog.y, 9)
    love.graphics.setColor(1, 1, 1)
    love.graphics.printf(status, 10, 10, WIDTH - 20)
end
