@tool
class_name SceneDB
extends RefCounted
## A scene database: entities with a hierarchy, components and tags, and a language to query them.
##
## [codeblock]
## var db := SceneDB.new()
## db.open("user://world.scndb")
## db.execute("component Health { hp: i32 }; create /Goblin #enemy Health { hp: 7 }")
## for row in db.query("find #enemy[Health.hp < $limit] select name() as name", {limit = 10}):
##     print(row.name)
## [/codeblock]
## A call that fails prints an error, and returns an [enum Error] or an empty result. [member error]
## and [member error_message] say why. Use one [SceneDB] from one thread at a time.

const Codec := preload("internal/codec.gd")
const Files := preload("internal/files.gd")

const _ERRORS := {
	"SCN_NOT_FOUND": ERR_DOES_NOT_EXIST,
	"SCN_EXISTS": ERR_ALREADY_EXISTS,
	"SCN_INVALID": ERR_INVALID_PARAMETER,
	"SCN_MISUSE": ERR_UNCONFIGURED,
	"SCN_SYNTAX": ERR_PARSE_ERROR,
	"SCN_WRONG_TYPE": ERR_INVALID_DATA,
	"SCN_OUT_OF_RANGE": ERR_PARAMETER_RANGE_ERROR,
	"SCN_LIMIT": ERR_PARAMETER_RANGE_ERROR,
	"SCN_CYCLE": ERR_CYCLIC_LINK,
	"SCN_BUSY": ERR_BUSY,
	"SCN_CONFLICT": ERR_ALREADY_IN_USE,
	"SCN_READ_ONLY": ERR_FILE_NO_PERMISSION,
	"SCN_NO_MEMORY": ERR_OUT_OF_MEMORY,
	"SCN_IO": ERR_FILE_CANT_OPEN,
	"SCN_DISK_FULL": ERR_FILE_CANT_WRITE,
	"SCN_FILE_FULL": ERR_FILE_CANT_WRITE,
	"SCN_NO_FILE": ERR_FILE_NOT_FOUND,
	"SCN_NOT_A_DATABASE": ERR_FILE_UNRECOGNIZED,
	"SCN_NEWER_FORMAT": ERR_FILE_UNRECOGNIZED,
	"SCN_DAMAGED": ERR_FILE_CORRUPT,
	"SCN_UNSUPPORTED": ERR_UNAVAILABLE,
	"SCN_KEY_NEEDED": ERR_UNAUTHORIZED,
	"SCN_WRONG_KEY": ERR_UNAUTHORIZED,
	"SCN_NOT_SEALED": ERR_UNAUTHORIZED,
}
const _OPTIONS := {
	"read_only": false,
	"create": true,
	"relaxed": false,
	"unsynced": false,
	"timeout_ms": 5000,
	"origin": "",
}

enum { _COLUMNS, _ROWS, _CHANGED, _CREATED }

## How the last call went.
var error := OK
## Why the last call failed, or [code]""[/code].
var error_message := ""
## Whether a failure is also printed, as the engine's own classes do.
var prints_errors := true
## How many entities the last statement changed.
var changed_count := 0
## The ids of the entities that the last statement created.
var created := PackedInt64Array()

var _native := SceneDBNative.new()
var _codec := Codec.new()
var _first_failure := ""


## Opens a file, which other processes may have open too. The [param options] are
## [code]create[/code] (true), [code]read_only[/code], [code]relaxed[/code], [code]unsynced[/code],
## [code]timeout_ms[/code] (5000) and [code]origin[/code]. For a file under [code]res://[/code] in
## an exported game, use [method open_from].
func open(path: String, options := {}) -> Error:
	if path.is_empty():
		return _check(Files.failure("SCN_NO_FILE", "the path is empty"))
	return _open(ProjectSettings.globalize_path(path), options)


## Opens an empty database that has no file.
func create_in_memory() -> Error:
	return _open("", {})


## Opens a copy of a file or a save in memory. Changes do not go back to it. [param seal_key] is
## the one that it was sealed with.
func open_from(path: String, seal_key := "") -> Error:
	return _check(Files.read(_native.open_copy, path, seal_key, false))


## Writes a copy that replaces [param path] whole or not at all. A [param packed] one is smaller. A
## [param seal_key] also encrypts it.
func save(path: String, packed := false, seal_key := "") -> Error:
	var target := ProjectSettings.globalize_path(path)
	return _check(_native.save(target, packed, Files.seal_key(seal_key)))


