extends Suite

const BASIS := Basis(Vector3(1, 2, 3), Vector3(4, 5, 6), Vector3(7, 8, 0.1))


func _samples() -> Array:
	return [
		true,
		-9223372036854775807 - 1,
		9007199254740993,
		0.1,
		2.0,
		INF,
		NAN,
		"",
		"\ufeffГоблин \"'`\\\n 🗡",
		&"name",
		^"../Enemies/Grub:position:x",
		Vector2(0.1, -INF),
		Vector2i(-2147483648, 2147483647),
		Rect2(1, 2, 3, 4.1),
		Rect2i(1, 2, 3, 4),
		Vector3(1, 2, 3.3),
		Vector3i(1, 2, 3),
		Transform2D(0.3, Vector2(2, 3), 0.1, Vector2(5, 6)),
		Vector4(1, 2, 3, 4.4),
		Vector4i(1, 2, 3, 4),
		Plane(1, 2, 3, 4),
		Quaternion(1, 2, 3, 4),
		AABB(Vector3(1, 2, 3), Vector3(4, 5, 6)),
		BASIS,
		Transform3D(BASIS, Vector3(9, 10, 11)),
		Projection.create_perspective(60, 1.5, 0.1, 100),
		Color(0.1, 2, 0.3, 0.4),
		{},
		{"b": 1, "a": 2.0, &"c": [3], 7: null},
		{Vector2i(1, 2): "cell", 1.5: true, null: 0, [1]: {}, false: 1},
		{"$type": "Asset", "$keys": 1, "path": "res://game/sword.tres"},
		{1: Color.RED, 2: Vector2.ONE} as Dictionary,
		Dictionary({1: "a"}, TYPE_INT, &"", null, TYPE_STRING, &"", null),
		[],
		[1, 1.0, "1", &"1", null, [[Vector3.UP]]],
		[1, 2] as Array[int],
		[] as Array[Color],
		PackedByteArray(),
		PackedByteArray([0, 255]),
		PackedInt32Array([-1, 2]),
		PackedInt64Array([1 << 60]),
		PackedFloat32Array([0.1]),
		PackedFloat64Array([0.1]),
		PackedStringArray(["a", ""]),
		PackedVector2Array([Vector2(1, 0.1)]),
		PackedVector3Array([Vector3(1, 2, 0.1)]),
		PackedColorArray([Color.PLUM]),
		PackedVector4Array([Vector4(1, 2, 3, 0.1)]),
	]


func _holder(node_name := "Holder") -> Node:
	var holder: Node = load("res://game/holder.gd").new()
	holder.name = node_name
	holder.add_to_group("persist")
	level.add_child(holder)
	return holder


func _item(title: String) -> Item:
	var item := Item.new()
	item.title = title
	return item


func test_the_samples_cover_every_ordinary_type() -> void:
	var types := _samples().map(func(sample: Variant) -> int: return typeof(sample))
	for type in range(TYPE_BOOL, TYPE_MAX):
		var is_ordinary := type not in [TYPE_RID, TYPE_OBJECT, TYPE_CALLABLE, TYPE_SIGNAL]
		same(type in types, is_ordinary, type_string(type))


func test_every_type_typed_untyped_and_nested() -> void:
	play()
	var samples := _samples()
	for i in samples.size():
		var holder := _holder("H%d" % i)
		holder.set("a_" + type_string(typeof(samples[i])), samples[i])
		holder.anything = samples[i]
	at("Player").notes = {"all": samples}
	await after_loads(
		func() -> void:
			for i in samples.size():
				var holder: Node = at("H%d" % i)
				same(holder.get("a_" + type_string(typeof(samples[i]))), samples[i], "typed")
				same(holder.anything, samples[i], "untyped")
			same(at("Player").notes, {"all": samples}, "nested")
	)
	same(skipped, [] as Array[String])


func test_typed_containers() -> void:
	play()
	var holder := _holder()
	holder.integers.assign([1, 2])
	holder.points.assign([Vector2(1, 2)])
	holder.lists.assign([[1], []])
	holder.nodes.assign([at("Player"), null, at("Enemies/Rock")])
	holder.prices.assign({&"rope": 2.0, &"axe": 1.5})
	var prices: Dictionary = holder.prices.duplicate()
	await after_loads(
		func() -> void:
			same(at("Holder").integers, [1, 2] as Array[int])
			same(at("Holder").points, [Vector2(1, 2)] as Array[Vector2])
			same(at("Holder").lists, [[1], []] as Array[Array])
			check(at("Holder").nodes == [at("Player"), null, at("Enemies/Rock")], "nodes")
			same(at("Holder").prices, prices)
	)


func test_references_to_nodes() -> void:
	play()
	spawn("Late").target = at("Enemies/Rock")
	at("Enemies/Grub").target = at("Enemies/Late")
	at("Enemies/Snag").target = spawn("Doomed")
	at("Enemies/Doomed").free()
	at("Player").notes = {at("Enemies/Late"): [at("Player")]}
	await after_loads(
		func() -> void:
			same(at("Enemies/Grub").target, at("Enemies/Late"))
			same(at("Enemies/Late").target, at("Enemies/Rock"))
			check(at("Enemies/Snag").target == null, "a freed node is null")
			check(at("Player").notes == {at("Enemies/Late"): [at("Player")]}, "in containers")
	)


