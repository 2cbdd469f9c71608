@tool
extends "codec.gd"
## Tells the extension what to store of each kind of node, and defines the components for it.

enum Purpose { SAVE, LOAD, LINK }

## As in native/mirror.h.
enum { _TYPED = 1, _EXPORTED = 2, _OPTIONAL = 4, _STATE = 8 }

const FieldTypes := preload("field_types.gd")

const _MOST_FIELDS := 256
const _RESERVED := [
	"Transform", "PostTransform", "GodotNode", "GodotOrigin", "GodotPose", "GodotState"
]
## Unlike a position, these mean the same in a window of another size.
const _CONTROL_PLACE := [
	"offset_left", "offset_top", "offset_right", "offset_bottom", "rotation", "scale"
]

var purpose: Purpose
## Their names, by script. A save keeps them, so a patch may rename a script or its class.
var components := {}

var _db: SceneDB
var _schema := {}


class Field:
	var component: String
	var name: String
	var type := "any"
	var variant_type := TYPE_NIL
	var element := TYPE_NIL
	var flags := 0


## Leaves the game's own random numbers alone.
static func random_number() -> int:
	var generator := RandomNumberGenerator.new()
	return generator.randi() << 31 ^ generator.randi()


func _init(db: SceneDB, for_purpose: Purpose) -> void:
	_db = db
	purpose = for_purpose


## Gives the class, the script and the fields, or the reason for a failure.
func plan_for(node: Node, with_state: bool) -> Variant:
	var script := node.get_script() as Script
	var source := script.resource_path if script else ""
	var planned := []
	if purpose != Purpose.LOAD:
		assets.note(source)
	if with_state and not (node is SceneSaver or node is SceneLink):
		_schema = _db.get_schema()
		var fields := _fields_of(node, script)
		if purpose != Purpose.LOAD and _define(fields) != OK:
			return _db.error_message
		for field in fields:
			if _schema.get(field.component, {}).has(field.name):
				planned.append(
					[field.component, field.name, field.variant_type, field.element, field.flags]
				)
	return [node.get_class(), source, planned]


## An edit through the link changes the game's own object, which others may share.
func _object_for(description: Dictionary) -> Object:
	var id: Variant = description.get("$id")
	if purpose == Purpose.LINK and id is int and is_instance_id_valid(id):
		var object := instance_from_id(id)
		var actual := describe_object(object, false)
		var agrees := func(key: String) -> bool: return str(actual.get(key)) == str(description.get(key))
		if ["$type", "$script", "$class"].all(agrees):
			return object
	return super(description)


# ---- Which fields ----


func _fields_of(node: Node, script: Script) -> Array[Field]:
	var properties := {}
	var own := {}
	var wanted := PROPERTY_USAGE_SCRIPT_VARIABLE
	if purpose != Purpose.LINK:
		wanted |= PROPERTY_USAGE_STORAGE
	for property in node.get_property_list():
		properties[property.name] = property
	for property: Dictionary in script.get_script_property_list() if script else []:
		if property.usage & wanted == wanted and properties.has(property.name):
			own[property.name] = true
	# The editor runs only the scripts that ask for it.
	var is_running := script and script.can_instantiate()
	if is_running and node.has_method("_persist_properties"):
		_add_listed(own, node.call("_persist_properties"), properties, node)
	var listed := {}
	_add_listed(listed, node.get_meta("persist_properties", []), properties, node)
	_add_listed(listed, _CONTROL_PLACE if node is Control else [], properties, node)

	var fields: Array[Field] = []
	for name: String in own:
		fields.append(_field_for(node, properties[name], _component_of(script)))
	for name: String in listed:
		if not own.has(name):
			fields.append(_listed_field(node, properties[name]))
	if purpose != Purpose.LINK and node.has_method("_save_state") and node.has_method("_load_state"):
		fields.append(_new_field("GodotState", "value"))
		fields[-1].flags = _STATE
	return fields


