extends RefCounted
## Gives each entity of a save a node, and makes the tree like the save.
##
## native/tracker.h explains parts and homes. An entity that is not *saved* is only there as the
## ancestor, the home or the target of one that is. Its node is left as it is.

## The columns of a row. The node, and whether the load put it in its parent, are added here.
enum {
	_ID,
	_KEY,
	_PARENT,
	_NAME,
	_TYPE,
	_SCRIPT,
	_INSTANCE,
	_SCENE,
	_PART,
	_HOME,
	_INDEX,
	_CHILDREN,
	_SAVED,
	_FREED,
	_NODE,
	_IS_PLACED,
}
## What SceneDBMirror.origin_of gives.
enum { _ITS_PART, _ITS_HOME }

const Planner := preload("planner.gd")
const SceneCopy := preload("scene_copy.gd")

const _QUERY := """find [GodotNode and GodotOrigin] select id(), key(), parent(), name(),
	GodotNode.type, GodotNode.script, GodotNode.instance, GodotOrigin.scene, GodotOrigin.part,
	GodotOrigin.home, GodotOrigin.index, GodotOrigin.children, GodotOrigin.saved, GodotOrigin.freed,
	null, false"""

var spawned := []

var _db: SceneDB
var _mirror: SceneDBMirror
var _planner: Planner
var _tree: SceneTree
## In tree order, and by id.
var _rows: Array
var _by_id := {}
## By id, the rows that the current stage has tried to give a node: whether that is still going on.
var _tried := {}
var _depth := 0
var _adopted := {}
## By parent: the children that code made and no row has, by name or, if unnamed, by kind.
var _spare := {}
var _copies := {}
var _makers := {}


## Changes nothing in the game. A failure is on [param db].
func read(db: SceneDB) -> Error:
	_db = db
	if db.execute("remove #godot.missing #godot.missing") == OK:
		_rows = db.query_arrays(_QUERY)
	for row: Array in _rows:
		_by_id[row[_ID]] = row
	return db.error


func apply(mirror: SceneDBMirror, planner: Planner, tree: SceneTree, group: StringName) -> void:
	_mirror = mirror
	_planner = planner
	_tree = tree
	for row: Array in _rows:
		var node: Node = null if row[_HOME] or not row[_KEY] is int else mirror.node_with_key(row[_KEY])
		if node:
			_adopt(row, node)
	_find_all(false)
	_remove_the_rest(group)
	# A new node may make others as it gets ready, which the save has too, or should not have.
	if _adopted.size() < _rows.size():
		_find_all(true)
		_find_all(false)
		_remove_the_rest(group)
	_arrange()
	for copy: SceneCopy in _copies.values():
		copy.discard()
	_restore_all()


func _restore_all() -> void:
	var missing := []
	for row: Array in _rows:
		if not row[_SAVED]:
			continue
		if is_instance_valid(row[_NODE]):
			_mirror.restore(row[_NODE], true, true)
		else:
			missing.append(row[_ID])
	_mirror.finish_load()
	if missing:
		_db.execute("add $missing #godot.missing", {"missing": missing})


# ---- A node for each row ----


func _find_all(may_make: bool) -> void:
	_tried.clear()
	_spare.clear()
	for row: Array in _rows if _adopted.size() < _rows.size() else []:
		if not row[_NODE] and (row[_SAVED] or not may_make):
			_node_for(row, may_make)


func _node_for(row: Variant, may_make: bool) -> Node:
	if row == null:
		return null
	if is_instance_valid(row[_NODE]):
		return row[_NODE]
	if _tried.has(row[_ID]):
		return null
	_tried[row[_ID]] = true
	_depth += 1
	var node := _find_or_make(row, may_make)
	_depth -= 1
	_tried[row[_ID]] = false
	return node


