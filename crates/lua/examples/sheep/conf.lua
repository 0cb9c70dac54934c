-- With `--headless` the game opens no window, and needs no display or sound card.
---@param config table
function love.conf(config)
    config.window.title, config.window.width, config.window.height = "etho: sheep", 800, 600
    config.modules.audio, config.modules.sound, config.modules.joystick = false, false, false
    for _, argument in ipairs(arg) do
        if argument == "--headless" then config.modules.window, config.modules.graphics = false, false end
    end
end
