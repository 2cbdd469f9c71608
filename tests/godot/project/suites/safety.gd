extends Suite
## Saves that were edited to name code from outside the project.

const CODE := """extends %s
static func _static_init() -> void:
	Engine.set_meta("stranger_ran", true)
"""
const SCENE := """[gd_scene format=3]
[ext_resource type="Script" path="user://node.gd" id="1"]
[node name="Stranger" type="Node2D"]
script = ExtResource("1")
"""


func _ready() -> void:
	var files := {"node.gd": CODE % "Node2D", "item.gd": CODE % "Resource", "scene.tscn": SCENE}
	for file: String in files:
		FileAccess.open("user://" + file, FileAccess.WRITE).store_string(files[file])


func _ways_to(file: String) -> Array[String]:
	var whole := ProjectSettings.globalize_path("user://" + file)
	var climb := "../".repeat(20) + whole.substr(1)
	check(FileAccess.file_exists("res://" + climb), "the engine would climb out")
	var id := ResourceUID.create_id()
	ResourceUID.add_id(id, "user://" + file)
	return [
		"user://" + file,
		whole,
		climb,
		"res://" + climb,
		"res://game/" + climb.replace("/", "\\"),
		"user://%s::1" % file,
		ResourceUID.id_to_text(id),
	]


func _edit(statements: String, value: Variant) -> void:
	play()
	spawn("Spawned")
	at("Player").gold = 3
	await save()
	open_slot().execute(statements, {"it": value})
	play()
	skipped.clear()


func _load_edited(statements: String, value: Variant) -> void:
	await _edit(statements, value)
	await load_slot()
	same(at("Player").gold, 3, "the rest")
	check(skipped and not Engine.has_meta("stranger_ran"), "%s is skipped" % [value])


func test_nodes_from_outside() -> void:
	for path in _ways_to("node.gd"):
		await _load_edited("set //Spawned GodotNode.instance = '', GodotNode.script = $it", path)
		check(not at("Enemies/Spawned"), path)
	for path in _ways_to("scene.tscn"):
		await _load_edited("set //Spawned GodotNode.instance = $it", path)
		await _load_edited("set //Grub GodotOrigin.scene = $it, GodotOrigin.home = null", path)
		await _edit("meta scene = $it", path)
		check("not a scene of this project" in await refusal_of("slot"), path)


func test_values_from_outside() -> void:
	var values: Array[Dictionary] = [
		{"$type": "Object", "$class": "GDScript", "script/source": CODE % "Resource"},
		{"$type": "Object", "$class": "Animation"},
		{"$type": "Object", "$script": "res://game/goblin.gd"},
		{"$type": "Asset", "path": "res://absent.gd", "uid": _ways_to("item.gd")[-1]},
	]
	for path in _ways_to("item.gd"):
		values.append_array([{"$type": "Object", "$script": path}, {"$type": "Asset", "path": path}])
	for value in values:
		await _load_edited("set //Player Player.held = $it", value)
		check(at("Player").held == null, str(value))


func test_only_listed_properties_are_set() -> void:
	var script := {"$type": "Asset", "path": "res://game/level.gd"}
	await _edit(
		"""component Goblin { script: any, unsaved: i64 = 9 }; set [Goblin] Goblin.script = $it
		set //Player Player.held = { "$type": "Object", "$class": "Resource", script: $it }""",
		script
	)
	await load_slot()
	same([at("Enemies/Grub").unsaved, at("Player").held.get_script()], [0, null])


func test_the_stranger_would_have_been_noticed() -> void:
	check(not Engine.has_meta("stranger_ran"), "not before")
	load("user://node.gd")
	check(Engine.has_meta("stranger_ran"), "but now")
