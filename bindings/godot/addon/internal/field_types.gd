@tool
extends RefCounted
## The type of the field that holds a variable, so that the shell can compare it and checks a `set`.

const _TYPES := {
	TYPE_BOOL: "bool",
	TYPE_INT: "i64",
	TYPE_FLOAT: "f64",
	TYPE_STRING: "string",
	TYPE_STRING_NAME: "string",
	TYPE_NODE_PATH: "string",
	TYPE_VECTOR2: "vec2",
	TYPE_VECTOR3: "vec3",
	TYPE_VECTOR4: "vec4",
	TYPE_VECTOR2I: "i32[2]",
	TYPE_VECTOR3I: "i32[3]",
	TYPE_VECTOR4I: "i32[4]",
	TYPE_RECT2: "vec4",
	TYPE_RECT2I: "i32[4]",
	TYPE_PLANE: "vec4",
	TYPE_QUATERNION: "quat",
	TYPE_COLOR: "vec4",
	TYPE_AABB: "f32[6]",
	TYPE_TRANSFORM2D: "f32[6]",
	TYPE_BASIS: "f32[9]",
	TYPE_TRANSFORM3D: "f32[12]",
	TYPE_PROJECTION: "mat4",
	TYPE_PACKED_BYTE_ARRAY: "bytes",
	TYPE_PACKED_INT32_ARRAY: "i32[]",
	TYPE_PACKED_INT64_ARRAY: "i64[]",
	TYPE_PACKED_FLOAT32_ARRAY: "f32[]",
	TYPE_PACKED_FLOAT64_ARRAY: "f64[]",
	TYPE_PACKED_STRING_ARRAY: "string[]",
	TYPE_PACKED_VECTOR2_ARRAY: "vec2[]",
	TYPE_PACKED_VECTOR3_ARRAY: "vec3[]",
	TYPE_PACKED_VECTOR4_ARRAY: "vec4[]",
	TYPE_PACKED_COLOR_ARRAY: "vec4[]",
}


## [param property] is from [method Object.get_property_list]. [param element] is an array's type.
static func of(property: Dictionary, element: int) -> String:
	if property.type == TYPE_ARRAY and _TYPES.has(element):
		return _TYPES[element] + "[]"
	if property.type == TYPE_OBJECT and _is_node_class(property["class_name"]):
		return "entity"
	return _TYPES.get(property.type, "any")


static func _is_node_class(name: StringName) -> bool:
	for known in ProjectSettings.get_global_class_list():
		if known["class"] == name:
			return _is_node_class(known.base)
	return ClassDB.class_exists(name) and ClassDB.is_parent_class(name, &"Node")
