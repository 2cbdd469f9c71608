class_name SceneSaver
extends Node
## Saves and loads the nodes in the group [code]persist[/code].
##
## [codeblock]
## $SceneSaver.save_slot("slot1")
## await $SceneSaver.load_slot("slot1")
## [/codeblock]
## A save holds each node's place in the tree, its transform, its groups and its exported
## variables. A node may also have these methods:
## [codeblock]
## func _persist_properties() -> Array:    # more properties to save; asked once for each script
##     return ["velocity", "ammo"]
## func _save_state() -> Dictionary:       # anything else
## func _load_state(state: Dictionary) -> void:
## func _after_load() -> void:             # all nodes have been restored
## [/codeblock]
## A node without a script lists properties in its metadata [code]persist_properties[/code].

## The slot is safely on the disk.
signal saved(slot: String)
signal loaded(slot: String)
## A load has made a node again that code once made. Connect here what that code connected.
signal spawned(node: Node)
## A save left the slot as it was, or a load left the game as it was.
signal failed(slot: String, reason: String)
## A node or a value was left out, and the rest was saved or loaded. It is a warning too.
signal skipped(reason: String)

const Files := preload("internal/files.gd")
const Loader := preload("internal/loader.gd")
const Planner := preload("internal/planner.gd")
const QuitWatch := preload("internal/quit_watch.gd")

const _EXTENSION := "scndb"
const _SAVERS := &"_scene_savers"

## Where slots are kept.
static var folder := "user://saves"
## If set, slots are encrypted with it, and others are refused. Use a long random text.
static var seal_key := ""
## Whether slots from before the game had a [member seal_key] still load.
static var allow_unsealed := false

## The nodes to save. Set it before the saver enters the tree.
@export var group := &"persist"
## Whether a load starts the scene anew first. That also resets all that is not saved, such as
## timers, animations and a "game over" screen, and replaces a saver that is in the scene.
@export var reloads_scene := false
## Compresses slots. The shell can then read them, but not change them.
@export var packed := false
## In pixels; 0 for no thumbnails.
@export_range(0, 1024) var thumbnail_width := 256

@export_group("Autosave", "autosave_")
@export var autosave_slot := "autosave"
## Time played between autosaves; 0 for none.
@export_range(0, 3600, 0.1, "or_greater", "suffix:s") var autosave_interval := 0.0
@export var autosave_on_quit := false
## If above 0, an autosave reads nodes for about this long in each frame. It then holds each node
## as it was at a slightly different moment, and fails if the scene changes meanwhile.
@export_range(0, 16, 0.1, "or_greater", "suffix:ms") var autosave_budget_ms := 0.0

## Goes into every save, autosaves too, for [member SceneSlot.meta].
var meta := {}
## Each takes a [SceneDB] with an older save, and brings it one version on. Only ever append.
var migrations: Array[Callable] = []

var _mirror: SceneDBMirror
var _planner: Planner
var _quit_watch: QuitWatch
var _played := 0.0
## The slot that is being read from the tree, or "".
var _reading := ""
## Instance ids of the current scene: when that began, and in the last frame.
var _scene_being_read := 0
var _last_scene := 0
var _is_in_game_code := false
## Oldest first. Each is a slot, and its failure or null while it is being written.
var _pending: Array[Array] = []


## The slots in [member folder], newest first. It reads little of each.
static func list_slots() -> Array[SceneSlot]:
	var slots: Array[SceneSlot] = []
	if DirAccess.dir_exists_absolute(folder):
		for file in DirAccess.get_files_at(folder):
			if file.get_extension() == _EXTENSION:
				slots.append(get_slot(file.get_basename()))
	slots.sort_custom(func(a: SceneSlot, b: SceneSlot) -> bool: return a.time > b.time)
	return slots