func test_resources() -> void:
	play()
	var sack := _item("sack")
	sack.contents = [_item("apple"), sack]
	sack.contents[0].count = 3
	sack.maker = at("Enemies/Grub")
	var gradient := Gradient.new()
	gradient.add_point(0.5, Color.RED)
	var dice := RandomNumberGenerator.new()
	dice.randi()
	var state := dice.state
	at("Player").bag.assign([load("res://game/sword.tres"), sack])
	at("Player").held = sack
	at("Player").notes = {"gradient": gradient, "dice": dice}
	var sacks: Array[Item] = [sack]
	await after_loads(
		func() -> void:
			var player: Player = at("Player")
			same(player.bag[0], load("res://game/sword.tres"))
			check(player.held not in sacks and player.held == player.bag[1], "new, and shared")
			check(player.held.contents[1] == player.held, "a cycle")
			same([player.held.title, player.held.contents[0].count], ["sack", 3])
			same(player.held.maker, at("Enemies/Grub"))
			same(player.notes.gradient.colors, gradient.colors)
			same(player.notes.dice.state, state)
			sacks.append(player.held)
	)
	var db := open_slot()
	same(db.query_value("find //Player select Player.bag[0].uid"), "uid://bsw0rd0000001")
	same(db.query_value("find //Player select Player.held.contents[0].title"), "apple")
	for each in sacks:
		each.contents.clear()


func test_properties_that_a_resource_has_only_in_some_modes() -> void:
	play()
	var flat := StandardMaterial3D.new()
	flat.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	var leaf := StandardMaterial3D.new()
	leaf.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA_SCISSOR
	leaf.alpha_scissor_threshold = 0.25
	leaf.roughness = 0.5
	at("Player").notes = {"flat": flat, "leaf": leaf}
	await after_loads(
		func() -> void:
			var loaded: StandardMaterial3D = at("Player").notes.leaf
			same([loaded.alpha_scissor_threshold, loaded.roughness], [0.25, 0.5])
	)


func test_a_renamed_variable_of_a_resource() -> void:
	play()
	await save()
	var old := {"$type": "Object", "$script": "res://game/purse.gd", "gold": 4, "owner": "Grub"}
	open_slot().execute("set //Player Player.held = $old", {"old": old})
	await load_slot()
	check(skipped.size() == 1 and "owner" in skipped[0], "a warning of what is lost")
	await after_loads(func() -> void: same(at("Player").held.coins, 4))


func test_resources_inside_a_scene_file() -> void:
	play("res://game/armoury.tscn")
	level.bag[0].count = 9
	var swing: Animation = level.held
	var meddle := func() -> void:
		level.bag[0].count = 0
		level.held = null
	await after_loads(func() -> void: same([level.bag[0].count, level.held], [9, swing]), meddle)


func test_a_resource_file_that_is_local_to_its_scene_is_saved_by_its_values() -> void:
	var sword: Item = load("res://game/sword.tres")
	sword.resource_local_to_scene = true
	play("res://game/shop.tscn")
	level.held.count = 9
	await after_loads(func() -> void: same([level.held.count, sword.count], [9, 1]))


func test_more_variables_than_a_component_has_fields() -> void:
	var line := func(i: int) -> String: return "@export var число_%d := 0\n" % i
	var file := FileAccess.open("user://wide.gd", FileAccess.WRITE)
	file.store_string("extends Node2D\n" + "".join(range(300).map(line)))
	file.close()
	play()
	var wide: Node2D = at("Enemies/Grub/Club")
	wide.set_script(load("user://wide.gd"))
	wide.set("число_299", 1)
	await save()
	wide.set("число_299", 2)
	await load_slot()
	same([wide.get("число_299"), open_slot().query_value("count [Wide and Wide_2]")], [1, 1])


func test_a_value_of_another_type_is_skipped() -> void:
	play()
	await save()
	open_slot().execute("alter Goblin drop hp; alter Goblin add hp: vec3")
	await load_slot()
	check(at("Enemies/Snag").hp == 5 and skipped.size() == 1 and "hp" in skipped[0], "one warning")
	await save()
	same(open_slot().query_value("find //Snag select Goblin.hp"), 5)


func test_what_cannot_be_saved() -> void:
	play()
	at("Player").held = Animation.new()
	at("Player").notes = {"call": same, "kept": 1}
	await save()
	check(skipped.size() == 1 and "Animation" in skipped[0], "a warning")
	play()
	await load_slot()
	same(at("Player").notes, {"call": null, "kept": 1})

	var circle := []
	circle.append(circle)
	at("Player").notes = {"circle": circle}
	saver.save_slot("slot")
	check("contains itself" in (await saver.failed)[1], "the reason")
	circle.clear()
	await save()
