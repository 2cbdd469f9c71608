class_name Suite
extends Node
## What tests share. A check that fails prints an error, and any error fails the run.

const LEVEL := "res://game/level.tscn"

var level: Node
var saver: SceneSaver
var skipped: Array[String] = []
var ends_in_play := false


func check(condition: Variant, what := "a check") -> void:
	if not condition:
		push_error("failed: ", what)


## Equal, and of one type at every depth. The bytes tell typed containers and key orders apart.
func same(actual: Variant, expected: Variant, what := "") -> void:
	if var_to_bytes(actual) != var_to_bytes(expected):
		check(false, "%s is %s, not %s" % [what, actual, expected])


## A new game.
func play(scene := LEVEL) -> void:
	stop()
	level = load(scene).instantiate()
	get_tree().root.add_child(level)
	get_tree().current_scene = level
	_take_saver()


func stop() -> void:
	var scene := get_tree().current_scene
	if scene:
		get_tree().root.remove_child(scene)
		scene.queue_free()


func at(path: String) -> Variant:
	return level.get_node_or_null(path)


func names_under(path: String) -> String:
	return " ".join(at(path).get_children().map(func(child: Node) -> String: return child.name))


func spawn(node_name: String, hp := 30, under := "Enemies") -> Node2D:
	var goblin: Node2D = load("res://game/goblin.tscn").instantiate()
	goblin.name = node_name
	goblin.hp = hp
	at(under).add_child(goblin)
	return goblin


func save(slot := "slot") -> void:
	saver.save_slot(slot)
	same(await saver.saved, slot)


func load_slot(slot := "slot") -> void:
	same(await saver.load_slot(slot), OK, "the load")
	level = get_tree().current_scene
	_take_saver()


## Saves, then makes the checks after a load into this game, and again after one into a new game.
func after_loads(checks: Callable, meddle := Callable()) -> void:
	await save()
	if meddle:
		meddle.call()
	await load_slot()
	checks.call()
	await save()
	play(level.scene_file_path)
	await load_slot()
	checks.call()


## Gives the reason.
func refusal_of(slot: String) -> String:
	var reasons: Array[String] = []
	var note := func(_slot: String, reason: String) -> void: reasons.append(reason)
	saver.failed.connect(note, CONNECT_ONE_SHOT)
	check(await saver.load_slot(slot) != OK and reasons.size() == 1, "%s is refused" % slot)
	return "".join(reasons)


func open_slot(slot := "slot") -> SceneDB:
	var db := SceneDB.new()
	db.open(SceneSaver.slot_path(slot))
	return db


func frames(count: int) -> void:
	for i in count:
		await get_tree().process_frame


func _take_saver() -> void:
	saver = level.get_node_or_null("SceneSaver")
	if saver and not saver.skipped.is_connected(_on_skipped):
		saver.skipped.connect(_on_skipped)


func _on_skipped(reason: String) -> void:
	skipped.append(reason)
