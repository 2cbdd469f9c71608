extends Suite

var db := SceneDB.new()


func _ready() -> void:
	db.prints_errors = false
	db.create_in_memory()
	db.execute("component Health { hp: i32 }; create /Goblin #enemy Health { hp: 7 }")


func test_parameters_and_rows() -> void:
	var odd := "x\"; destroy tree /*"
	db.execute("create /$name Transform { position: $at }", {name = odd, at = Vector3(1, 2, 3)})
	var id := db.created[0]
	same(db.query_arrays("find $it select name(), world()", {it = id}), [[odd, [1.0, 2.0, 3.0]]])
	same(db.query("find #enemy select Health.hp as hp"), [{"hp": 7}] as Array[Dictionary])
	same(db.execute("set $all Health.hp = 1", {all = PackedInt64Array([1, id])}), OK)
	same([db.changed_count, db.query_value("find /Nobody")], [1, null])
	same(db.get_schema().Health, {"hp": "i32"})


func test_errors() -> void:
	same(db.execute("fnd /"), ERR_PARSE_ERROR)
	check(db.query("find [Helth]").is_empty() and "Health" in db.error_message, "the nearest name")
	check(db.execute("find [Health.hp < $limit]") != OK, "a missing parameter")
	same(db.open("user://absent.scndb", {create = false}), ERR_FILE_NOT_FOUND)
	same(db.open("user://absent.scndb", {craete = false}), ERR_INVALID_PARAMETER)
	same(db.execute("count /*"), ERR_UNCONFIGURED)


func test_files_and_copies() -> void:
	same(db.save("user://sealed.scndb", true, "key"), OK)
	same(db.save("user://plain.scndb"), OK)
	same(db.open_from("user://sealed.scndb"), ERR_UNAUTHORIZED)
	same([db.open_from("user://sealed.scndb", "key"), db.query_value("count /*")], [OK, 1])
	db.open("user://plain.scndb")
	db.execute("create /Ogre")
	db.open("user://plain.scndb", {read_only = true})
	same([db.query_value("count /*"), db.execute("create /Imp")], [2, ERR_FILE_NO_PERMISSION])


func test_transactions() -> void:
	var failing := func() -> void:
		db.execute("create /Ogre")
		db.execute("set /Goblin Health.mp = 1")
	check(db.transaction(failing) != OK and "mp" in db.error_message, "a failed statement")
	var refusing := func() -> Error:
		db.execute("create /Ogre")
		return ERR_SKIP
	same(db.transaction(refusing), ERR_SKIP)
	same([db.query_value("count /*"), db.is_in_transaction()], [1, false])
	same(db.transaction(db.execute.bind("create /Ogre; create /Imp")), OK)
	same(db.query_value("count /*"), 3)


func test_a_live_query() -> void:
	var heard := []
	var watch := db.watch("[Health.hp < $limit]", {limit = 10})
	for event: String in ["entered", "changed", "left", "failed"]:
		watch.connect(event, func(about: Variant) -> void: heard.append("%s %s" % [event, about]))
	for statement: String in ["", "set /Goblin Health.hp = 8", "set /Goblin Health.hp = 10"]:
		db.execute(statement)
		await frames(2)
	same(heard, ["entered [1]", "changed [1]", "left [1]"])
	db.close()
	await frames(2)
	check(heard.size() == 4 and heard[3].begins_with("failed"), "its database was closed")
	check(db.watch("[") == null, "a bad selector")


func test_undo_and_redo() -> void:
	var stack := db.open_undo_stack()
	var hp := db.query_value.bind("find /Goblin select Health.hp")
	stack.begin_step("Drag")
	for i in 3:
		db.execute("set /Goblin Health.hp = $i", {i = i})
	stack.end_step()
	db.execute("destroy /Goblin")
	same([stack.undo(), hp.call(), stack.get_undo_labels()], [OK, 2, PackedStringArray(["Drag"])])
	same([stack.undo(), hp.call(), stack.undo()], [OK, 7, ERR_DOES_NOT_EXIST])
	same([stack.redo(2), hp.call(), stack.get_redo_labels().size()], [OK, null, 0])
	same([stack.clear(), stack.get_undo_labels().size()], [OK, 0])
	db.close()
	same(stack.undo(), ERR_UNCONFIGURED)


func test_an_undo_meets_another_writer() -> void:
	var other := SceneDB.new()
	db.save("user://shared.scndb")
	db.open("user://shared.scndb")
	other.open("user://shared.scndb")
	var stack := db.open_undo_stack()
	db.execute("set /Goblin Health.hp = 1")
	other.execute("set /Goblin Health.hp = 2")
	same(stack.undo(), ERR_ALREADY_IN_USE)
	same(stack.undo(1, SceneDBUndoStack.Resolution.REPLACE), OK)
	same(other.query_value("find /Goblin select Health.hp"), 7)
