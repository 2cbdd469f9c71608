@tool
extends RefCounted
## The one way from a name in a save to a resource. It leads nowhere but into the project.

## By path. They find a file again after a patch has moved it.
var uids := {}

var _current := {}
var _fetched := {}


static func is_in_project(path: String) -> bool:
	return path.begins_with("res://") and ".." not in path.replace("\\", "/").split("/")


## Whether [code]new()[/code] would work. A script's own methods come before those it inherits.
static func can_make(script: Script) -> bool:
	for method in script.get_script_method_list():
		if method.name == "_init" and method.args.size() > method.default_args.size():
			return false
		if method.name == "_init":
			break
	return script.can_instantiate()


## Remembers the uid of the path's file, and gives it, or [code]""[/code].
func note(path: String) -> String:
	var file := path.get_slice("::", 0)
	if file and not uids.has(file):
		var id := ResourceLoader.get_resource_uid(file)
		uids[file] = ResourceUID.id_to_text(id) if id != ResourceUID.INVALID_ID else ""
	return str(uids.get(file, ""))


## Where a file is now, given its path in a save.
func current_path(path: String) -> String:
	if not _current.has(path):
		var file := path.get_slice("::", 0)
		var id := ResourceUID.text_to_id(str(uids.get(file, "")))
		var is_known := id != ResourceUID.INVALID_ID and ResourceUID.has_id(id)
		_current[path] = ResourceUID.get_id_path(id) + path.substr(file.length()) if is_known else path
	return _current[path]


## Null if the project has no such resource.
func fetch(path: String) -> Resource:
	if not _fetched.has(path):
		_fetched[path] = _load(current_path(path))
	return _fetched[path]


func release() -> void:
	_fetched.clear()


func _load(path: String) -> Resource:
	var file := path.get_slice("::", 0)
	if not is_in_project(path) or not _is_shipped(file) or not ResourceLoader.exists(file):
		return null
	var whole := load(file)
	if file == path:
		return whole
	return load(path) if ResourceLoader.has_cached(path) else null


## An exported game looks in its working folder for what its packs lack, but lists only the packs.
func _is_shipped(file: String) -> bool:
	var project := DirAccess.open("res://")
	return project and [file, file + ".remap", file + ".import"].any(project.file_exists)