func _find_or_make(row: Array, may_make: bool) -> Node:
	var home := _node_for(_by_id.get(row[_HOME]), may_make) if row[_HOME] else null
	var node: Node = _mirror.part_of(home, row[_PART]) if home else null
	if node:
		return _adopt(row, node)
	var parent := _parent_for(row, may_make)
	if parent and not row[_PART]:
		node = _take_spare(row, parent)
	if node:
		return _adopt(row, node)
	if not parent or not may_make:
		return null
	node = _revive(row, home) if row[_PART] else _spawn(row)
	if node:
		_enter(row, node, parent)
		if not row[_PART]:
			spawned.append(node)
	return node


## A node that was moved below one of its own parts waits under the root for that part.
func _parent_for(row: Array, may_make: bool) -> Node:
	if not row[_PARENT]:
		return _tree.root
	var above: Variant = _by_id.get(row[_PARENT])
	var ancestor: Variant = above if may_make and _depth > 1 else null
	while ancestor != null:
		if _tried.get(ancestor[_ID]):
			return _tree.root
		ancestor = _by_id.get(ancestor[_PARENT])
	return _node_for(above, may_make)


func _adopt(row: Array, node: Node) -> Node:
	if _adopted.has(node):
		return null
	row[_NODE] = node
	_adopted[node] = true
	_mirror.adopt(node, row[_KEY] if row[_KEY] is int else 0, row[_ID])
	return node


func _enter(row: Array, node: Node, parent: Node) -> void:
	if not _adopt(row, node) or node.get_parent():
		return
	if _is_named(row[_NAME]):
		node.name = row[_NAME]
	_mirror.restore(node, row[_SAVED], false)
	row[_IS_PLACED] = true
	# Its parts are only found in the tree, to which the parent may have yet to return.
	(parent if parent.is_inside_tree() else _tree.root).add_child(node)


## The engine gives names with an @, which differ from run to run.
func _is_named(name: String) -> bool:
	return name and not name.begins_with("@")


## Code may have made the node again in this run, and still hold it.
func _take_spare(row: Array, parent: Node) -> Node:
	if not _spare.has(parent):
		_spare[parent] = _spare_children(parent)
	var spare: Dictionary = _spare[parent]
	if spare.is_empty():
		return null
	var source: String = row[_INSTANCE] if row[_INSTANCE] else row[_SCRIPT]
	var kind: String = _planner.assets.current_path(source) if source else row[_TYPE]
	var name: String = row[_NAME] if _is_named(row[_NAME]) else ""
	if parent == _tree.root and _tree.current_scene and kind == _kind_of(_tree.current_scene):
		name = _tree.current_scene.name
	var found: Array = spare.get([name, kind], [])
	if found:
		return found.pop_back()
	return parent.get_node_or_null(name) if parent == _tree.root and _is_autoload(name) else null


func _spare_children(parent: Node) -> Dictionary:
	var spare := {}
	var children := parent.get_children()
	children.reverse()
	for child in children:
		if _adopted.has(child) or child.is_queued_for_deletion():
			continue
		if not _mirror.origin_of(child)[_ITS_PART]:
			var name := String(child.name) if _is_named(child.name) else ""
			spare.get_or_add([name, _kind_of(child)], []).append(child)
	return spare


func _kind_of(node: Node) -> String:
	if node.scene_file_path:
		return node.scene_file_path
	return node.get_script().resource_path if node.get_script() else node.get_class()


func _is_autoload(name: String) -> bool:
	return ProjectSettings.has_setting("autoload/" + name)


func _spawn(row: Array) -> Node:
	var kind: String = row[_INSTANCE] if row[_INSTANCE] else row[_SCRIPT] + ":" + row[_TYPE]
	if not _makers.has(kind):
		_makers[kind] = _maker_of(row[_INSTANCE], row[_SCRIPT], row[_TYPE])
	var maker: Variant = _makers[kind]
	return maker.call() if maker != null else null


