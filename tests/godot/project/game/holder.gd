extends Node
## A variable of each type, named after it.

@export var a_bool: bool
@export var a_int: int
@export var a_float: float
@export var a_String: String
@export var a_StringName: StringName
@export var a_NodePath: NodePath
@export var a_Vector2: Vector2
@export var a_Vector2i: Vector2i
@export var a_Rect2: Rect2
@export var a_Rect2i: Rect2i
@export var a_Vector3: Vector3
@export var a_Vector3i: Vector3i
@export var a_Transform2D: Transform2D
@export var a_Vector4: Vector4
@export var a_Vector4i: Vector4i
@export var a_Plane: Plane
@export var a_Quaternion: Quaternion
@export var a_AABB: AABB
@export var a_Basis: Basis
@export var a_Transform3D: Transform3D
@export var a_Projection: Projection
@export var a_Color: Color
@export var a_Dictionary: Dictionary
@export var a_Array: Array
@export var a_PackedByteArray: PackedByteArray
@export var a_PackedInt32Array: PackedInt32Array
@export var a_PackedInt64Array: PackedInt64Array
@export var a_PackedFloat32Array: PackedFloat32Array
@export var a_PackedFloat64Array: PackedFloat64Array
@export var a_PackedStringArray: PackedStringArray
@export var a_PackedVector2Array: PackedVector2Array
@export var a_PackedVector3Array: PackedVector3Array
@export var a_PackedColorArray: PackedColorArray
@export var a_PackedVector4Array: PackedVector4Array
@export var integers: Array[int]
@export var points: Array[Vector2]
@export var lists: Array[Array]
@export var nodes: Array[Node]
@export var prices: Dictionary[StringName, float]

var anything: Variant


func _persist_properties() -> Array:
	return ["anything"]
