# Prints, as JSON, each node and resource class of the engine that runs it, for make.py.
# Godot 3 and 4 both run it, so it keeps to what their languages share.
extends SceneTree


func evaluate(code, value):
	var expression = Expression.new()
	expression.parse(code, ["value"])
	return expression.execute([value])


func describe(name, is_old):
	var made = {"name": name, "base": ClassDB.get_parent_class(name), "own": [], "values": {}}
	for property in ClassDB.class_get_property_list(name, true):
		made["own"].append([property["name"], property["type"], property["usage"]])
	if not ClassDB.call("can_instance" if is_old else "can_instantiate", name):
		return made
	var object = ClassDB.call("instance" if is_old else "instantiate", name)
	if object == null:
		return made
	for property in ClassDB.class_get_property_list(name):
		var value = null if property["type"] in [TYPE_NIL, TYPE_OBJECT] else object.get(property["name"])
		made["values"][property["name"]] = evaluate("var2str(value)" if is_old else "var_to_str(value)", value)
	return made


func _init():
	var is_old = Engine.get_version_info()["major"] < 4
	var json = Engine.get_singleton("JSON") if is_old else ClassDB.call("instantiate", "JSON")
	for name in ClassDB.get_class_list():
		var is_wanted = ClassDB.is_parent_class(name, "Node") or ClassDB.is_parent_class(name, "Resource")
		if is_wanted and not "Editor" in name:
			print("CLASS ", json.call("print" if is_old else "stringify", describe(name, is_old)))
	quit()
