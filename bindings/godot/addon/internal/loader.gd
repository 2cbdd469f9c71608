extends RefCounted
## Makes the tree like a save. The public methods after [method apply] are native/load.h's hooks.
##
## native/tracker.h explains parts and homes. A kind is a node's scene file, script and class.

enum { _INSTANCE, _SCRIPT, _TYPE }
## What [method order] is told of a child.
enum { _NODE, _INDEX, _IS_PLACED }

const Planner := preload("planner.gd")
const SceneCopy := preload("scene_copy.gd")

var spawned := []

var _native := SceneDBLoad.new()
var _db: SceneDB
var _mirror: SceneDBMirror
var _planner: Planner
var _tree: SceneTree
## By parent: the children that code made and the save has not claimed, by name and source.
var _spare := {}
var _copies: Array[SceneCopy] = []
var _copy_of_home := {}


## Changes nothing in the game. A failure is on [param db].
func read(db: SceneDB, mirror: SceneDBMirror) -> Error:
	_db = db
	if db.execute("remove #godot.missing #godot.missing") != OK:
		return db.error
	return db._check(_native.read(db._native, mirror))


func apply(mirror: SceneDBMirror, planner: Planner, tree: SceneTree, group: StringName) -> void:
	_mirror = mirror
	_planner = planner
	_tree = tree
	var is_complete: bool = _native.begin(mirror, self) or _native.find(false)
	_remove_the_rest(group)
	# A new node may make others as it gets ready, which the save has too, or should not have.
	if not is_complete:
		if not _native.find(true):
			_native.find(false)
		_remove_the_rest(group)
	spawned = _native.take_spawned()
	_native.arrange()
	for copy in _copies:
		copy.discard()
	var missing: Array = _native.finish()
	if missing:
		_db.execute("add $missing #godot.missing", {"missing": missing})


# ---- Nodes that code has made again in this run, and may still hold ----


## The children come last first.
func note_spare(parent: Node, children: Array) -> void:
	_spare[parent] = {}
	for child: Node in children:
		var name := "" if child.name.begins_with("@") else String(child.name)
		_spare[parent].get_or_add([name, _source_of(child)], []).append(child)


func take_spare(parent: Node, name: String, kind: Array) -> Node:
	var path: String = kind[_INSTANCE] if kind[_INSTANCE] else kind[_SCRIPT]
	var source: String = _planner.assets.current_path(path) if path else kind[_TYPE]
	if parent == _tree.root and _is_autoload(name):
		return parent.get_node_or_null(name)
	if parent == _tree.root and _tree.current_scene and source == _source_of(_tree.current_scene):
		name = _tree.current_scene.name
	var found: Variant = _spare[parent].get([name, source], []).pop_back()
	return found if is_instance_valid(found) else null


func _source_of(node: Node) -> String:
	if node.scene_file_path:
		return node.scene_file_path
	return node.get_script().resource_path if node.get_script() else node.get_class()


func _is_autoload(name: String) -> bool:
	return ProjectSettings.has_setting("autoload/" + name)


# ---- New nodes ----


## A function that makes such a node, or null.
func maker_of(kind: Array) -> Variant:
	if kind[_INSTANCE]:
		var scene := _scene_at(kind[_INSTANCE])
		return scene.instantiate if scene else null
	var source: String = kind[_SCRIPT]
	var type: String = kind[_TYPE]
	var script := _planner.assets.fetch(source) as Script
	var base := script.get_instance_base_type() if script else StringName(type)
	var made := StringName(type) if _is_a(type, base) else base
	if not _is_a(made, &"Node") or (source and not (script and Planner.Assets.can_make(script))):
		_planner.skip("%s is not a node that a load can make" % (source if source else type))
		return null
	return func() -> Node:
		var node: Node = ClassDB.instantiate(made)
		node.set_script(script)
		return node


