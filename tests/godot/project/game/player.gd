class_name Player
extends CharacterBody2D

@export var gold := 0
@export var bag: Array[Item] = []
@export var held: Resource

var stamina := 1.0
var notes := {}
var loads := 0


func _persist_properties() -> Array:
	return ["velocity", "stamina"]


func _save_state() -> Dictionary:
	return {"notes": notes}


func _load_state(state: Dictionary) -> void:
	notes = state.notes


func _after_load() -> void:
	loads += 1