## Rolls back an open transaction. Freeing the object closes it too.
func close() -> void:
	_native.close()


func is_open() -> bool:
	return _native.is_open()


## Runs statements, up to the first that fails. [code]$name[/code] in them stands for that entry of
## [param parameters]. An entity is given as its id.
func execute(statements: String, parameters := {}) -> Error:
	_run(statements, parameters)
	return error


## Like [method execute], and returns the last statement's rows, by column name. An entity comes as
## its id, and a vector as an [Array].
func query(statements: String, parameters := {}) -> Array[Dictionary]:
	var result := _run(statements, parameters)
	var columns: Array = result[_COLUMNS]
	var rows: Array[Dictionary] = []
	for values: Array in result[_ROWS]:
		var row := {}
		for i in columns.size():
			row[columns[i]] = values[i]
		rows.append(row)
	return rows


## Like [method query], with each row as an array, which is quicker.
func query_arrays(statements: String, parameters := {}) -> Array:
	return _run(statements, parameters)[_ROWS]


## The first value of the first row, or null.
func query_value(statements: String, parameters := {}) -> Variant:
	var rows := query_arrays(statements, parameters)
	return rows[0][0] if rows else null


## Calls [param body], and commits what it did as one change. If one of its calls on this database
## fails, or it returns an [enum Error] other than [constant OK], nothing is changed. It must not
## await.
func transaction(body: Callable) -> Error:
	if execute("begin") != OK:
		return error
	_first_failure = ""
	var returned: Variant = body.call()
	var refusal: int = returned if returned is int else OK
	if _first_failure.is_empty() and refusal == OK:
		return execute("commit")
	var reason := _first_failure if _first_failure else error_string(refusal)
	if is_in_transaction():
		execute("rollback")
	error = (refusal if refusal != OK else FAILED) as Error
	error_message = reason
	return error


## True between the statements [code]begin[/code] and [code]commit[/code] or [code]rollback[/code].
func is_in_transaction() -> bool:
	return _native.is_in_transaction()


## Starts a live query, which lasts while you keep the result. Null after a failure.
func watch(selector: String, parameters := {}) -> SceneDBWatch:
	var native := SceneDBNativeWatch.new()
	if _check(native.open(_native, selector, parameters, _codec)) != OK:
		return null
	return SceneDBWatch.new(native)


## Starts recording commits, for as long as you keep the result. The oldest steps go when all take
## more than [param max_bytes]. Null after a failure.
func open_undo_stack(max_bytes := 64 << 20) -> SceneDBUndoStack:
	var native := SceneDBNativeUndo.new()
	if _check(native.open(_native, max_bytes)) != OK:
		return null
	return SceneDBUndoStack.new(self, native)


## The components, each as a dictionary from its fields to their types.
func get_schema() -> Dictionary:
	var described: Variant = _native.describe()
	return described[0] if _check(described) == OK else {}


## The number of migrations that a save has had.
func get_user_version() -> int:
	var described: Variant = _native.describe()
	return described[1] if _check(described) == OK else 0


func _open(path: String, options: Dictionary) -> Error:
	for option: Variant in options:
		if not _OPTIONS.has(option) or typeof(options[option]) != typeof(_OPTIONS[option]):
			var reason := "%s is no option, or has the wrong type; the defaults are %s"
			return _check(Files.failure("SCN_INVALID", reason % [option, _OPTIONS]))
	var all := options.merged(_OPTIONS)
	return _check(
		_native.open(
			path, all.origin, all.read_only, all.create, all.relaxed, all.unsynced, all.timeout_ms
		)
	)


func _run(statements: String, parameters: Dictionary) -> Array:
	var result: Variant = _native.run(statements, parameters, _codec)
	_codec.forget_objects()
	if _check(result) != OK or result == null:
		result = [[], [], 0, PackedInt64Array()]
	changed_count = result[_CHANGED]
	created = result[_CREATED]
	return result


func _check(result: Variant) -> Error:
	error = OK
	error_message = ""
	if result is Dictionary:
		error = _ERRORS.get(result.status, FAILED)
		error_message = result.message
		if _first_failure.is_empty():
			_first_failure = error_message
		if prints_errors:
			push_error("SceneDB: ", error_message)
	return error
