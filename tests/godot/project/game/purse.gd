extends Resource

@export var coins := 0

var gold: int:
	get: return coins
	set(value): coins = value
