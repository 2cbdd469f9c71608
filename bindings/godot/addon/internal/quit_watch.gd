extends Node
## Tells of the game's end while the whole tree still stands.
##
## The root's newest child is the first to leave, so this node keeps making itself that.

signal quitting

var _root: Window
var _is_moving := false


func _init(root: Window) -> void:
	_root = root
	root.child_entered_tree.connect(_on_child_entered)
	_on_child_entered(null)


func _exit_tree() -> void:
	if not _is_moving and not is_queued_for_deletion():
		quitting.emit()


func _on_child_entered(child: Node) -> void:
	if not (child and child.get_script() == get_script()):
		_become_newest.call_deferred()


func _become_newest() -> void:
	_is_moving = true
	if get_parent():
		_root.remove_child(self)
	_root.add_child(self, false, INTERNAL_MODE_BACK)
	_is_moving = false
