class_name Hobgoblin
extends Node2D

signal died

@export var hp := 30.0
@export var target: Node
@export var armour := 3

var hp_when_ready := 0.0
var unsaved := 0


func _ready() -> void:
	hp_when_ready = hp
