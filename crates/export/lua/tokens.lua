-- Tokens. A think asks for them, uses them and gives them back; the crowd hands them out when the tick is over.
-- Each squad and each entity is the owner of a set. A squad's are in its members' slots, an entity's in their claims.
local moments = require("moments")
local schedule = require("schedule")
local tokens = {}

---@class etho.Token
---@field name string
---@field count integer
---@field holds integer this and the next three are slots
---@field held integer it held one just after the last hand-out
---@field asks integer
---@field since integer the tick since which it has asked
---@field users integer[] a slot for each `Claim` without a `key`: it is using the token
---@field keyed_users integer[] for each `Claim` with a `key`, that slot and the entity's
---@field had_asked? boolean before the present think

---A claim on an entity's token, a token that rests after its use, or a request in a hand-out.
---@class etho.TokenEntry
---@field token etho.Token
---@field owner any an entity or a squad; false for the squad of the agent that has the entry
---@field [string] any

---@type etho.TokenEntry[]
local unused = {}
local requests = {}

---@type fun(entries: etho.TokenEntry[], token: etho.Token, owner: any): etho.TokenEntry
local function add(entries, token, owner)
    local entry = table.remove(unused) or {}
    entries[#entries + 1], entry.token, entry.owner = entry, token, owner
    entry.holds, entry.held, entry.asks, entry.has_asked = false, false, false, false
    return entry
end

---@type fun(entries: etho.TokenEntry[], position: integer)
local function remove(entries, position)
    local entry = table.remove(entries, position)
    unused[#unused + 1], entry.owner, entry.agent = entry, false, false
end

---@type fun(agent: etho.Agent, token: etho.Token, key: any): etho.TokenEntry?
local function claim_on(agent, token, key)
    for _, claim in ipairs(agent._claims) do
        if claim.token == token and claim.owner == key then return claim end
    end
    return nil
end

---How many of an owner's tokens were held or resting after the last hand-out.
---@type fun(crowd: etho.Crowd, token: etho.Token, owner: any): integer
local function taken(crowd, token, owner)
    return crowd._taken[token.name][owner] or 0
end

---@type fun(crowd: etho.Crowd, token: etho.Token, owner: any)
local function count(crowd, token, owner)
    crowd._taken[token.name][owner] = taken(crowd, token, owner) + 1
end

---How many of its own tokens rest for an agent without a squad.
---@type fun(agent: etho.Agent, token: etho.Token): integer
local function resting(agent, token)
    local found = 0
    for _, rest in ipairs(agent._rests) do
        if rest.token == token and not rest.owner and not rest.holds then found = found + 1 end
    end
    return found
end

---Whether the last hand-out left one of a squad's tokens over.
---@type fun(agent: etho.Agent, token: etho.Token): boolean
function tokens.is_spare(agent, token)
    if agent._squad then return taken(agent._crowd, token, agent._squad) < token.count end
    return (agent[token.held] and 1 or 0) + resting(agent, token) < token.count
end

---Gives a squad's token back unless some `Claim` is using it.
---@type fun(agent: etho.Agent, token: etho.Token)
function tokens.release(agent, token)
    for _, user in ipairs(token.users) do
        if agent[user] then return end
    end
    agent[token.holds] = false
end

---@type fun(agent: etho.Agent, token: etho.Token, key: any): boolean
function tokens.holds_key(agent, token, key)
    local claim = claim_on(agent, token, key)
    return claim ~= nil and claim.holds
end

---@type fun(agent: etho.Agent, token: etho.Token, key: any): boolean
function tokens.is_claimed(agent, token, key)
    local gone, claim = taken(agent._crowd, token, key), claim_on(agent, token, key)
    return gone > token.count or gone == token.count and not (claim and claim.held)
end

---Asks for an entity's token, and tells whether the last hand-out left one over.
---@type fun(agent: etho.Agent, token: etho.Token, key: any): boolean
function tokens.ask_key(agent, token, key)
    local claim = claim_on(agent, token, key) or add(agent._claims, token, key)
    if not claim.asks then claim.asks, claim.since = true, agent._crowd._ticks end
    claim.has_asked = true
    return taken(agent._crowd, token, key) < token.count
end

---Gives an entity's token back unless some `Claim` is using it.
---@type fun(agent: etho.Agent, token: etho.Token, key: any)
function tokens.release_key(agent, token, key)
    local users, claim = token.keyed_users, claim_on(agent, token, key)
    for at = 1, #users, 2 do
        if agent[users[at]] and agent[users[at + 1]] == key then return end
    end
    if claim then claim.holds = false end
end

---@type fun(agent: etho.Agent, token: etho.Token, key: any): boolean
local function holds(agent, token, key)
    if key then return tokens.holds_key(agent, token, key) end
    return agent[token.holds]
end

---Keeps a token that the agent holds from being handed out for some seconds. `key` is false for a squad's token. Until
---a hand-out has seen the agent without it, the rest `holds` it too and is not counted as a further one.
---@type fun(agent: etho.Agent, token: etho.Token, key: any, seconds: number)
function tokens.rest(agent, token, key, seconds)
    local now = agent._crowd._now
    local deadline = now + moments.microseconds(seconds)
    if deadline == now or not holds(agent, token, key) then return end
    for _, rest in ipairs(agent._rests) do
        if rest.token == token and rest.owner == key and rest.holds then
            rest.deadline = math.max(rest.deadline, deadline)
            return
        end
    end
    local rest = add(agent._rests, token, key)
    rest.deadline, rest.holds = deadline, true
end

---Begins a think. A request stands only if the think repeats it.
---@type fun(agent: etho.Agent)
function tokens.set_requests_aside(agent)
    for _, token in ipairs(agent._archetype.tokens) do token.had_asked, agent[token.asks] = agent[token.asks], false end
end

---Ends a think: dates the new requests, drops those that were not repeated, and takes back what is not in use.
---@type fun(agent: etho.Agent)
function tokens.settle_requests(agent)
    for _, token in ipairs(agent._archetype.tokens) do
        if agent[token.asks] and not token.had_asked then agent[token.since] = agent._crowd._ticks end
        tokens.release(agent, token)
    end
    for position = #agent._claims, 1, -1 do
        local claim = agent._claims[position]
        claim.asks, claim.has_asked = claim.has_asked, false
        tokens.release_key(agent, claim.token, claim.owner)
        if not (claim.holds or claim.held or claim.asks) then remove(agent._claims, position) end
    end
end

---@type fun(agent: etho.Agent, token: etho.Token, claim: etho.TokenEntry|false)
local function grant(agent, token, claim)
    if claim then
        claim.holds, claim.held, claim.asks = true, true, false
    else
        agent[token.holds], agent[token.held], agent[token.asks] = true, true, false
    end
    schedule.wake(agent)
end

---@type fun(agent: etho.Agent, token: etho.Token, owner: any, since: number, claim: etho.TokenEntry|false)
local function request(agent, token, owner, since, claim)
    if agent._crowd._paused[agent] then return end
    local entry = add(requests, token, owner)
    entry.agent, entry.since, entry.claim = agent, since, claim
end

---Counts an agent's tokens and collects its requests. One in no squad gets its own token at once.
---@type fun(crowd: etho.Crowd, agent: etho.Agent)
local function count_agent(crowd, agent)
    local squad = agent._squad
    for position = #agent._claims, 1, -1 do
        local claim = agent._claims[position]
        claim.held = claim.holds
        if claim.holds then
            count(crowd, claim.token, claim.owner)
        elseif claim.asks then
            request(agent, claim.token, claim.owner, claim.since, claim)
        else
            remove(agent._claims, position)
        end
    end
    for position = #agent._rests, 1, -1 do
        local rest = agent._rests[position]
        rest.holds = rest.holds and holds(agent, rest.token, rest.owner)
        if rest.deadline <= crowd._now then
            remove(agent._rests, position)
        elseif not rest.holds and (rest.owner or squad) then
            count(crowd, rest.token, rest.owner or squad)
        end
    end
    for _, token in ipairs(agent._archetype.tokens) do
        agent[token.held] = agent[token.holds]
        if agent[token.holds] then
            if squad then count(crowd, token, squad) end
        elseif agent[token.asks] and squad then
            request(agent, token, squad, agent[token.since], false)
        elseif agent[token.asks] and resting(agent, token) < token.count and not crowd._paused[agent] then
            grant(agent, token, false)
        end
    end
end

---@type fun(a: etho.TokenEntry, b: etho.TokenEntry): boolean
local function goes_first(a, b)
    if a.since ~= b.since then return a.since < b.since end
    return a.agent._serial < b.agent._serial
end

---Gives free tokens to those that have waited longest, and then in order of spawning.
---@type fun(crowd: etho.Crowd)
local function hand_out(crowd)
    for _, counts in pairs(crowd._taken) do
        for owner in pairs(counts) do counts[owner] = nil end
    end
    for position = #crowd._rests, 1, -1 do
        local rest = crowd._rests[position]
        if rest.deadline > crowd._now then count(crowd, rest.token, rest.owner) else remove(crowd._rests, position) end
    end
    for _, archetype in ipairs(crowd._archetypes) do
        for index = 1, archetype.tokens and #archetype.agents or 0 do
            if archetype.agents[index]._is_alive then count_agent(crowd, archetype.agents[index]) end
        end
    end
    -- Most requests are for tokens that are all taken, and need not be sorted.
    for position = #requests, 1, -1 do
        local entry = requests[position]
        if taken(crowd, entry.token, entry.owner) >= entry.token.count then
            requests[position], requests[#requests] = requests[#requests], entry
            remove(requests, #requests)
        end
    end
    table.sort(requests, goes_first)
    for _, entry in ipairs(requests) do
        if taken(crowd, entry.token, entry.owner) < entry.token.count then
            count(crowd, entry.token, entry.owner)
            grant(entry.agent, entry.token, entry.claim)
        end
    end
    while requests[1] do remove(requests, #requests) end
end

---Lets the tokens that an agent has used rest on without it: those of entities, or else those of its squad.
---@type fun(agent: etho.Agent, of_entities: boolean)
local function leave_rests(agent, of_entities)
    for position = #agent._rests, 1, -1 do
        local rest = agent._rests[position]
        if (rest.owner ~= false) == of_entities then
            local owner = rest.owner or agent._squad
            if owner then add(agent._crowd._rests, rest.token, owner).deadline = rest.deadline end
            remove(agent._rests, position)
        end
    end
end

---@type fun(agent: etho.Agent)
local function drop_squad_tokens(agent)
    leave_rests(agent, false)
    for _, token in ipairs(agent._archetype.tokens) do
        agent[token.holds], agent[token.held], agent[token.asks] = false, false, false
    end
end

---Adds tokens to a behavior in a crowd.
---@type fun(archetype: etho.Archetype, declared: etho.Token[])
function tokens.link(archetype, declared)
    local crowd = archetype.crowd
    crowd._taken, crowd._rests, crowd._hand_out = crowd._taken or {}, crowd._rests or {}, hand_out
    for _, token in ipairs(declared) do crowd._taken[token.name] = crowd._taken[token.name] or {} end
    archetype.tokens, archetype.drop_tokens = declared, drop_squad_tokens
    table.insert(archetype.starts, function(agent)
        agent._claims, agent._rests = agent._claims or {}, agent._rests or {}
    end)
    table.insert(archetype.shifts, function(agent, by)
        for _, rest in ipairs(agent._rests) do rest.deadline = rest.deadline + by end
    end)
    table.insert(archetype.finishes, function(agent)
        leave_rests(agent, true)
        while agent._claims[1] do remove(agent._claims, #agent._claims) end
    end)
end

return tokens
