extends Node2D

var deaths: Array[String] = []


func _on_died(who: String) -> void:
	deaths.append(who)
