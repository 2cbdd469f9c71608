extends Suite
## The engine's halves of the tests in test_addon.py that take several processes.


func autosave_for_ever() -> void:
	play()
	for i in 200:
		spawn("G%d" % i)
	saver.saved.connect(func(_slot: String) -> void: print("saved"))
	saver.autosave_interval = 0.001
	while true:
		at("Player").gold += 1
		get_tree().set_group("enemies", "hp", at("Player").gold)
		await frames(1)


func check_the_autosave() -> void:
	play()
	await load_slot("autosave")
	var enemies := get_tree().get_nodes_in_group("enemies")
	same([enemies.size(), SceneSaver.list_slots().size()], [202, 1])
	check(enemies.all(func(it: Node) -> bool: return it.hp == at("Player").gold), "one moment")


func quit_with_an_autosave() -> void:
	play()
	saver.autosave_on_quit = true
	await frames(2)
	play()
	saver.autosave_on_quit = true
	spawn("Last", 77)
	await frames(2)
	ends_in_play = true


func save_for_later() -> void:
	play()
	at("Player").gold = 12
	at("Player").held = load("res://game/sword.tres")
	at("Crate").position.x = 4
	at("Enemies/Grub").mood = "cross"
	at("Enemies/Snag").free()
	spawn("Spawned", 7)
	await save()
	saver.packed = true
	await save("packed")


func save_with_a_key() -> void:
	SceneSaver.seal_key = "a key"
	await save_for_later()


func _check_the_save() -> void:
	same(names_under("Enemies"), "Grub Rock Spawned")
	same([at("Enemies/Spawned").hp, at("Enemies/Grub").mood], [7, "cross"])
	same([at("Crate").position.x, at("Player").held.title], [4.0, "sword"])


## The patch moves the sword and the goblin's scene, and has what tests/godot/patch has.
func load_in_the_patched_game() -> void:
	play()
	await load_slot()
	same(names_under("Enemies"), "Boss Grub Rock Spawned")
	var spawned: Node = at("Enemies/Spawned")
	same([spawned.hp, spawned.armour, at("Enemies/Grub").armour], [7.0, 3, 8])
	same(at("Player").held.resource_path, "res://moved/sword.tres")
	check(skipped.size() == 1 and "Crate" in skipped[0], "a warning about the crate")
	await save("patched")


func load_with_the_patch_undone() -> void:
	play()
	await load_slot("patched")
	_check_the_save()


func load_from_the_pack() -> void:
	check(not FileAccess.file_exists("res://project.godot"), "this is a pack")
	for slot: String in ["res://slot.scndb", "res://packed.scndb"]:
		play()
		same(SceneSaver.get_slot(slot).scene, LEVEL)
		await load_slot(slot)
		_check_the_save()
	await after_loads(_check_the_save)
	same(open_slot().query_value("find //Player select Player.held.uid"), "uid://bsw0rd0000001")
	await _load_a_file_from_beside_the_pack()


func _load_a_file_from_beside_the_pack() -> void:
	for path: String in ["res://loose.tres", "res://icon.svg"]:
		check(ResourceLoader.exists(path), "the engine would load " + path)
		var asset := {"$type": "Asset", "path": path}
		open_slot().execute("set //Player Player.held = $it", {"it": asset})
		play()
		await load_slot()
		same(at("Player").held != null, path == "res://icon.svg", path)


func _publish() -> void:
	play()
	var link := SceneLink.new()
	level.add_child(link)
	await link.published
	print("published")


func wait_for_the_shell() -> void:
	await _publish()
	while at("Enemies/Snag"):
		await frames(1)
	same(at("Player/Grub").hp, 1)


func answer_an_edit() -> void:
	await _publish()
	while at("Enemies/Snag"):
		at("Player").gold = 9 if at("Enemies/Grub").hp == 1 else 0
		await frames(1)
