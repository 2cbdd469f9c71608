@tool
class_name SceneDBUndoStack
extends RefCounted
## Undo and redo, from [method SceneDB.open_undo_stack].
##
## Each commit through that [SceneDB] is a step. What other processes commit is never undone. The
## reason for a failure is in [member SceneDB.error_message].

## What to do where someone else has changed the same thing since.
enum Resolution {
	REFUSE,  ## Fail, and change nothing.
	KEEP,  ## Leave that thing as it is now.
	REPLACE,  ## Change it anyway.
}

var _db: SceneDB
var _native: SceneDBNativeUndo


func _init(db: SceneDB = null, native: SceneDBNativeUndo = null) -> void:
	_db = db
	_native = native


## The commits from here to [method end_step] become one step, as those of a drag should.
func begin_step(label := "") -> Error:
	return _db._check(_native.begin_step(label))


func end_step() -> Error:
	return _db._check(_native.end_step())


## Takes back the last [param count] steps, all or none.
func undo(count := 1, on_conflict := Resolution.REFUSE) -> Error:
	return _db._check(_native.travel(false, count, on_conflict))


## Does undone steps again. Any other commit forgets them.
func redo(count := 1, on_conflict := Resolution.REFUSE) -> Error:
	return _db._check(_native.travel(true, count, on_conflict))


## One for each step that can be undone, starting with the next.
func get_undo_labels() -> PackedStringArray:
	return _native.labels(false)


## One for each step that can be redone, starting with the next.
func get_redo_labels() -> PackedStringArray:
	return _native.labels(true)


## Forgets every step.
func clear() -> Error:
	return _db._check(_native.clear())
