-- The types of those parts of Roblox's API that the example and exported modules use, for Luau's type checker.
-- Studio derives some results from a class name in a string. Here each name that is used is declared by itself,
-- and `IsA` narrows nothing.

declare extern type Vector3 with
	Magnitude: number
	function Dot(self, other: Vector3): number
	function __add(self, other: Vector3): Vector3
	function __sub(self, other: Vector3): Vector3
	function __mul(self, factor: Vector3 | number): Vector3
end
declare Vector3: { zero: Vector3, new: (x: number?, y: number?, z: number?) -> Vector3 }

declare extern type CFrame with
	Position: Vector3
	LookVector: Vector3
	function __mul(self, other: CFrame): CFrame
end
declare CFrame: { new: (x: number, y: number, z: number) -> CFrame, Angles: (x: number, y: number, z: number) -> CFrame }

declare extern type HumanoidRigType with end
declare extern type PathStatus with end
declare extern type PathWaypointAction with end
declare Enum: {
	HumanoidRigType: { R15: HumanoidRigType },
	PathStatus: { Success: PathStatus },
	PathWaypointAction: { Jump: PathWaypointAction },
}

declare extern type RBXScriptConnection with
	function Disconnect(self): ()
end
type Signal<T...> = {
	Connect: (self: Signal<T...>, callback: (T...) -> ()) -> RBXScriptConnection,
	Wait: (self: Signal<T...>) -> T...,
}

declare extern type Instance with
	Parent: Instance?
	function AddTag(self, tag: string): ()
	function Destroy(self): ()
	function IsA(self, className: string): boolean
	function IsDescendantOf(self, ancestor: Instance): boolean
end

declare extern type BasePart extends Instance with
	AssemblyLinearVelocity: Vector3
	CFrame: CFrame
	Position: Vector3
	function SetNetworkOwner(self, player: Instance?): ()
end

declare extern type Humanoid extends Instance with
	Died: Signal<()>
	Health: number
	Jump: boolean
	MoveToFinished: Signal<boolean>
	RootPart: BasePart?
	WalkSpeed: number
	function MoveTo(self, location: Vector3, part: BasePart?): ()
	function TakeDamage(self, amount: number): ()
end

declare extern type Model extends Instance with
	function Clone(self): Model
	function FindFirstChildOfClass(self, className: "Humanoid"): Humanoid?
	function GetPivot(self): CFrame
	function PivotTo(self, target: CFrame): ()
end

declare extern type HumanoidDescription extends Instance with end
declare Instance: { new: (className: "HumanoidDescription") -> HumanoidDescription }

declare extern type Player extends Instance with
	Character: Model?
end

declare extern type Players extends Instance with
	function CreateHumanoidModelFromDescriptionAsync(self, description: HumanoidDescription, rig: HumanoidRigType): Model
	function GetPlayers(self): { Player }
end

declare extern type PathWaypoint with
	Action: PathWaypointAction
	Position: Vector3
end

declare extern type Path extends Instance with
	Blocked: Signal<number>
	Status: PathStatus
	function ComputeAsync(self, start: Vector3, finish: Vector3): ()
	function GetWaypoints(self): { PathWaypoint }
end

declare extern type PathfindingService extends Instance with
	function CreatePath(self, agentParameters: { [string]: any }?): Path
end

declare extern type CollectionService extends Instance with
	function GetInstanceAddedSignal(self, tag: string): Signal<Instance>
	function GetInstanceRemovedSignal(self, tag: string): Signal<Instance>
	function GetTagged(self, tag: string): { Instance }
end

declare extern type RunService extends Instance with
	Heartbeat: Signal<number>
end

declare extern type RaycastParams with
	ExcludeInstances: { Instance }?
end
declare RaycastParams: { new: () -> RaycastParams }

declare extern type RaycastResult with
	Instance: BasePart
end

declare extern type Workspace extends Model with
	function Raycast(self, origin: Vector3, direction: Vector3, params: RaycastParams?): RaycastResult?
end
declare workspace: Workspace

declare extern type DataModel extends Instance with
	function GetService(self, name: "CollectionService"): CollectionService
	function GetService(self, name: "PathfindingService"): PathfindingService
	function GetService(self, name: "Players"): Players
	function GetService(self, name: "RunService"): RunService
end
declare game: DataModel

declare script: any
declare task: {
	cancel: (thread: thread) -> (),
	defer: <A..., R...>(work: thread | ((A...) -> R...), A...) -> thread,
	wait: (seconds: number?) -> number,
}
declare function time(): number
declare function warn(...: any): ()