static func get_slot(slot: String) -> SceneSlot:
	var found := SceneSlot.new()
	found.name = slot
	found.path = slot_path(slot)
	var native := SceneDBNative.new()
	var peek := native.peek.bind(SceneDB.Codec.new())
	var result: Variant = Files.read(peek, found.path, seal_key, allow_unsealed)
	if result is Dictionary:
		found.error = result.message
		return found
	var stored: Dictionary = result[2]
	found.time = result[0] / 1000.0
	found.scene = str(stored.get("scene", ""))
	found.meta = stored.game if stored.get("game") is Dictionary else {}
	var image := Image.new()
	if stored.get("thumbnail") is PackedByteArray:
		if image.load_jpg_from_buffer(stored.thumbnail) == OK:
			found.thumbnail = ImageTexture.create_from_image(image)
	return found


static func has_slot(slot: String) -> bool:
	return FileAccess.file_exists(slot_path(slot))


static func delete_slot(slot: String) -> Error:
	return DirAccess.remove_absolute(slot_path(slot)) if has_slot(slot) else ERR_FILE_NOT_FOUND


## A slot's file, for a cloud. Empty if there is none. Wait for [signal saved] first.
static func get_slot_bytes(slot: String) -> PackedByteArray:
	return FileAccess.get_file_as_bytes(slot_path(slot)) if has_slot(slot) else PackedByteArray()


## Makes a packed slot of what [method get_slot_bytes] gave. If the bytes are damaged or do not go
## with [member seal_key], the slot stays as it was. It blocks until the slot is on the disk.
static func set_slot_bytes(slot: String, bytes: PackedByteArray) -> Error:
	var path := slot_path(slot)
	if path.is_empty():
		return ERR_FILE_BAD_PATH
	var db := _new_database()
	if db._check(db._native.open_copy(slot, bytes, Files.seal_key(seal_key), allow_unsealed)) == OK:
		DirAccess.make_dir_recursive_absolute(path.get_base_dir())
		db.save(path, true, seal_key)
	if db.error != OK:
		push_warning("SceneSaver: ", db.error_message)
	return db.error


## A slot is a file's name without its extension, or a whole path such as
## [code]res://start.scndb[/code]. This gives [code]""[/code] for anything else.
static func slot_path(slot: String) -> String:
	if slot.is_absolute_path():
		return slot
	return folder.path_join(slot + "." + _EXTENSION) if slot.is_valid_filename() else ""


## Reads the nodes now, and writes the slot in the background. [signal saved] or [signal failed]
## follows in a later frame. [param more_meta] is added to [member meta]. [param thumbnail] takes
## the place of the screen, which a menu may be covering.
func save_slot(slot: String, more_meta := {}, thumbnail: Image = null) -> void:
	if _begin(slot, more_meta, thumbnail):
		_read(0)


## Saves to [member autosave_slot], within [member autosave_budget_ms].
func autosave() -> void:
	_played = 0
	if not _reading and _begin(autosave_slot, {}, null) and autosave_budget_ms <= 0:
		_read(0)


func is_saving() -> bool:
	return _reading != "" or not _pending.is_empty()


## Blocks until every save so far has been written, and has had its signal.
func finish_saving() -> void:
	if not _is_in_game_code:
		_read(0)
		_report_finished(true)


## Makes the game like the slot at the start of the next frame, changing the scene if it was saved
## in another. Await it. Saves that were asked for earlier are written first.
func load_slot(slot: String) -> Error:
	var tree := get_tree()
	await tree.process_frame
	finish_saving()
	var db := _new_database()
	var loader := Loader.new()
	var planner := Planner.new(db, Planner.Purpose.LOAD)
	var reason := _open_slot(db, slot)
	if reason.is_empty() and loader.read(db, _mirror) != OK:
		reason = db.error_message
	if reason.is_empty():
		reason = _enter_scene(tree, db, planner)
	if reason:
		_fail(slot, reason)
		return db.error if db.error != OK else ERR_INVALID_DATA
	var saver := _successor(tree)
	saver._restore(tree, db, planner, loader)
	saver.loaded.emit(slot)
	if saver != self:
		loaded.emit(slot)
	return OK


