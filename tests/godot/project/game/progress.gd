extends Node

@export var chapter := 1


func _ready() -> void:
	add_to_group("persist")
