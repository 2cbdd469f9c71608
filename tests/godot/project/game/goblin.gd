extends Node2D

signal died

@export var hp := 30
@export var target: Node
@export var mood := "calm"

var hp_when_ready := 0
var unsaved := 0


func _ready() -> void:
	hp_when_ready = hp
