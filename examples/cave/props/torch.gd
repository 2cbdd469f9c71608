extends Node3D

@export var fuel := 10.0
@export var opens: Node3D
