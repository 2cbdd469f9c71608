extends Node2D

@export var hp := 100
@export var speed := 1.5
@export var title := "goblin"
@export var home := Vector2()
@export var angry := false


## JSON has no vectors.
func to_json() -> Dictionary:
	return {
		"scene": scene_file_path,
		"parent": get_parent().get_path(),
		"name": name,
		"x": position.x,
		"y": position.y,
		"rotation": rotation,
		"hp": hp,
		"speed": speed,
		"title": title,
		"home_x": home.x,
		"home_y": home.y,
		"angry": angry,
	}


func from_json(saved: Dictionary) -> void:
	name = saved["name"]
	position = Vector2(saved["x"], saved["y"])
	rotation = saved["rotation"]
	hp = saved["hp"]
	speed = saved["speed"]
	title = saved["title"]
	home = Vector2(saved["home_x"], saved["home_y"])
	angry = saved["angry"]


func to_variant() -> Dictionary:
	return {
		"scene": scene_file_path,
		"parent": get_parent().get_path(),
		"name": name,
		"transform": transform,
		"hp": hp,
		"speed": speed,
		"title": title,
		"home": home,
		"angry": angry,
	}