## A function that makes such a node, or null.
func _maker_of(instance: String, source: String, type: String) -> Variant:
	if instance:
		var scene := _scene_at(instance)
		return scene.instantiate if scene else null
	var script := _planner.assets.fetch(source) as Script
	var base := script.get_instance_base_type() if script else StringName(type)
	var made := StringName(type) if _is_a(type, base) else base
	var is_plain := _is_a(made, &"Node") and ClassDB.class_get_api_type(made) != ClassDB.API_EDITOR
	if not is_plain or (source and not (script and Planner.Assets.can_make(script))):
		_planner.skip("%s is not a node that a load can make" % (source if source else type))
		return null
	return func() -> Node:
		var node: Node = ClassDB.instantiate(made)
		node.set_script(script)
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


func _revive(row: Array, home: Node) -> Node:
	var source: Variant = home if home else row[_ID]
	if not _copies.has(source):
		var scene := _scene_at(home.scene_file_path if home else row[_SCENE])
		if not scene:
			return null
		_copies[source] = SceneCopy.new(_mirror, scene, home)
	var node: Node = _copies[source].take(row[_PART])
	if not node:
		_planner.skip("%s no longer has the node %s" % [row[_SCENE], row[_PART]])
	return node


# ---- What the save does not have ----


func _remove_the_rest(group: StringName) -> void:
	for row: Array in _rows:
		if row[_FREED] and is_instance_valid(row[_NODE]):
			_remove_parts(row[_NODE], row[_FREED])
	for node in _tree.get_nodes_in_group(group):
		if _adopted.has(node):
			continue
		# A part whose home stays is new since the save.
		var home: Node = _mirror.origin_of(node)[_ITS_HOME]
		var made := home if home else node
		var is_fixed := made.get_parent() == _tree.root and _is_autoload(made.name)
		if not _adopted.has(made) and not is_fixed and made != _tree.current_scene:
			_remove(made)
			_remove(node)


func _remove_parts(home: Node, parts: Array) -> void:
	for part: String in parts:
		var node: Node = _mirror.part_of(home, part)
		if not _adopted.has(node):
			_remove(node)
			_mirror.graft(null, home, home.scene_file_path, part)


func _remove(node: Node) -> void:
	if node and node.get_parent():
		node.get_parent().remove_child(node)
		node.queue_free()


# ---- Parents, names and order ----


func _arrange() -> void:
	var families := {}
	for row: Array in _rows:
		var above: Variant = _by_id.get(row[_PARENT])
		var parent: Variant = above[_NODE] if above else null if row[_PARENT] else _tree.root
		if not is_instance_valid(row[_NODE]) or not is_instance_valid(parent):
			continue
		var node: Node = row[_NODE]
		if not row[_SAVED] and not row[_IS_PLACED] and node.is_inside_tree():
			continue
		if node.get_parent() != parent:
			_move(row, parent)
		if above and node.get_parent() == parent:
			if node.name != row[_NAME] and _is_named(row[_NAME]):
				_rename(node, row[_NAME])
			families.get_or_add(row[_PARENT], []).append(row)
	for id: int in families:
		_order(_by_id[id][_NODE], families[id], _by_id[id][_CHILDREN])


func _move(row: Array, parent: Node) -> void:
	var node: Node = row[_NODE]
	if node.is_ancestor_of(parent):
		return
	row[_IS_PLACED] = true
	if node.owner and node.owner != parent and not node.owner.is_ancestor_of(parent):
		node.owner = null
	if node.get_parent():
		node.reparent(parent, false)
	else:
		parent.add_child(node)


## A sibling that has the name gets its own later, or is about to go.
func _rename(node: Node, name: String) -> void:
	var holder := node.get_parent().get_node_or_null(name.validate_node_name())
	if holder and (_adopted.has(holder) or holder.is_queued_for_deletion()):
		holder.name = name + "_"
	node.name = name


## If the parent has other children than it had, as after a patch, only the order of the rows holds.
## Those that were last stay last.
func _order(parent: Node, rows: Array, saved_count: int) -> void:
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
	var order := parent.get_children().filter(func(child: Node) -> bool: return not listed.has(child))
	for i in rows.size():
		order.insert(places[i], rows[i][_NODE])
	for i in order.size():
		parent.move_child(order[i], i)