func _notification(what: int) -> void:
	match what:
		NOTIFICATION_ENTER_TREE:
			if not _mirror:
				_start()
		NOTIFICATION_PREDELETE:
			if is_instance_valid(_quit_watch):
				_quit_watch.queue_free()


func _start() -> void:
	var tree := get_tree()
	add_to_group(_SAVERS)
	_mirror = SceneDBMirror.new()
	_mirror.start(tree.root, str(group) if group else "persist", Planner.random_number())
	tree.node_added.connect(_mirror.node_added)
	tree.node_removed.connect(_mirror.node_removed)
	# A save from a pause menu must finish too.
	tree.process_frame.connect(_on_frame)
	_quit_watch = QuitWatch.new(tree.root)
	_quit_watch.quitting.connect(_on_quitting)


func _on_frame() -> void:
	_report_finished(false)
	_mirror.sweep()
	if not is_inside_tree():
		return
	if can_process():
		_played += get_process_delta_time()
	# A change of scene can leave a frame with none.
	var may_start := _scene_id() == _last_scene and not is_saving()
	_last_scene = _scene_id()
	if may_start and autosave_interval > 0 and _played >= autosave_interval:
		autosave()
	_read(maxi(1, roundi(autosave_budget_ms * 1000)))


func _scene_id() -> int:
	var scene := get_tree().current_scene if is_inside_tree() else null
	return scene.get_instance_id() if scene else 0


func _on_quitting() -> void:
	if autosave_on_quit and is_inside_tree():
		save_slot(autosave_slot)
	finish_saving()


static func _new_database() -> SceneDB:
	var db := SceneDB.new()
	db.prints_errors = false
	return db


func _attach(db: SceneDB, planner: Planner) -> Variant:
	_planner = planner
	planner.skipped.connect(_on_skipped)
	return _mirror.attach(db._native, planner, "")


func _on_skipped(reason: String) -> void:
	push_warning("SceneSaver: ", reason)
	skipped.emit(reason)


func _fail(slot: String, reason: String) -> void:
	if failed.get_connections().is_empty():
		push_error("SceneSaver: %s: %s" % [slot, reason])
	failed.emit(slot, reason)


func _begin(slot: String, more_meta: Dictionary, thumbnail: Image) -> bool:
	var refusal := _refusal_to_save(slot)
	if refusal:
		_pending.append([slot, refusal])
		return false
	_read(0)
	if not _planner:
		var db := _new_database()
		db.create_in_memory()
		_attach(db, Planner.new(db, Planner.Purpose.SAVE))
	var scene := get_tree().current_scene
	_reading = slot
	_scene_being_read = _scene_id()
	_mirror.begin()
	_mirror.put_meta("game", more_meta.merged(meta))
	_mirror.put_meta("scene", scene.scene_file_path if scene else "")
	_mirror.put_meta("thumbnail", _thumbnail_from(thumbnail))
	_mirror.put_meta("saved_at", Time.get_unix_time_from_system())
	return true


func _refusal_to_save(slot: String) -> String:
	if not is_inside_tree():
		return "the saver is not in the tree"
	if _is_in_game_code:
		return "a node asked for a save while it was being saved or loaded"
	if slot_path(slot).is_empty():
		return "that is not a file's name"
	DirAccess.make_dir_recursive_absolute(slot_path(slot).get_base_dir())
	return ""


func _thumbnail_from(given: Image) -> Variant:
	if thumbnail_width <= 0 or (not given and DisplayServer.get_name() == "headless"):
		return null
	var image: Image = given.duplicate() if given else get_viewport().get_texture().get_image()
	if not image or image.is_empty() or (image.is_compressed() and image.decompress() != OK):
		return null
	var height := maxi(1, roundi(float(thumbnail_width) * image.get_height() / image.get_width()))
	image.resize(2 * thumbnail_width, 2 * height)
	image.shrink_x2()
	return image.save_jpg_to_buffer(0.85)


