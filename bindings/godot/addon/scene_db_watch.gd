@tool
class_name SceneDBWatch
extends RefCounted
## A live query, from [method SceneDB.watch].
##
## Once a frame it reports how commits, from any process, have changed its selector's matches. The
## first report has them all as [signal entered].

## These entities match now, and did not.
signal entered(ids: PackedInt64Array)
## These no longer match. They may have been destroyed.
signal left(ids: PackedInt64Array)
## These still match, and something about them changed.
signal changed(ids: PackedInt64Array)
## The query cannot go on, as when its database was closed.
signal failed(reason: String)

var _native: SceneDBNativeWatch


func _init(native: SceneDBNativeWatch = null) -> void:
	_native = native
	var tree := Engine.get_main_loop() as SceneTree
	if tree:
		tree.process_frame.connect(poll)


## Reports now, without waiting for the next frame.
func poll() -> void:
	var found: Variant = _native.step() if _native else null
	if found is Dictionary:
		stop()
		failed.emit(found.message)
	elif found != null:
		var signals: Array[Signal] = [entered, left, changed]
		for i in signals.size():
			if found[i]:
				signals[i].emit(found[i])


func stop() -> void:
	_native = null
