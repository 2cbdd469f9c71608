@tool
extends EditorPlugin
## Types each argument into the dock, and prints what it shows and selects.


func _ready() -> void:
	var queries := OS.get_cmdline_user_args()
	if queries.is_empty():
		return
	while not EditorInterface.get_edited_scene_root():
		await get_tree().process_frame
	var dock := EditorInterface.get_base_control().find_children("Query", "VBoxContainer", true, false)[0]
	for query in queries:
		dock.input.text_submitted.emit(query)
		var selected := EditorInterface.get_selection().get_selected_nodes()
		var names := selected.map(func(node: Node) -> String: return node.name)
		print("dock: %s: %s" % [dock.status.text, " ".join(names)])
	get_tree().quit()
