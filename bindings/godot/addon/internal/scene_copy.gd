extends RefCounted
## A fresh copy of a scene, from which a load takes the parts that the game has freed.

var _mirror: SceneDBMirror
var _scene: String
## The game's instance, or null if that is gone.
var _home: Node
var _root: Node
## The copy's nodes by their paths in the scene, and the reverse.
var _nodes := {}
var _paths := {}
var _taken := {}
## By taken node: the path of an owner that stayed behind.
var _owners := {}


func _init(mirror: SceneDBMirror, scene: PackedScene, home: Node) -> void:
	_mirror = mirror
	_scene = scene.resource_path
	_home = home
	_root = scene.instantiate()
	_index(_root, "")


## Gives the part with all below it, outside the tree. Null if the scene has no such part.
func take(part: String) -> Node:
	var node: Variant = _nodes.get(part)
	if not is_instance_valid(node) or node == _root:
		return null
	if not _taken.has(node):
		var members: Array[Node] = []
		_claim(node, node, members)
		node.get_parent().remove_child(node)
		for member in members:
			_rewire(member)
		node.tree_entered.connect(_restore_owners.bind(members), CONNECT_ONE_SHOT)
	return node


## Frees what was not taken.
func discard() -> void:
	_root.free()


func _index(node: Node, path: String) -> void:
	_nodes[path] = node
	_paths[node] = path
	for child in node.get_children():
		if child.owner:
			_index(child, path.path_join(child.name))


## What the game still has, having moved it elsewhere, stays behind.
func _claim(node: Node, top: Node, members: Array[Node]) -> void:
	_taken[node] = true
	members.append(node)
	_mirror.graft(node, _home, _scene, _paths[node])
	if node.owner and node.owner != top and not top.is_ancestor_of(node.owner):
		_owners[node] = _paths[node.owner]
		node.owner = null
	for child in node.get_children():
		if not _paths.has(child):
			continue
		if _home and _mirror.part_of(_home, _paths[child]):
			child.owner = null
			child.reparent(_root, false)
		else:
			_claim(child, top, members)


func _in_game(path: String) -> Node:
	return _mirror.part_of(_home, path) if _home and path else _home


## The node that the game has in place of one of the copy's. Anything else stands for itself.
func _counterpart(object: Variant) -> Variant:
	if not is_instance_valid(object) or not _paths.has(object) or _taken.has(object):
		return object
	var found := _in_game(_paths[object])
	return found if found else object


## Turns the scene's connections and exported references from the copy to the game.
func _rewire(node: Node) -> void:
	var connections := node.get_incoming_connections()
	for described in node.get_signal_list():
		connections.append_array(node.get_signal_connection_list(described.name))
	for connection in connections:
		if connection.flags & CONNECT_PERSIST:
			_reconnect(connection.signal, connection.callable, connection.flags)
	for property in node.get_property_list():
		if property.hint == PROPERTY_HINT_NODE_TYPE and property.usage & PROPERTY_USAGE_STORAGE:
			node.set(property.name, _counterpart(node.get(property.name)))


func _reconnect(sent: Signal, callable: Callable, flags: int) -> void:
	var source: Object = _counterpart(sent.get_object())
	var target: Object = _counterpart(callable.get_object())
	if source == sent.get_object() and target == callable.get_object():
		return
	var turned := Callable(target, callable.get_method()).bindv(callable.get_bound_arguments())
	var unbound := turned.get_argument_count() - callable.get_argument_count()
	if unbound < 0:
		turned = turned.unbind(-unbound)
	sent.disconnect(callable)
	source.connect(sent.get_name(), turned, flags)


## Before they are ready, so that their unique names work.
func _restore_owners(members: Array[Node]) -> void:
	for member in members:
		var owner := _in_game(_owners[member]) if _owners.has(member) else null
		if owner and owner.is_ancestor_of(member):
			member.owner = owner
