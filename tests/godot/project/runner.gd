extends Node
## Takes a suite's name and, after it, a function's. Without one it runs every `test_` function.


func _ready() -> void:
	await get_tree().process_frame
	get_tree().current_scene = null
	var arguments := OS.get_cmdline_user_args()
	var script: Script = load("res://suites/%s.gd" % arguments[0])
	var names: Array = arguments.slice(1, 2)
	if names.is_empty():
		for method in script.get_script_method_list():
			if method.name.begins_with("test_"):
				names.append(method.name)
	for function: String in names:
		print("run ", function)
		var suite: Suite = script.new()
		add_child(suite)
		await suite.call(function)
		if not suite.ends_in_play:
			suite.stop()
			suite.queue_free()
			await get_tree().process_frame
			await get_tree().process_frame
	print("ran %d" % names.size())
	get_tree().quit()