## A part that has outlived its home gets a copy of the scene to itself.
func revive(home: Node, scene_path: String, part: String) -> Node:
	if not home or not _copy_of_home.has(home):
		var scene := _scene_at(home.scene_file_path if home else scene_path)
		if not scene:
			return null
		_copies.append(SceneCopy.new(_mirror, scene, home))
		_copy_of_home[home] = _copies[-1]
	var node: Node = _copy_of_home[home].take(part)
	if not node:
		_planner.skip("%s no longer has the node %s" % [scene_path, part])
	return node


func _is_a(type: StringName, base: StringName) -> bool:
	var exists := ClassDB.class_exists(type) and ClassDB.can_instantiate(type)
	return exists and ClassDB.is_parent_class(type, base)


func _scene_at(path: String) -> PackedScene:
	var scene := _planner.assets.fetch(path) as PackedScene
	if scene and scene.can_instantiate():
		return scene
	_planner.skip("%s is not a scene of this project" % path)
	return null


# ---- What the save does not have ----


func _is_adopted(node: Node) -> bool:
	return node and _native.strangers([node]).is_empty()


func _remove_the_rest(group: StringName) -> void:
	for pair: Array in _native.freed_parts():
		var node: Node = _mirror.part_of(pair[0], pair[1])
		if not _is_adopted(node):
			_remove(node)
			_mirror.graft(null, pair[0], pair[0].scene_file_path, pair[1])
	for node: Node in _native.strangers(_tree.get_nodes_in_group(group)):
		# A part whose home stays is new since the save.
		var home: Node = _mirror.home_of(node)
		var made := home if home else node
		var is_fixed := made.get_parent() == _tree.root and _is_autoload(made.name)
		if not _is_adopted(made) and not is_fixed and made != _tree.current_scene:
			_remove(made)
			_remove(node)


func _remove(node: Node) -> void:
	if node and node.get_parent():
		node.get_parent().remove_child(node)
		node.queue_free()


# ---- Parents, names and order ----


func move(node: Node, parent: Node) -> void:
	if node.is_ancestor_of(parent):
		return
	if node.owner and node.owner != parent and not node.owner.is_ancestor_of(parent):
		node.owner = null
	if node.get_parent():
		node.reparent(parent, false)
	else:
		parent.add_child(node)


## A sibling that has the name gets its own later, or is about to go.
func rename(node: Node, name: String) -> void:
	var holder := node.get_parent().get_node_or_null(name.validate_node_name())
	if holder and (_is_adopted(holder) or holder.is_queued_for_deletion()):
		holder.name = name + "_"
	node.name = name


## If the parent has other children than it had, as after a patch, only the order of the rows holds.
## Those that were last stay last. The rows come last first.
func order(parent: Node, rows: Array, saved_count: int) -> void:
	rows.reverse()
	var last := parent.get_child_count() - 1
	var hidden: int = rows[0][_NODE].get_index(true) - rows[0][_NODE].get_index()
	var places := PackedInt32Array()
	for row: Array in rows:
		var index: int = row[_INDEX] - hidden
		if saved_count != last + 1 and not row[_IS_PLACED]:
			index = row[_NODE].get_index()
		elif saved_count - index == rows.size() - places.size():
			index = last
		places.append(index)
	places.sort()
	var is_right := true
	for i in rows.size():
		places[i] = clampi(places[i], places[i - 1] + 1 if i else 0, last - (rows.size() - 1 - i))
		is_right = is_right and rows[i][_NODE].get_index() == places[i]
	if not is_right:
		_place_children(parent, rows, places)
	if parent is Container:
		parent.queue_sort()


func _place_children(parent: Node, rows: Array, places: PackedInt32Array) -> void:
	var listed := {}
	for row: Array in rows:
		listed[row[_NODE]] = true
	var all := parent.get_children().filter(func(child: Node) -> bool: return not listed.has(child))
	for i in rows.size():
		all.insert(places[i], rows[i][_NODE])
	for i in all.size():
		parent.move_child(all[i], i)
