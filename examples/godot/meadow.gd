extends Node2D
## Gather the coins, and fight off the goblins that keep coming.

const GOBLIN := preload("goblin.tscn")
const MOST_GOBLINS := 8

@export var seconds_played := 0.0
@export var next_goblin_at := 4.0

@onready var _saver: SceneSaver = $SceneSaver
@onready var _hero: Hero = $Hero


func _process(delta: float) -> void:
	seconds_played += delta
	if seconds_played >= next_goblin_at:
		next_goblin_at += 4
		_send_goblin()
	_saver.meta = {"coins": _hero.coins, "seconds": int(seconds_played)}
	%Status.text = "Hearts %d    Coins %d" % [_hero.hearts, _hero.coins]
	if _hero.hearts <= 0:
		$Menu.open()


func _unhandled_key_input(event: InputEvent) -> void:
	if event.is_pressed() and event.keycode == KEY_F5:
		_saver.save_slot("Quick save")
	elif event.is_pressed() and event.keycode == KEY_F9:
		_saver.load_slot("Quick save")


func _draw() -> void:
	var random := RandomNumberGenerator.new()
	random.seed = 1
	for i in 160:
		var tuft := Vector2(random.randf() * 960, random.randf() * 540)
		for lean: float in [-4, 0, 4]:
			draw_line(tuft, tuft + Vector2(lean, -8), Color(0.28, 0.45, 0.3), 2)


func _send_goblin() -> void:
	if $Goblins.get_child_count() < MOST_GOBLINS:
		var goblin: Goblin = GOBLIN.instantiate()
		goblin.position = Vector2(960 * (randi() % 2), randf() * 540)
		goblin.prey = _hero
		$Goblins.add_child(goblin, true)


func _on_saved(slot: String) -> void:
	%Notice.text = "Saved: " + slot


func _on_failed(_slot: String, reason: String) -> void:
	%Notice.text = reason
