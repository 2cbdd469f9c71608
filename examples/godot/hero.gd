class_name Hero
extends Node2D

const REACH := 64.0

@export var hearts := 5
@export var coins := 0
@export var speed := 220.0

var _swing := 0.0


func _process(delta: float) -> void:
	position += Input.get_vector("ui_left", "ui_right", "ui_up", "ui_down") * speed * delta
	position = position.clamp(Vector2.ZERO, Vector2(960, 540))
	_swing = maxf(0, _swing - 4 * delta)
	if Input.is_action_just_pressed("ui_accept") and _swing == 0:
		_swing = 1
		for goblin: Goblin in _within(REACH, "enemies"):
			goblin.hurt(8, position)
	for coin in _within(26, "coins"):
		coins += 1
		coin.queue_free()
	queue_redraw()


func _draw() -> void:
	draw_circle(Vector2.ZERO, REACH, Color(1, 1, 1, 0.4 * _swing))
	draw_line(Vector2(14, 6), Vector2(30, -22), Color.GAINSBORO, 4)
	draw_circle(Vector2.ZERO, 16, Color.CORNFLOWER_BLUE)
	draw_circle(Vector2(0, -18), 10, Color.BISQUE)


func _within(distance: float, group: String) -> Array[Node]:
	var is_near := func(node: Node2D) -> bool: return position.distance_to(node.position) < distance
	return get_tree().get_nodes_in_group(group).filter(is_near)
