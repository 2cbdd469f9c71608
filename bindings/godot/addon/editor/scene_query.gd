@tool
extends RefCounted
## One query on a copy of a tree, made as the live link would make it.

const Planner := preload("../internal/planner.gd")

var rows: Array[Dictionary] = []
## The node of each row, if the rows have the column [code]id[/code].
var nodes: Array[Node] = []
var error_message := ""


## [param text] is a selector, or a whole [code]find[/code] or [code]count[/code].
func _init(root: Node, text: String) -> void:
	var db := SceneDB.new()
	var mirror := SceneDBMirror.new()
	db.prints_errors = false
	if db.create_in_memory() == OK and db._check(_copy(root, db, mirror)) == OK:
		text = text.strip_edges()
		rows = db.query(text if text.get_slice(" ", 0) in ["find", "count"] else "find " + text)
	error_message = db.error_message
	for row in rows:
		if row.get("id") is int:
			var key: Variant = db.query_value("find $id select key()", {"id": row.id})
			nodes.append(mirror.node_with_key(key) if key is int else null)


func _copy(root: Node, db: SceneDB, mirror: SceneDBMirror) -> Variant:
	mirror.start(root.get_parent(), "", Planner.random_number())
	var result: Variant = mirror.attach(db._native, Planner.new(db, Planner.Purpose.LINK), "dock")
	if result is Dictionary:
		return result
	mirror.begin()
	mirror.step(0)
	mirror.follow()
	result = mirror.publish()
	return result if result is Dictionary else mirror.poll(true)
