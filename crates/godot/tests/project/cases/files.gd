extends Case
## Loading and reloading.

const SAYS := """vars: {"n": "int"}, actions: ["work"], commands: ["note(v: text)"],
	root: Parallel([%s, Repeat(run: Sequence([Do("n += 1"), Do("note('%s')")]))])"""


func test_an_error_has_its_file_and_line_and_a_mended_file_starts_its_agents() -> void:
	write("res://written/typo.ron", '(\n\tactions: ["work"],\n\troot: Do("wrok"),\n)')
	var broken: EthoBehavior = load("res://written/typo.ron")
	printed(["res://written/typo.ron:3:12: error", "`work`", "[res://written/typo.ron:3]"])
	var body: Body = spawn(Body.new(), broken)
	tick(2)
	printed(["cannot start", "typo.ron has errors"])
	write("res://written/typo.ron", '(actions: ["work"], root: Do("work"))')
	await until(_is_sound.bind(broken))
	tick()
	equal(body.take(), ["work"])


func _is_sound(running: EthoBehavior) -> bool:
	return running.errors.is_empty()


func test_saving_a_library_reloads_the_game() -> void:
	write("res://written/lib/base.ron", source(SAYS % ['Do("work")', "old"]))
	var running := behavior('extends: "lib/base.ron"')
	var body: Body = spawn(Body.new(), running)
	tick(2)
	body.take()
	write("res://written/lib/base.ron", source(SAYS % ['Do("nothing")', "broken"]))
	await until(func() -> bool: return not _is_sound(running))
	printed(["res://written/lib/base.ron:2:"])
	tick()
	equal(body.take(), ["work", "old"])
	write("res://written/lib/base.ron", source(SAYS % ["Idle", "new"]))
	var changes: PackedStringArray = await Etho.reloaded
	equal("aborted the action `work`" in "".join(changes), true)
	tick()
	equal([body.take(), body.agent.get_value(&"n")], [["abort work", "new"], 4])


func test_an_edit_may_change_types_and_names() -> void:
	var fields := 'inputs: {"z_index": "%s"}, commands: ["note(v: %s)"], root: Do("note(z_index)")'
	var running := behavior(fields % ["int", "int"])
	var body: Body = spawn(Body.new(), running)
	tick()
	write(running.resource_path, source(fields % ["float", "float"]))
	await running.changed
	await frames(1)
	tick()
	write(running.resource_path, source('name: "renamed", ' + fields % ["int", "int"]))
	await running.changed
	await frames(1)
	tick()
	equal(body.take(), ["0", "0.0", "0"])


func test_agents_outlive_an_edit_that_removes_the_root() -> void:
	var running := behavior('actions: ["work"], root: Do("work")')
	var body: Body = spawn(Body.new(), running)
	tick()
	write(running.resource_path, source('actions: ["work"]'))
	await running.changed
	await frames(1)
	tick()
	printed(["is not reloaded", "has no `root`"])
	equal(body.take(), ["work", "work"])


func test_another_file_of_the_same_name_is_no_reload() -> void:
	var reloads := []
	var count := func(changes: PackedStringArray) -> void: reloads.append(changes)
	Etho.reloaded.connect(count)
	for level: String in ["cave", "town"]:
		var path := "res://written/%s/brain.ron" % level
		write(path, source(SAYS % ["Idle", level]))
		var body: Body = spawn(Body.new(), load(path))
		tick()
		equal(body.take(), [level])
		body.free()
	Etho.reloaded.disconnect(count)
	equal(reloads, [])


func test_behaviors_that_come_later_leave_the_others_alone_and_are_rolled_back() -> void:
	var first: Body = spawn(Body.new(), behavior(SAYS % ['Do("work")', "first"]))
	tick()
	var before := Etho.snapshot()
	var second: Body = spawn(Body.new(), behavior(SAYS % ["Idle", "second"]))
	tick()
	Etho.restore(before)
	tick()
	equal([first.agent.get_value(&"n"), second.agent.get_value(&"n")], [2, 1])
	equal(["abort work" in first.take(), second.take()], [false, ["second", "second"]])


func test_json_is_a_behavior_only_if_it_plainly_is() -> void:
	write("res://written/plain.json", '{"actions": ["work"], "root": {"Do": "work"}}')
	equal(load("res://written/plain.json") is EthoBehavior, true)
	var data := ['{"name": "sword"}', '{"actions": ["jump"]}', '{"root": {"text": "Hi"}}', "[]"]
	for number in data.size():
		write("res://written/data%d.json" % number, data[number])
		equal(load("res://written/data%d.json" % number) is JSON, true)


func test_a_scene_loads_on_another_thread() -> void:
	write(
		"res://written/far.ron", '(params: {"p": "int"}, vars: {"v": "int"}, root: Do("v = p + v"))'
	)
	write(
		"res://written/far.tscn",
		"""[gd_scene format=3]
[ext_resource type="EthoBehavior" path="res://written/far.ron" id="1"]
[node name="Far" type="Node"]
[node name="Agent" type="EthoAgent" parent="."]
behavior = ExtResource("1")
params/p = 4
"""
	)
	var thread := Thread.new()
	thread.start(func() -> Node: return load("res://written/far.tscn").instantiate())
	await until(func() -> bool: return not thread.is_alive())
	add_child(thread.wait_to_finish())
	tick()
	equal(get_node("Far/Agent").get_value(&"v"), 4)
