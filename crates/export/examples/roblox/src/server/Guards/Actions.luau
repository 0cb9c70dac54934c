--!strict
-- The behavior's actions and commands. An action waits on the engine as any script does. An abort cancels its thread
-- wherever it waits, and then calls the functions that it has given to `on_abort`.
local PathfindingService = game:GetService("PathfindingService")

local Behaviors = require(script.Parent.Behaviors)
local Senses = require(script.Parent.Senses)

local AGENT = { AgentRadius = 2, AgentHeight = 5, AgentCanJump = true }
local CORNERS = { Vector3.new(1, 0, 0), Vector3.new(0, 0, 1), Vector3.new(-1, 0, 0), Vector3.new(0, 0, -1) }
local REACH, DAMAGE = 5, 20
-- A new path is computed when the goal has moved this many studs, or the way is blocked.
local REPATH_DISTANCE = 8
-- A walk fails after this many paths in a row on which the guard gets stuck, or which end short of the goal.
local MOST_ATTEMPTS = 3

type Walker = { humanoid: Humanoid, root: BasePart, path: Path, blockedAt: number, finish: () -> () }

-- What an action needs to walk. It must call `finish` when it ends; an abort does so by itself.
local function newWalker(agent: Behaviors.Agent): Walker
	local model: Model = agent.entity
	local humanoid = assert(model:FindFirstChildOfClass("Humanoid"), "the guard has no Humanoid")
	local root, path = assert(humanoid.RootPart, "the guard has no root part"), PathfindingService:CreatePath(AGENT)
	local function finish()
		-- This also ends the connection below.
		path:Destroy()
		humanoid:MoveTo(root.Position)
	end
	local walker: Walker = { humanoid = humanoid, root = root, path = path, blockedAt = 0, finish = finish }
	path.Blocked:Connect(function(waypoint: number)
		walker.blockedAt = math.max(walker.blockedAt, waypoint)
	end)
	Behaviors.on_abort(finish)
	return walker
end

-- Walks until the guard is within `reach` of a goal that may move. `getGoal` gives nil once there is none.
local function approach(walker: Walker, reach: number, getGoal: () -> Vector3?): boolean
	local humanoid, root, path = walker.humanoid, walker.root, walker.path
	local waypoints: { PathWaypoint }, index, plannedGoal, attempts = {}, 1, Vector3.zero, 0
	while true do
		local goal = getGoal()
		if not goal or (goal - root.Position).Magnitude <= reach then
			return goal ~= nil
		end
		local waypoint = waypoints[index]
		if waypoint and walker.blockedAt < index and (goal - plannedGoal).Magnitude <= REPATH_DISTANCE then
			if waypoint.Action == Enum.PathWaypointAction.Jump then
				humanoid.Jump = true
			end
			humanoid:MoveTo(waypoint.Position)
			if humanoid.MoveToFinished:Wait() then
				index += 1
			else
				table.clear(waypoints)
			end
		else
			attempts = if waypoint and index > 2 then 1 else attempts + 1
			if attempts > MOST_ATTEMPTS then
				return false
			end
			path:ComputeAsync(root.Position, goal)
			if path.Status ~= Enum.PathStatus.Success then
				return false
			end
			-- The first waypoint is where the guard stands.
			waypoints, index, plannedGoal, walker.blockedAt = path:GetWaypoints(), 2, goal, 0
		end
	end
end

local function reachPoint(walker: Walker, point: Vector3): boolean
	return approach(walker, REACH, function()
		return point
	end)
end

local Actions = {}

-- Goes once round a point. It passes over a corner to which there is no way.
function Actions.patrol(agent: Behaviors.Agent, around: Vector3, radius: number)
	local walker = newWalker(agent)
	for _, corner in CORNERS do
		reachPoint(walker, around + corner * radius)
	end
	walker.finish()
end

function Actions.walkTo(agent: Behaviors.Agent, point: Vector3): boolean
	local walker = newWalker(agent)
	local hasArrived = reachPoint(walker, point)
	walker.finish()
	return hasArrived
end

function Actions.chase(agent: Behaviors.Agent, character: Model): boolean
	local walker = newWalker(agent)
	local hasCaught = approach(walker, REACH, function()
		local root = Senses.rootOf(character)
		return if root then root.Position else nil
	end)
	walker.finish()
	return hasCaught
end

-- Turns full circle in four steps.
function Actions.lookAround(agent: Behaviors.Agent)
	local model: Model = agent.entity
	for _ = 1, 4 do
		task.wait(0.5)
		model:PivotTo(model:GetPivot() * CFrame.Angles(0, math.pi / 2, 0))
	end
end

function Actions.setSpeed(agent: Behaviors.Agent, speed: number)
	local model: Model = agent.entity
	local humanoid = model:FindFirstChildOfClass("Humanoid")
	if humanoid then
		humanoid.WalkSpeed = speed
	end
end

function Actions.strike(_agent: Behaviors.Agent, character: Model)
	local humanoid = character:FindFirstChildOfClass("Humanoid")
	if humanoid then
		humanoid:TakeDamage(DAMAGE)
	end
end

return Actions
