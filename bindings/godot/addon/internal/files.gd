@tool
extends RefCounted
## What the library needs to reach one of the engine's files.


## In the form that the extension gives its own.
static func failure(status: String, message: String) -> Dictionary:
	return {"status": status, "message": message}


static func seal_key(key: String) -> PackedByteArray:
	return key.sha256_buffer() if key else PackedByteArray()


## Gives [param reader] a source. Only the engine can read a file in a pack, so that goes as bytes.
static func read(reader: Callable, path: String, key: String, allow_unsealed: bool) -> Variant:
	if not FileAccess.file_exists(path):
		return failure("SCN_NO_FILE", "there is no file %s" % path)
	if path.begins_with("res://"):
		var bytes := FileAccess.get_file_as_bytes(path)
		return reader.call(path, bytes, seal_key(key), allow_unsealed)
	return reader.call(ProjectSettings.globalize_path(path), null, seal_key(key), allow_unsealed)
