extends Suite


func _exit_tree() -> void:
	for slot in SceneSaver.list_slots():
		SceneSaver.delete_slot(slot.name)
	SceneSaver.seal_key = ""
	SceneSaver.allow_unsealed = false


func _write(slot: String, bytes: PackedByteArray) -> void:
	FileAccess.open(SceneSaver.slot_path(slot), FileAccess.WRITE).store_buffer(bytes)


func test_the_list() -> void:
	play()
	var picture := Image.create(640, 360, false, Image.FORMAT_RGB8)
	picture.fill(Color.RED)
	saver.meta = {"level": 3}
	await save("first")
	OS.delay_msec(5)
	saver.save_slot("Слот 2", {"place": Vector2i(1, 2)}, picture)
	check(saver.is_saving(), "it returns before it has finished")
	await saver.saved
	var slots := SceneSaver.list_slots()
	same([slots.size(), slots[0].name, slots[1].name], [2, "Слот 2", "first"])
	same([slots[0].meta, slots[0].scene], [{"place": Vector2i(1, 2), "level": 3}, LEVEL])
	check(absf(slots[0].time - Time.get_unix_time_from_system()) < 600, "the time")
	same(slots[0].thumbnail.get_size(), Vector2(256, 144))
	same(SceneSaver.delete_slot("first"), OK)
	check(not SceneSaver.has_slot("first"), "it is gone")


func test_many_saves_in_one_frame() -> void:
	play()
	for i in 20:
		at("Player").gold = i
		saver.save_slot("s%d" % i)
	await load_slot("s13")
	same([at("Player").gold, SceneSaver.list_slots().size()], [13, 20])


func test_packing_and_a_key() -> void:
	play()
	at("Player").gold = 7
	await save("plain")
	saver.packed = true
	await save("packed")
	SceneSaver.seal_key = "a key"
	await save("sealed")
	var size_of := func(slot: String) -> int:
		return FileAccess.get_file_as_bytes(SceneSaver.slot_path(slot)).size()
	check(size_of.call("packed") < size_of.call("plain") / 2, "smaller")
	play()
	check("sealed" in await refusal_of("packed"), "a key refuses an open save")
	await load_slot("sealed")
	same(at("Player").gold, 7)
	SceneSaver.allow_unsealed = true
	await load_slot("packed")
	SceneSaver.seal_key = "another"
	check("key" in await refusal_of("sealed"), "the wrong key")


func test_a_sealed_slot_through_a_cloud() -> void:
	play()
	at("Player").gold = 7
	await save("plain")
	SceneSaver.seal_key = "a key"
	await save()
	var time := SceneSaver.get_slot("slot").time
	var bytes := SceneSaver.get_slot_bytes("slot")
	var plain := SceneSaver.get_slot_bytes("plain")
	var changed := bytes.duplicate()
	changed[-40] ^= 1
	SceneSaver.folder = "user://another_machine"
	same(SceneSaver.get_slot_bytes("slot"), PackedByteArray())
	OS.delay_msec(5)
	same(SceneSaver.set_slot_bytes("slot", bytes), OK)
	for bad: PackedByteArray in [changed, bytes.slice(0, -1), plain, []]:
		check(SceneSaver.set_slot_bytes("slot", bad) != OK, "bad bytes are refused")
	same(SceneSaver.set_slot_bytes("../slot", bytes), ERR_FILE_BAD_PATH)
	play()
	await load_slot()
	same([at("Player").gold, SceneSaver.get_slot("slot").time], [7, time])
	SceneSaver.folder = "user://saves"


func test_damaged_slots_leave_the_game_alone() -> void:
	play()
	for is_packed: bool in [false, true]:
		saver.packed = is_packed
		at("Player").gold = 1
		await save()
		at("Player").gold = 2
		var bytes := FileAccess.get_file_as_bytes(SceneSaver.slot_path("slot"))
		var scrambled := bytes.duplicate()
		for i in range(bytes.size() >> 1, bytes.size()):
			scrambled[i] ^= 0x55
		for bad: PackedByteArray in [bytes.slice(0, bytes.size() >> 1), scrambled, [], [1, 2]]:
			_write("bad", bad)
			check(await refusal_of("bad"), "a reason")
		same([at("Player").gold, at("Player").loads], [2, 0])
	check(SceneSaver.get_slot("bad").error, "the list has a reason too")
	check("no file" in await refusal_of("absent"), "a missing slot")
	check("name" in await refusal_of("../slot"), "a slot outside the folder")


func test_a_save_that_fails() -> void:
	play()
	DirAccess.make_dir_recursive_absolute(SceneSaver.slot_path("folder"))
	for slot: String in ["folder", "a/b", ""]:
		saver.save_slot(slot)
		same((await saver.failed)[0], slot)
	await save()


func test_an_autosave_over_several_frames() -> void:
	play()
	for i in 300:
		spawn("G%d" % i, i)
	saver.autosave_budget_ms = 0.01
	saver.autosave_interval = 0.01
	while not saver.is_saving():
		await frames(1)
	await frames(3)
	check(not SceneSaver.has_slot("autosave"), "it is still reading")
	at("Enemies/G299").reparent(at("Player"))
	at("Enemies/G298").free()
	saver.autosave_interval = 0
	saver.autosave_budget_ms = 1
	await saver.saved
	play()
	await load_slot("autosave")
	same([at("Enemies").get_child_count(), at("Player/G299").hp], [301, 299])


func _saver_that_outlasts_scenes() -> SceneSaver:
	var lasting := SceneSaver.new()
	add_child(lasting)
	return lasting


func test_the_scene_changes_during_an_autosave() -> void:
	play()
	var lasting := _saver_that_outlasts_scenes()
	var outcomes := []
	lasting.failed.connect(func(_slot: String, reason: String) -> void: outcomes.append(reason))
	for i in 300:
		spawn("G%d" % i)
	await save("autosave")
	lasting.autosave_budget_ms = 0.01
	lasting.autosave()
	await frames(2)
	play("res://game/menu.tscn")
	await frames(2)
	lasting.finish_saving()
	check("scene changed" in "".join(outcomes), "the reason")
	same(open_slot("autosave").query_value("count #enemies"), 302)
	lasting.save_slot("next")
	same(await lasting.saved, "next")


func test_no_autosave_between_two_scenes() -> void:
	play()
	var lasting := _saver_that_outlasts_scenes()
	await frames(2)
	await get_tree().physics_frame
	get_tree().change_scene_to_file(LEVEL)
	lasting.autosave_interval = 0.001
	await lasting.saved
	lasting.autosave_interval = 0
	same(SceneSaver.get_slot("autosave").scene, LEVEL)


func test_migrations() -> void:
	play()
	at("Player").gold = 5
	await save("old")
	saver.migrations = [
		func(db: SceneDB) -> void: db.execute("set [Player] Player.gold = Player.gold * 100")
	]
	await load_slot("old")
	await save("new")
	await load_slot("new")
	same(at("Player").gold, 500)
	saver.migrations.append(func(db: SceneDB) -> void: db.execute("set [Player] Player.glod = 1"))
	check("glod" in await refusal_of("new"), "a migration that fails")
	saver.migrations = []
	check("newer" in await refusal_of("new"), "a save from a newer game")