## Goes on with the save that is being read, if there is one. A budget of 0 finishes it.
func _read(budget_us: int) -> void:
	if _reading and _scene_id() != _scene_being_read:
		_mirror.cancel()
		_pending.append([_reading, "the scene changed while it was being read"])
		_reading = ""
	if not _reading:
		return
	_is_in_game_code = true
	var is_done: bool = _mirror.step(budget_us)
	_is_in_game_code = false
	if not is_done:
		return
	for scene: String in _mirror.scenes():
		_planner.assets.note(scene)
	_mirror.put_meta("uids", _planner.assets.uids)
	_mirror.put_meta("components", _planner.components)
	var path := ProjectSettings.globalize_path(slot_path(_reading))
	var result: Variant = _mirror.save(path, packed, Files.seal_key(seal_key), migrations.size())
	_pending.append([_reading, result.message if result is Dictionary else null])
	_reading = ""
	_planner.forget_objects()


func _report_finished(waits: bool) -> void:
	while _pending:
		var reason: Variant = _pending[0][1]
		if reason == null:
			var result: Variant = _mirror.poll(waits)
			if result is bool and not result:
				return
			reason = result.message if result is Dictionary else null
		var slot: String = _pending.pop_front()[0]
		if reason == null:
			saved.emit(slot)
		else:
			_fail(slot, reason)


## Gives the reason for a failure, as the next one does.
func _open_slot(db: SceneDB, slot: String) -> String:
	if slot_path(slot).is_empty():
		return "that is not a file's name"
	if db._check(Files.read(db._native.open_copy, slot_path(slot), seal_key, allow_unsealed)) != OK:
		return db.error_message
	if not db.get_schema().has("GodotOrigin"):
		return "the file is a scene database, but no SceneSaver wrote it"
	var version := db.get_user_version()
	if version < 0 or version > migrations.size():
		return "it was saved by a newer version of the game"
	for step in range(version, migrations.size()):
		if db.transaction(migrations[step].bind(db)) != OK:
			return "migration %d failed: %s" % [step, db.error_message]
	return ""


func _enter_scene(tree: SceneTree, db: SceneDB, planner: Planner) -> String:
	var stored := {}
	for row: Array in db.query_arrays("meta"):
		stored[row[0]] = row[1]
	planner.assets.uids = stored.uids if stored.get("uids") is Dictionary else {}
	var schema := db.get_schema()
	for script: Variant in stored.components if stored.get("components") is Dictionary else {}:
		var component := str(stored.components[script]).replace("`", "_")
		if schema.has(component):
			planner.components[planner.assets.current_path(str(script))] = component
	var path := planner.assets.current_path(str(stored.get("scene", "")))
	var old := tree.current_scene
	if path.is_empty() or (old and old.scene_file_path == path and not reloads_scene):
		return ""
	var scene := planner.assets.fetch(path) as PackedScene
	if not scene or not scene.can_instantiate():
		return "it was saved in %s, which is not a scene of this project" % path
	# The engine's own change would take a frame, in which the new scene would run unrestored.
	if old:
		tree.root.remove_child(old)
		old.queue_free()
	var entered := scene.instantiate()
	entered.tree_entered.connect(tree.set_current_scene.bind(entered), CONNECT_ONE_SHOT)
	tree.root.add_child(entered)
	return ""


## If this one has left with the old scene, the new scene's takes over what the save holds.
func _successor(tree: SceneTree) -> SceneSaver:
	if not is_inside_tree():
		for saver: SceneSaver in tree.get_nodes_in_group(_SAVERS):
			if saver.group == group:
				return saver
	return self


func _restore(tree: SceneTree, db: SceneDB, planner: Planner, loader: Loader) -> void:
	finish_saving()
	_attach(db, planner)
	_is_in_game_code = true
	loader.apply(_mirror, planner, tree, group)
	_is_in_game_code = false
	planner.forget_objects()
	planner.purpose = Planner.Purpose.SAVE
	_played = 0
	tree.root.reset_physics_interpolation()
	for node: Variant in loader.spawned if spawned.get_connections() else []:
		if is_instance_valid(node):
			spawned.emit(node)
	tree.call_group(group, "_after_load")
