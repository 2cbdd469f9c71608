@tool
extends VBoxContainer
## Runs a query on the open scene, and selects the nodes that match.

const SceneQuery := preload("scene_query.gd")

const _MOST_ROWS := 1000

var input := LineEdit.new()
var status := Label.new()

var _table := Tree.new()


func _init() -> void:
	name = "Query"
	input.placeholder_text = "#enemies[Goblin.hp < 10]"
	input.clear_button_enabled = true
	input.text_submitted.connect(_run)
	status.autowrap_mode = TextServer.AUTOWRAP_WORD_SMART
	_table.hide_root = true
	_table.column_titles_visible = true
	_table.select_mode = Tree.SELECT_ROW
	_table.size_flags_vertical = SIZE_EXPAND_FILL
	_table.item_selected.connect(_on_row_selected)
	for child: Control in [input, status, _table]:
		add_child(child)


func _run(text: String) -> void:
	var root := EditorInterface.get_edited_scene_root()
	_table.clear()
	if not root or text.strip_edges().is_empty():
		status.text = "" if root else "No scene is open."
		return
	var query := SceneQuery.new(root, text)
	if query.error_message:
		status.text = query.error_message
		return
	status.text = "1 row" if query.rows.size() == 1 else "%d rows" % query.rows.size()
	_show(query)
	if query.nodes or query.rows.is_empty():
		_select(query.nodes)


func _show(query: SceneQuery) -> void:
	var columns: Array = query.rows[0].keys() if query.rows else [""]
	if columns.size() > 1:
		columns.erase("id")
	var top := _table.create_item()
	_table.columns = columns.size()
	for column in columns.size():
		_table.set_column_title(column, columns[column])
	for i in mini(query.rows.size(), _MOST_ROWS):
		var item := _table.create_item(top)
		item.set_metadata(0, query.nodes[i] if i < query.nodes.size() else null)
		for column in columns.size():
			item.set_text(column, str(query.rows[i][columns[column]]))


func _on_row_selected() -> void:
	var node: Variant = _table.get_selected().get_metadata(0)
	if is_instance_valid(node):
		_select([node])


## The editor shows only the root of an instance, unless its children are editable.
func _select(nodes: Array[Node]) -> void:
	var root := EditorInterface.get_edited_scene_root()
	var selection := EditorInterface.get_selection()
	selection.clear()
	for node in nodes:
		while node and node != root and node.owner != root:
			if node.owner and root.is_editable_instance(node.owner):
				break
			node = node.get_parent()
		if node:
			selection.add_node(node)
