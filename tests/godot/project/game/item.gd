class_name Item
extends Resource

@export var title := ""
@export var count := 1
@export var contents: Array[Resource] = []

var maker: Node
