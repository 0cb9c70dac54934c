--!strict
-- Makes a guard of every rig in the workspace that has the tag "Guard", and lets them hear running players.
local CollectionService = game:GetService("CollectionService")
local Players = game:GetService("Players")
local RunService = game:GetService("RunService")

local Manager = require(script.Parent.Manager)
local Senses = require(script.Parent.Senses)

local TAG = "Guard"
local FOOTSTEP_SECONDS, FOOTSTEP_RANGE, RUNNING_SPEED = 0.5, 25, 12

local function add(instance: Instance)
	if instance:IsA("Model") and instance:IsDescendantOf(workspace) then
		Manager.add(instance :: Model)
	end
end

CollectionService:GetInstanceAddedSignal(TAG):Connect(add)
CollectionService:GetInstanceRemovedSignal(TAG):Connect(Manager.remove)
for _, instance in CollectionService:GetTagged(TAG) do
	add(instance)
end
RunService.Heartbeat:Connect(Manager.step)

while true do
	task.wait(FOOTSTEP_SECONDS)
	for _, player in Players:GetPlayers() do
		local root = Senses.rootOf(player.Character)
		if root and root.AssemblyLinearVelocity.Magnitude > RUNNING_SPEED then
			Manager.makeNoise(root.Position, FOOTSTEP_RANGE)
		end
	end
end
