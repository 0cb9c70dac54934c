-- Drives Neovim, set up as docs/editors.md says, in a copy of the example behaviors.

-- Gives way to Neovim's main loop, which reads the keys and the server's answers, until the condition holds.
local function wait(what, condition)
    local driver = coroutine.running()
    for _ = 1, 3000 do
        if condition() then return end
        vim.defer_fn(function() coroutine.resume(driver) end, 20)
        coroutine.yield()
    end
    error("waited in vain for " .. what .. " at: " .. vim.api.nvim_get_current_line())
end

local function line()
    return vim.api.nvim_get_current_line()
end

local function codes()
    return table.concat(vim.tbl_map(function(diagnostic) return diagnostic.code end, vim.diagnostic.get(0)), " ")
end

local function drive()
    vim.diagnostic.config({ update_in_insert = true })
    vim.cmd.edit("boss.ron")
    wait("the server", function() return #vim.lsp.get_clients({ name = "etho", bufnr = 0 }) == 1 end)

    -- Text outside ASCII stands before the cursor, and the string is not closed yet.
    vim.fn.search("approach(player)")
    vim.api.nvim_input([[ONamed("né 😀", Check("player_di]])
    wait("a syntax error", function() return line():find("player_di$") and codes():find("file%-syntax") end)
    vim.api.nvim_input("<C-x><C-o>")
    wait("the completion", function() return line():find('Check("player_distance', 1, true) end)
    vim.api.nvim_input([[ > hpp")),<Esc>]])
    wait("an unknown name", function() return codes() == "unknown-name" and vim.fn.mode() == "n" end)
    local diagnostic = vim.diagnostic.get(0)[1]
    assert(line():sub(diagnostic.col + 1, diagnostic.end_col) == "hpp", vim.inspect(diagnostic))

    vim.fn.search("hpp", "b")
    vim.lsp.buf.code_action({ apply = true, filter = function(action) return action.isPreferred end })
    wait("the quick fix", function() return codes() == "" end)
    assert(line():find('> hp"', 1, true), line())

    vim.lsp.buf.rename("health")
    wait("the rename", function() return line():find('> health"', 1, true) end)
    vim.cmd.wall()
end

coroutine.wrap(function()
    local fine, why = pcall(drive)
    io.stderr:write("\n", fine and "Neovim completed, fixed and renamed" or why, "\n")
    vim.cmd(fine and "qall!" or "cquit!")
end)()
