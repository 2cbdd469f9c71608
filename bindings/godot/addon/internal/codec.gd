@tool
extends RefCounted
## The hooks of native/values.h: how objects and the types of containers are stored.

signal skipped(reason: String)

const Assets := preload("assets.gd")

const _PLAIN_CLASSES: Array[String] = ["Resource", "RefCounted"]
## The engine's classes that a save may make. Others could hold code, as scripts, shaders, scenes
## and animations do, or reach files and the network.
const _DATA_CLASSES: Array[StringName] = [
	&"AtlasTexture",
	&"BaseMaterial3D",
	&"BitMap",
	&"CanvasItemMaterial",
	&"Curve",
	&"Curve2D",
	&"Curve3D",
	&"FastNoiseLite",
	&"Gradient",
	&"GradientTexture1D",
	&"GradientTexture2D",
	&"Image",
	&"InputEvent",
	&"LabelSettings",
	&"PhysicsMaterial",
	&"PrimitiveMesh",
	&"RandomNumberGenerator",
	&"Shape2D",
	&"Shape3D",
	&"StyleBox",
]

var assets := Assets.new()

## Those that have been brought back, so that what was shared is shared again.
var _objects := {}
var _variables := {}
var _reported := {}


## Says so once, however many nodes it concerns.
func skip(reason: String) -> void:
	if not _reported.has(reason):
		_reported[reason] = true
		skipped.emit(reason)


func refuse(object: Object, property: StringName) -> void:
	var script := object.get_script() as Script
	var kind := script.resource_path if script else object.get_class()
	skip("%s of %s does not take the stored value" % [property, kind])


## For a variable whose type has changed. Null if more than a fraction would be lost.
func convert_to(value: Variant, type: int) -> Variant:
	if value == null or value is Object:
		return null
	var converted: Variant = type_convert(value, type)
	var is_number: bool = (value is float or value is int) and type in [TYPE_INT, TYPE_FLOAT]
	return converted if is_number or type_convert(converted, typeof(value)) == value else null


func forget_objects() -> void:
	_objects.clear()
	assets.release()


# ---- Objects ----


func describe_object(object: Object, is_first: bool) -> Dictionary:
	var script := object.get_script() as Script
	var path: String = object.resource_path if object is Resource else ""
	if Assets.is_in_project(path) and not (script and "::" in path):
		return {"$type": "Asset", "path": path, "uid": assets.note(path)}
	var source := script.resource_path if script else ""
	if not _is_data(object.get_class()) or (script and not Assets.is_in_project(source)):
		var kind := "a class that has no file in the project" if script else object.get_class()
		skip("an object of %s cannot be saved by its values" % kind)
		return {"$type": "Unsaved"}
	var description := {"$type": "Object", "$id": object.get_instance_id()}
	description["$script" if script else "$class"] = source if script else object.get_class()
	assets.note(source)
	if is_first:
		var variables := _variables_of(object)
		for variable: String in variables:
			var value: Variant = object.get(variable)
			description[variable] = _untyped(value) if variables[variable].is_typed else value
	return description


func object_from(description: Dictionary) -> Object:
	match description.get("$type"):
		"Asset":
			return _asset_from(str(description.get("path")), str(description.get("uid", "")))
		"Object":
			var object := _object_for(description)
			if object:
				_fill(object, description)
			return object
	return null


func _asset_from(path: String, uid: String) -> Resource:
	if uid:
		assets.uids[path.get_slice("::", 0)] = uid
	var asset := assets.fetch(path)
	if not asset:
		skip("%s is not a resource of this project" % path)
	return asset


func _object_for(description: Dictionary) -> Object:
	var source := str(description.get("$script", ""))
	var type := str(description.get("$class", ""))
	var identity := [description.get("$id"), source, type]
	if identity[0] == null or not _objects.has(identity):
		_objects[identity] = _make(source, type)
	return _objects[identity]


func _make(source: String, type: String) -> Object:
	var script := assets.fetch(source) as Script
	if script and _is_data(script.get_instance_base_type()) and Assets.can_make(script):
		return script.new()
	if not source and _is_data(type) and ClassDB.can_instantiate(type):
		return ClassDB.instantiate(type)
	skip("%s is not a class of this project that a load can make" % (source if source else type))
	return null


func _fill(object: Object, description: Dictionary) -> void:
	var rest := _set_variables(object, description)
	# One of the engine's properties can bring others, as a material's transparency does.
	if rest:
		rest = _set_variables(object, rest)
	if object.get_class() in _PLAIN_CLASSES:
		for variable: Variant in rest:
			skip("%s no longer has the variable %s" % [description.get("$script"), variable])


## Gives the values that it has no variables for.
func _set_variables(object: Object, values: Dictionary) -> Dictionary:
	var rest := values.duplicate()
	for key: String in ["$type", "$id", "$script", "$class"]:
		rest.erase(key)
	var variables := _variables_of(object)
	for variable: String in variables:
		if rest.erase(variable):
			_set_variable(object, variable, variables[variable], values[variable])
	return rest


