extends SceneTree
## Plays examples/godot by its keys and buttons: takes a coin, saves, starts again and loads.


func _initialize() -> void:
	change_scene_to_file("res://meadow.tscn")
	await _frames(2)
	current_scene.get_node("Hero").position = current_scene.get_node("Coins/Coin1").position
	await _frames(300)
	await _press(KEY_ESCAPE)
	var before := _summary()
	current_scene.get_node("%Save").pressed.emit()
	await current_scene.get_node("SceneSaver").saved
	current_scene.find_child("Restart").pressed.emit()
	await _frames(3)
	await _press(KEY_ESCAPE)
	print("before ", before, "\nnew ", _summary())
	current_scene.get_node("%Slots").get_child(0).pressed.emit()
	await current_scene.get_node("SceneSaver").loaded
	print("loaded ", _summary())
	quit()


func _summary() -> Array:
	var describe := func(node: Node2D) -> Array: return [node.name, node.position]
	return [current_scene.get_node("Hero").coins, get_nodes_in_group("persist").map(describe)]


func _frames(count: int) -> void:
	for i in count:
		await process_frame


func _press(key: Key) -> void:
	var event := InputEventKey.new()
	event.keycode = key
	event.pressed = true
	root.push_input(event)
	await _frames(2)