func _add_listed(names: Dictionary, listed: Variant, properties: Dictionary, node: Node) -> void:
	for name: Variant in listed if listed is Array or listed is PackedStringArray else [listed]:
		if properties.has(str(name)):
			names[str(name)] = true
		else:
			skip("%s lists the property %s, which it does not have" % [node.name, name])


func _field_for(node: Node, property: Dictionary, component: String) -> Field:
	var field := _new_field(component, property.name)
	if is_declared_typed(node, property):
		field.flags |= _TYPED
		if property.type == TYPE_ARRAY:
			field.element = node.get(property.name).get_typed_builtin()
	field.type = FieldTypes.of(property, field.element)
	if property.type != TYPE_OBJECT:
		field.variant_type = property.type
	if property.usage & PROPERTY_USAGE_STORAGE and property.usage & PROPERTY_USAGE_SCRIPT_VARIABLE:
		field.flags |= _EXPORTED
	return field


## Nodes of one class may list different properties, so each of those can be absent.
func _listed_field(node: Node, property: Dictionary) -> Field:
	var field := _field_for(node, property, node.get_class())
	if property.usage & PROPERTY_USAGE_SCRIPT_VARIABLE or field.type in ["any", "entity"]:
		field.type = "any"
		field.variant_type = TYPE_NIL
		field.element = TYPE_NIL
	else:
		field.type += "?"
	field.flags |= _OPTIONAL
	return field


## What one component has no room for goes into Name_2, and so on.
func _new_field(component: String, name: String) -> Field:
	var field := Field.new()
	field.name = name
	field.component = component
	var number := 1
	while true:
		var taken: Dictionary = _schema.get_or_add(field.component, {})
		if taken.has(name) or taken.size() < _MOST_FIELDS:
			if purpose != Purpose.LOAD:
				taken.get_or_add(name, "")
			break
		number += 1
		field.component = "%s_%d" % [component, number]
	return field


func _component_of(script: Script) -> String:
	var source := script.resource_path
	if not components.has(source):
		var stem := String(script.get_global_name())
		if stem.is_empty():
			stem = source.get_slice("::", 0).get_file().get_basename().to_pascal_case()
		stem = stem.validate_node_name().replace("`", "_") if stem else "Script"
		var name := stem
		var number := 1
		while not _is_free(name):
			number += 1
			name = "%s%d" % [stem, number]
		components.erase(components.find_key(name))
		components[source] = name
	return components[source]


## A script that has gone leaves its component to another of its name.
func _is_free(name: String) -> bool:
	if name in _RESERVED or ClassDB.is_parent_class(name, "Node"):
		return false
	var holder: Variant = components.find_key(name)
	if holder != null:
		var file: String = holder.get_slice("::", 0)
		return Assets.is_in_project(file) and not ResourceLoader.exists(file)
	return _schema.has(name) or not _is_known("`%s`" % name)


## What a migration has renamed is no longer in the schema, but statements still know its name.
func _is_known(name: String) -> bool:
	return _db.execute("find * select %s limit 0" % name) == OK


# ---- Defining them ----


## A field whose variable has changed its type is made anew. The nodes have its values by then.
func _define(fields: Array[Field]) -> Error:
	var statements := PackedStringArray()
	for field in fields:
		var stored: String = _schema[field.component][field.name]
		if stored == field.type:
			continue
		var component := "`%s`" % field.component
		var name := "`%s`" % field.name
		if stored:
			statements.append("alter %s drop %s" % [component, name])
		elif _is_known(component + "." + name):
			# Only a renaming takes a former name from the field that had it.
			var spare := "new_%d" % absi(random_number())
			statements.append("alter %s add %s: %s" % [component, spare, field.type])
			statements.append("alter %s rename %s to %s" % [component, spare, name])
		statements.append("component %s { %s: %s }" % [component, name, field.type])
	return _db.transaction(_db.execute.bind("\n".join(statements))) if statements else OK
