extends Node
## The main thread's time to save and load, against the two usual ways in GDScript.

const UNIT := preload("unit.tscn")
const ZONES := 100
const UNITS_PER_ZONE := 100
const ROUNDS := 9

var _saver := SceneSaver.new()
var _best := {}
var _start_us := 0


func _ready() -> void:
	add_child(_saver)
	_populate()
	for i in ROUNDS:
		for unit: Node2D in _units():
			unit.position.x += 1
		await _save_each_way()
		await _load_each_way()
	print("%d nodes, the best of %d rounds" % [_units().size(), ROUNDS])
	_report("save", "JSON save", 1 / 3.0)
	_report("save", "store_var", 1)
	_report("load, into the same game", "JSON load, into the same game", 1)
	_report("load, into a new game", "JSON load, into a new game", 1)
	get_tree().quit()


func _populate() -> void:
	seed(1)
	for z in ZONES:
		var zone := Node2D.new()
		zone.name = "Zone%d" % z
		add_child(zone)
		for i in UNITS_PER_ZONE:
			var unit: Node2D = UNIT.instantiate()
			unit.name = "Unit%d" % i
			unit.transform = Transform2D(randf(), Vector2(randf(), randf()) * 1000)
			unit.home = Vector2(randf(), randf()) * 1000
			unit.hp = randi() % 100
			zone.add_child(unit)


func _units() -> Array[Node]:
	return get_tree().get_nodes_in_group("persist")


func _save_each_way() -> void:
	_start()
	_saver.save_slot("slot")
	_stop("save")
	await _saver.saved

	_start()
	var plain := _units().map(func(unit: Node) -> Variant: return unit.to_json())
	var text := JSON.stringify(plain, "", false)
	_stop("JSON save")
	FileAccess.open("user://slot.json", FileAccess.WRITE).store_string(text)

	_start()
	var all := _units().map(func(unit: Node) -> Variant: return unit.to_variant())
	FileAccess.open("user://slot.bin", FileAccess.WRITE).store_var(all)
	_stop("store_var")


## Ours comes first and last, so that it always meets nodes that the saver has seen.
func _load_each_way() -> void:
	await _time_load("load, into the same game", _saver.load_slot.bind("slot"))
	await _time_load("JSON load, into the same game", _load_json)
	_free_units()
	await _time_load("JSON load, into a new game", _load_json)
	_free_units()
	await _time_load("load, into a new game", _saver.load_slot.bind("slot"))


## Each load waits for the next frame.
func _time_load(what: String, loader: Callable) -> void:
	get_tree().process_frame.connect(_start, CONNECT_ONE_SHOT)
	await loader.call()
	_stop(what)
	assert(_units().size() == ZONES * UNITS_PER_ZONE)


func _free_units() -> void:
	for unit in _units():
		unit.free()


func _load_json() -> void:
	await get_tree().process_frame
	# A game that saves JSON has no saver that follows its nodes.
	get_tree().set_block_signals(true)
	_free_units()
	for saved: Dictionary in JSON.parse_string(FileAccess.get_file_as_string("user://slot.json")):
		var unit: Node = load(saved["scene"]).instantiate()
		unit.from_json(saved)
		get_node(saved["parent"]).add_child(unit)
	get_tree().set_block_signals(false)


func _start() -> void:
	_start_us = Time.get_ticks_usec()


func _stop(what: String) -> void:
	_best[what] = minf((Time.get_ticks_usec() - _start_us) / 1000.0, _best.get(what, INF))


func _report(ours: String, theirs: String, target: float) -> void:
	var ratio: float = _best[ours] / _best[theirs]
	var verdict := "met" if ratio <= target else "MISSED"
	var line := "%-25s %6.1f ms   %-30s %6.1f ms   ratio %.2f, at most %.2f: %s"
	print(line % [ours, _best[ours], theirs, _best[theirs], ratio, target, verdict])
