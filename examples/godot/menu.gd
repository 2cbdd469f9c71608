extends CanvasLayer
## Pauses the game, and lists its saves.

@export var saver: SceneSaver

## The game as it was before the menu covered it.
var _picture: Image


func _input(event: InputEvent) -> void:
	if event.is_action_pressed("ui_cancel") and visible:
		close()
	elif event.is_action_pressed("ui_cancel"):
		open()


func open() -> void:
	if DisplayServer.get_name() != "headless":
		_picture = get_viewport().get_texture().get_image()
	get_tree().paused = true
	show()
	_list()
	%Save.grab_focus()


func close() -> void:
	get_tree().paused = false
	hide()


func _list() -> void:
	for button in %Slots.get_children():
		button.queue_free()
	for slot in SceneSaver.list_slots():
		var button := Button.new()
		var summary := "Coins %s, after %s s" % [slot.meta.get("coins"), slot.meta.get("seconds")]
		button.text = "%s\n%s" % [slot.name, "Damaged" if slot.error else summary]
		button.icon = slot.thumbnail
		button.alignment = HORIZONTAL_ALIGNMENT_LEFT
		button.pressed.connect(_load.bind(slot.name))
		%Slots.add_child(button)


func _load(slot: String) -> void:
	if await saver.load_slot(slot) == OK:
		close()


func _on_save_pressed() -> void:
	var number := 1
	while SceneSaver.has_slot("Slot %d" % number):
		number += 1
	saver.save_slot("Slot %d" % number, {}, _picture)
	await saver.saved
	_list()


func _on_restart_pressed() -> void:
	close()
	get_tree().reload_current_scene()
