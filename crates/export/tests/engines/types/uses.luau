--!strict
-- Uses each part of the interface of the module for the behaviors that run.sh names. It is checked, not run.
local etho = require("./behaviors")

type Unit = { name: string, health: number }

local function attack(agent: etho.Agent, who: Unit)
	etho.on_abort(function()
		print("the fight is over")
	end)
	while who.health > 0 do
		print(`{agent.entity.name} attacks {who.name}`)
		who = coroutine.yield()
	end
end

local function near(_agent: etho.Agent, who: Unit): boolean
	return who.health > 0
end

local crowd = etho.crowd({
	actions = {
		attack = attack,
		move_to = {
			call = function(agent, point)
				print(agent.index, point.x)
				return etho.RUNNING
			end,
			abort = function(agent)
				agent:set("target", nil)
			end,
		},
		chase = {
			async = function(agent: etho.Agent, who: Unit): etho.Status
				return if agent:is_alive() and who.health > 0 then "success" else etho.FAILURE
			end,
		},
		search = {
			run = function(agent: etho.Agent, where: vector): boolean
				agent:output("count", where.x)
				return true
			end,
		},
		walk = {
			start = function(batch)
				print(batch.name, batch.behavior, batch.indices[batch.count], batch:agent(1), batch:arguments(1)[1])
			end,
			update = function()
				return { etho.SUCCESS }
			end,
			abort = function(batch)
				print(batch.count)
			end,
		},
	},
	commands = {
		say = function(agent: etho.Agent, words: string)
			return agent.behavior .. words:upper()
		end,
	},
	queries = {
		alive = function(_, who)
			return who.health > 0
		end,
		["near(entity) -> bool"] = near,
		is_open = {
			batch = function(batch: etho.Batch)
				return table.create(batch.count, true)
			end,
		},
	},
	seed = 7,
	on_error = function(message, agent)
		print(message:upper(), agent and agent.index)
	end,
})

-- Handlers that are kept in tables of their own, with and without annotations.
local actions: etho.Actions = { attack = attack, chase = { async = attack } }
local queries = { near = near, alive = near }
etho.crowd({ actions = actions, queries = queries, allow_spare = true })
local game: etho.Game = { actions = { attack = { call = attack } }, seed = "00000000000000ff", vector = vector.create }
etho.crowd(game)

-- Functions that are written in place, and what they may return. The new solver hands the declared types only to one
-- that is in a table, such as `{ call = f }`.
etho.crowd({
	actions = {
		attack = function(agent: etho.Agent, who: Unit)
			while true do
				print(agent.entity.name .. " attacks " .. who.name)
				who = coroutine.yield()
			end
		end,
		move_to = function(_, point)
			return point.x > 0
		end,
		chase = function()
			return etho.RUNNING
		end,
		search = {
			call = function(agent)
				if agent:get("hurt") then
					return etho.FAILURE
				end
				return etho.RUNNING
			end,
		},
		walk = function() end,
	},
})

local hero: Unit = { name = "the hero", health = 10 }
local wolf = crowd:spawn("neutral", { entity = { name = "the wolf" } })
local scout = crowd:spawn("scout", { params = { motto = "onward", found = 1 }, seed = 3, phase = 0.1 })
crowd:spawn("courier")
crowd:spawn("courier", {})
wolf:set("position", vector.create(40, 0, 0))
wolf:send("hit", hero)
wolf:set_priority(1)
wolf:set_think_every(0.5)
wolf:set_think_every(nil)
wolf:sleep()
wolf:wake()
wolf:nudge()
print(wolf:get("home").x, wolf:result() == etho.RUNNING, table.concat(wolf:states()), #wolf:actions())

-- The game's own fields.
wolf.bites = 0
local biter = wolf :: etho.Agent & { bites: number }
biter.bites += 1
biter:nudge()

local units: { { position: vector, enemy: Unit?, fur: string } } = {}
units[wolf.index] = { position = vector.zero, enemy = hero, fur = "grey" }
crowd:bind_inputs("neutral", units)
crowd:bind_inputs("neutral", nil)
local distances: { number } = { 12.5 }
crowd:set_column("neutral", "enemy_distance", distances)

crowd:set_time_budget(0.002, os.clock)
crowd:set_time_budget(nil)
crowd:set_budget(100)
crowd:spread_planning(200, 16)
crowd:intern("onward")
local thinks, put_off, faults = crowd:tick(crowd:now() + 0.5)
print(thinks + put_off + faults, etho.VERSION:upper())

local squad: etho.Squad = crowd:new_squad()
scout:join(squad)
for _, member in squad:members() do
	assert(member:squad() == squad)
	member:leave()
end
squad:disband()

crowd:after_tick(function()
	for _, agent in crowd:agents() do
		agent:despawn()
		agent:respawn({ entity = hero })
		agent:respawn()
	end
end)
