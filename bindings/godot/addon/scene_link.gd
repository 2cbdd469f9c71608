class_name SceneLink
extends Node
## Publishes the running game's tree to a file, for the [code]scenedb[/code] shell and Python.
##
## Every node is there with its transform, its groups and its script's variables. What they set,
## move, rename or destroy in the file happens in the game.

## The file has caught up with the game. Nothing is written while nothing changes.
signal published
## Something that another program committed has been done to the game.
signal edited
## The link could not start or go on. The game is not affected.
signal stopped(reason: String)

const Planner := preload("internal/planner.gd")

## Its contents are replaced.
@export var path := "user://live.scndb"
@export_range(0.1, 60, 0.1, "suffix:/s") var rate := 4.0
## How long it may read nodes in one frame. A large tree takes several frames.
@export_range(0.1, 16, 0.1, "suffix:ms") var budget_ms := 1.0
## Whether it also runs in a release build, where players could then change the game.
@export var in_release_builds := false

enum _Stage { STOPPED, STARTING, WAITING, READING, COMMITTING }

var _mirror: SceneDBMirror
var _planner: Planner
var _stage := _Stage.STOPPED
var _due_us := 0
var _last_failure := ""


func is_running() -> bool:
	return _mirror != null


func _ready() -> void:
	if _is_debug_build() or in_release_builds:
		_stage = _Stage.STARTING
		get_tree().process_frame.connect(_on_frame)


## Tests override it, since the editor's build is never a release.
func _is_debug_build() -> bool:
	return OS.is_debug_build()


## It starts in a frame, by when the link of the last scene has gone. While someone else is writing
## it does nothing, and the next frame tries again.
func _start() -> void:
	var db := SceneDB.new()
	var number := Planner.random_number()
	var origin := "SceneLink %d" % (number % 1000000000)
	db.prints_errors = false
	if _take_file(db, origin, number) != OK:
		if db.error != ERR_BUSY:
			_stop(db.error_message)
		return
	var mirror := SceneDBMirror.new()
	var tree := get_tree()
	_planner = Planner.new(db, Planner.Purpose.LINK)
	mirror.start(tree.root, "", number)
	var result: Variant = mirror.attach(db._native, _planner, origin)
	if result is Dictionary:
		_stop(result.message)
		return
	_mirror = mirror
	_stage = _Stage.WAITING
	tree.node_added.connect(mirror.node_added)
	tree.node_removed.connect(mirror.node_removed)
	print("SceneLink: publishing to ", ProjectSettings.globalize_path(path))


## The file is emptied in place, so that a shell can stay open from one run to the next. The game
## hardly waits for another writer.
func _take_file(db: SceneDB, origin: String, number: int) -> Error:
	var options := {"unsynced": true, "origin": origin, "timeout_ms": 2}
	# The machine may have stopped during an earlier run.
	if db.open(path, options) == ERR_FILE_CORRUPT and "unsynced" in db.error_message:
		DirAccess.remove_absolute(path)
		db.open(path, options)
	if db.error != OK:
		return db.error
	var names := db.query_arrays("meta").map(func(row: Array) -> String: return row[0])
	if "scene_link" not in names and db.query_value("count ~~//*"):
		return db._check(SceneDB.Files.failure("SCN_EXISTS", "%s holds other data" % path))
	return db.execute("begin; destroy tree /*; meta scene_link = $run; commit", {"run": number})


func _stop(reason: String) -> void:
	_mirror = null
	_planner = null
	_stage = _Stage.STOPPED
	push_warning("SceneLink: ", reason)
	stopped.emit(reason)


func _on_frame() -> void:
	if _stage == _Stage.STARTING and is_inside_tree():
		_start()
	if not _mirror or not is_inside_tree():
		return
	if _stage == _Stage.COMMITTING:
		_finish(_mirror.poll(false))
	var news: Variant = _mirror.follow()
	if news is Dictionary:
		_stop(news.message)
		return
	if news:
		edited.emit()
	if _stage == _Stage.WAITING and Time.get_ticks_usec() >= _due_us:
		_due_us = Time.get_ticks_usec() + roundi(1e6 / rate)
		_mirror.sweep()
		_mirror.begin()
		_stage = _Stage.READING
	if _stage == _Stage.READING and _mirror.step(maxi(1, roundi(budget_ms * 1000))):
		_publish()


func _publish() -> void:
	# Defining a component is a commit too, which the mirror must have seen.
	var news: Variant = _mirror.follow()
	if news is Dictionary:
		_stop(news.message)
		return
	var result: Variant = _mirror.publish()
	_stage = _Stage.COMMITTING
	if result is Dictionary or not result:
		_finish(result if result is Dictionary else true)
	if news:
		edited.emit()


## Takes true for success, false for not yet, or a failure. The next pass makes up for that.
func _finish(result: Variant) -> void:
	if result is bool:
		if result:
			_stage = _Stage.WAITING
			published.emit()
		return
	_stage = _Stage.WAITING
	if result.status in ["SCN_BUSY", "SCN_CONFLICT"]:
		return
	# Someone may have dropped a component or a field.
	_mirror.replan()
	if result.message != _last_failure:
		_last_failure = result.message
		push_warning("SceneLink: ", result.message)