func _set_variable(object: Object, variable: String, declared: Dictionary, value: Variant) -> void:
	if declared.is_typed:
		value = conform(value, object.get(variable))
	elif declared.type in [TYPE_NIL, TYPE_OBJECT, typeof(value)]:
		object.set(variable, value)
		return
	else:
		value = convert_to(value, declared.type)
	if value == null:
		refuse(object, variable)
	else:
		object.set(variable, value)


func _is_data(type: String) -> bool:
	if type in _PLAIN_CLASSES:
		return true
	for allowed in _DATA_CLASSES:
		if ClassDB.class_exists(type) and ClassDB.is_parent_class(type, allowed):
			return true
	return false


## Gives each name, the type that a script declares for it, and whether that is a typed container.
## Which properties the engine's classes store depends on their values.
func _variables_of(object: Object) -> Dictionary:
	var kind := [object.get_class(), object.get_script()]
	if not _variables.has(kind) or kind[0] not in _PLAIN_CLASSES:
		var found := {}
		for property in object.get_property_list():
			var name: String = property.name
			var is_own: bool = property.usage & PROPERTY_USAGE_SCRIPT_VARIABLE
			var is_general := name == "script" or name.begins_with("resource_") or "metadata/" in name
			if is_own or (property.usage & PROPERTY_USAGE_STORAGE and not is_general):
				var type: int = property.type if is_own else TYPE_NIL
				found[name] = {"type": type, "is_typed": is_declared_typed(object, property)}
		# The engine lists them as not stored, and a seed resets the state.
		if object is RandomNumberGenerator:
			var plain := {"type": TYPE_INT, "is_typed": false}
			found.merge({"seed": plain, "state": plain})
		_variables[kind] = found
	return _variables[kind]


# ---- Typed containers ----


## A variable that is only declared as an Array may hold a typed one just now, but it has no hint.
func is_declared_typed(object: Object, property: Dictionary) -> bool:
	if property.type not in [TYPE_ARRAY, TYPE_DICTIONARY] or property.hint_string.is_empty():
		return false
	var value: Variant = object.get(property.name)
	var can_be_typed: bool = value is Dictionary and Engine.get_version_info().hex >= 0x040400
	return (value is Array or can_be_typed) and value.is_typed()


func _untyped(container: Variant) -> Variant:
	var plain: Variant = type_convert(null, typeof(container))
	plain.assign(container)
	return plain


## For the elements, or for the keys and then the values: a type, a class and a script.
func describe_typing(of: Variant) -> Array:
	if of is Array:
		return [of.get_typed_builtin(), of.get_typed_class_name(), of.get_typed_script()]
	return [
		of.get_typed_key_builtin(),
		of.get_typed_key_class_name(),
		of.get_typed_key_script(),
		of.get_typed_value_builtin(),
		of.get_typed_value_class_name(),
		of.get_typed_value_script(),
	]


func typed_from(description: Dictionary) -> Variant:
	var value: Variant = description.get("value")
	var of: Variant = description.get("of")
	if not (value is Array or value is Dictionary) or not _is_typing(of, 3 if value is Array else 6):
		return null
	if value is Array:
		return conform(value, Array([], of[0], of[1], of[2]))
	# Godot 4.3 has no such constructor, and would refuse a script that named it.
	var constructor := Expression.new()
	constructor.parse("Dictionary({}, of[0], of[1], of[2], of[3], of[4], of[5])", ["of"])
	var empty: Variant = constructor.execute([of], null, false)
	return value if constructor.has_execute_failed() else conform(value, empty)


## Gives a container the types of another. Null if its contents do not allow that.
func conform(value: Variant, model: Variant) -> Variant:
	if typeof(value) != typeof(model) or not (value is Array or value is Dictionary):
		return null
	var typed: Variant = model.duplicate()
	typed.clear()
	if typed is Array and typed.get_typed_builtin() == TYPE_OBJECT:
		value = value.map(_element_for.bind(typed))
	typed.assign(value)
	return typed if typed.size() == value.size() else null


## One item that a patch has given another class must not cost a whole inventory.
func _element_for(element: Variant, array: Array) -> Object:
	var script: Script = array.get_typed_script()
	var type := array.get_typed_class_name()
	if element == null:
		return null
	if element is Object and element.is_class(type):
		if not script or is_instance_of(element, script):
			return element
	skip("an array of %s does not take a stored element" % (script.resource_path if script else type))
	return null


func _is_typing(of: Variant, size: int) -> bool:
	if not of is Array or of.size() != size:
		return false
	for i in range(0, size, 3):
		if not (of[i] is int and of[i] >= 0 and of[i] < TYPE_MAX and of[i + 1] is StringName):
			return false
		if not (of[i + 2] == null or of[i + 2] is Script):
			return false
	return true
