extends Case
## Agents in Godot's frames, and in squads.

const WAIT := 'commands: ["note(v: int)"], root: Sequence([Wait(1), Do("note(1)"), Idle])'
const WORK := 'actions: ["work"], root: Do("work")'
const PACK := """shared: {"alarms": "int"}, tokens: {"turn": 1}, events: ["alarm", "seen"],
	actions: ["work"], commands: ["note(v: int)"],
	root: Machine(states: [(name: "on", run: Claim(token: "turn", run: Do("work")))], transitions: [
		(on: "seen", do: ["alarms += 1", "broadcast alarm"]), (on: "alarm", do: ["note(alarms)"])])"""


class Walker:
	extends Case.Body

	func walk() -> void:
		while true:
			position.x += 1
			await get_tree().physics_frame


## The frames, of a sixtieth of a second, until it has been called.
func _frames_until_called(body: Body) -> int:
	var count := 0
	while body.calls.is_empty() and count < 1000:
		await frames(1)
		count += 1
	return count


func test_agents_follow_the_time_scale() -> void:
	for callback: int in [Etho.PROCESS_PHYSICS, Etho.PROCESS_IDLE]:
		Etho.process_callback = callback
		for scale: float in [1.0, 4.0]:
			Engine.time_scale = scale
			await frames(2)
			var count := await _frames_until_called(spawn(Body.new(), behavior(WAIT)))
			equal(absf(count - 60 / scale) <= 2, true)


func test_a_pause_stops_timers_but_not_those_that_always_process() -> void:
	Etho.process_callback = Etho.PROCESS_PHYSICS
	var body: Body = spawn(Body.new(), behavior(WAIT))
	await frames(30)
	get_tree().paused = true
	var time := Etho.time
	await frames(100)
	equal(Etho.time, time)
	var menu := Body.new()
	menu.process_mode = Node.PROCESS_MODE_ALWAYS
	equal(absi(await _frames_until_called(spawn(menu, behavior(WAIT))) - 60) <= 2, true)
	get_tree().paused = false
	equal(absi(await _frames_until_called(body) - 30) <= 2, true)


func test_a_pause_holds_an_action_that_awaits() -> void:
	Etho.process_callback = Etho.PROCESS_PHYSICS
	var walker: Walker = spawn(Walker.new(), behavior('actions: ["walk"], root: Do("walk")'))
	await frames(5)
	walker.process_mode = Node.PROCESS_MODE_DISABLED
	var x := walker.position.x
	await frames(5)
	equal([x > 0, walker.position.x], [true, x])
	walker.process_mode = Node.PROCESS_MODE_INHERIT
	await frames(5)
	equal(walker.position.x, x + 5)


func test_leaving_the_tree_aborts_and_exits() -> void:
	var running := behavior(
		"""vars: {"n": "int = 3"}, actions: ["work"], commands: ["note(v: int)"],
		root: Machine(states: [(name: "on", run: Do("work"), exit: ["note(n)"])])"""
	)
	var ways: Array[Callable] = [
		remove_child,
		func(body: Body) -> void: body.free(),
		func(body: Body) -> void: body.agent.free(),
		func(body: Body) -> void: body.agent.behavior = null,
	]
	var removed: Body
	for leave in ways:
		var body: Body = spawn(Body.new(), running)
		removed = removed if removed else body
		var calls := body.calls
		tick()
		leave.call(body)
		equal(calls, ["work", "abort work", "3"])
	add_child(removed)
	tick()
	equal(removed.calls[-1], "work")


func test_budget_rate_and_sleep() -> void:
	var running := behavior(WORK)
	var bodies: Array[Body] = []
	for number in 3:
		bodies.append(spawn(Body.new(), running))
	var thinks := func() -> Array: return bodies.map(func(it: Body) -> int: return it.take().size())
	Etho.think_budget = 1
	bodies[2].agent.think_priority = 5
	tick()
	equal(thinks.call(), [0, 0, 1])
	Etho.think_budget = 0
	bodies[0].agent.think_every = 0.5
	bodies[1].agent.sleeping = true
	tick(10)
	equal(thinks.call(), [2, 0, 10])
	bodies[1].agent.sleeping = false
	tick()
	equal(thinks.call()[1], 1)


func test_a_squad_of_two_files() -> void:
	var squad := EthoSquad.new()
	add_child(squad)
	var first: Body = spawn(Body.new(), behavior(PACK), squad)
	var second: Body = spawn(Body.new(), behavior(PACK))
	second.agent.squad = squad
	var loner: Body = spawn(Body.new(), first.agent.behavior)
	equal(squad.get_members(), [first.agent, second.agent])
	first.agent.send(&"seen")
	tick(2)
	equal([first.take(), second.take(), loner.take()], [["work"], ["1"], ["work"]])
	equal([second.agent.get_value(&"alarms"), loner.agent.get_value(&"alarms")], [1, 0])
	first.free()
	squad.broadcast(&"alarm")
	tick(2)
	equal(second.take(), ["1", "work"])
	squad.free()
	tick()
	equal(second.agent.squad == null, true)


func test_files_that_disagree_on_a_shared_key() -> void:
	spawn(Body.new(), behavior('shared: {"x": "int"}, root: Do("x = 1")'))
	spawn(Body.new(), behavior('shared: {"x": "entity"}, root: Do("x = self")'))
	tick(2)
	printed(["cannot start", "the shared key `x` differently"])


func test_files_that_disagree_on_a_token_or_a_sent_event() -> void:
	var claim := 'tokens: {"turn": %d}, root: Claim(token: "turn", run: Idle)'
	for count: int in [1, 1, 2]:
		spawn(Body.new(), behavior(claim % count))
	tick()
	printed(["cannot start", "the token `turn` differently"])
	for type: String in ["int", "float"]:
		spawn(Body.new(), behavior('events: ["call(n: %s)"], root: Idle' % type))
	tick()
	spawn(Body.new(), behavior('events: ["call(n: int)"], root: Do("broadcast call(1)")'))
	tick()
	printed(["cannot start", "the event `call` differently"])
