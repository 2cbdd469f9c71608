class_name Goblin
extends Node2D

const COIN := preload("coin.tscn")

@export var hp := 24
@export var speed := 45.0
@export var prey: Hero


func _process(delta: float) -> void:
	if hp <= 0:
		var coin: Node2D = COIN.instantiate()
		coin.position = position
		get_node("/root/Meadow/Coins").add_child(coin, true)
		queue_free()
	elif prey:
		position = position.move_toward(prey.position, speed * delta)
		if position.distance_to(prey.position) < 24:
			prey.hearts -= 1
			hurt(0, prey.position)
	queue_redraw()


func hurt(damage: int, from: Vector2) -> void:
	hp -= damage
	position += from.direction_to(position) * 70


func _draw() -> void:
	draw_colored_polygon([Vector2(-24, -12), Vector2(24, -12), Vector2(0, 10)], Color.YELLOW_GREEN)
	draw_circle(Vector2.ZERO, 14, Color.YELLOW_GREEN)
	for side: float in [-5, 5]:
		draw_circle(Vector2(side, -3), 2.5, Color.DARK_RED)
	draw_rect(Rect2(-18, -25, 1.5 * hp, 4), Color.TOMATO)
