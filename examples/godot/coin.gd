extends Node2D


func _draw() -> void:
	draw_circle(Vector2.ZERO, 10, Color.DARK_GOLDENROD)
	draw_circle(Vector2.ZERO, 7, Color.GOLD)
