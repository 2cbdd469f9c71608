extends Suite


class ReleasedLink:
	extends SceneLink

	func _is_debug_build() -> bool:
		return false


var link := SceneLink.new()
var db := SceneDB.new()


func _start() -> void:
	play()
	link.rate = 60
	level.add_child(link)
	await link.published
	db.open(link.path)


func _edit(statements: String) -> void:
	same(db.execute(statements), OK)
	await link.edited


## A pass may have been under way, so it takes two.
func _settle() -> void:
	await link.published
	await link.published


func test_the_file_follows_the_game() -> void:
	await _start()
	same(db.query_value("find #enemies[Goblin.hp < 10] select name()"), "Snag")
	at("Enemies/Grub").unsaved = 4
	at("Enemies/Grub").position.x = 1
	at("Enemies/Snag").free()
	at("Enemies").move_child(spawn("New"), 0)
	await _settle()
	same(db.query_arrays("find //Enemies/* select name()"), [["New"], ["Grub"], ["Rock"]])
	same(db.query_arrays("find //Grub select Goblin.unsaved, world().x"), [[4, 1.0]])


func test_edits_reach_the_game_and_do_not_echo() -> void:
	await _start()
	var sword := Item.new()
	at("Player").held = sword
	await _settle()
	await _edit(
		"""begin; set //Grub Goblin.hp = 1, Goblin.target = //Snag, Transform.position.x = 5
		set //Player Player.held.count = 2; add //Grub #angry; rename //Rock to "Stone"; commit"""
	)
	var grub: Node2D = at("Enemies/Grub")
	same([grub.hp, grub.target, grub.position], [1, at("Enemies/Snag"), Vector2(5, 20)])
	check(sword.count == 2 and grub.is_in_group("angry") and at("Enemies/Stone"), "the rest")
	var echoes := []
	var watch := db.watch("//*")
	watch.poll()
	watch.changed.connect(func(ids: PackedInt64Array) -> void: echoes.append(ids))
	await _settle()
	watch.poll()
	same(echoes, [])
	await _edit("begin; move //Grub to //Player; destroy tree //Snag; commit")
	await _settle()
	same([names_under("Player"), names_under("Enemies")], ["Grub", "Stone"])
	same(db.query_value("count //Snag"), 0)


func test_an_edit_leaves_newer_values_alone() -> void:
	await _start()
	at("Enemies/Grub").position.x = 99
	await _edit("set //Grub Goblin.hp = 1")
	same([at("Enemies/Grub").hp, at("Enemies/Grub").position.x], [1, 99.0])


func test_an_edit_reaches_a_shared_resource_but_no_asset() -> void:
	await _start()
	var shape := CircleShape2D.new()
	var sword: Item = load("res://game/sword.tres")
	at("Player").held = shape
	await _settle()
	await _edit("set //Player Player.held.radius = 3.0")
	same([at("Player").held, shape.radius], [shape, 3.0])
	await _settle()
	var forged := {"$type": "Object", "$id": sword.get_instance_id(), "$script": "", "title": "?"}
	db.execute("set //Player Player.held = $forged", {"forged": forged})
	await link.edited
	same(sword.title, "sword")


func test_a_release_build_has_no_link_unless_it_asks() -> void:
	play()
	link.free()
	link = ReleasedLink.new()
	link.path = "user://release.scndb"
	level.add_child(link)
	await frames(5)
	check(not link.is_running() and not FileAccess.file_exists(link.path), "it is off")
	link = ReleasedLink.new()
	link.in_release_builds = true
	await _start()
	check(link.is_running(), "it is on")


func test_the_budget_spreads_a_pass_over_frames() -> void:
	await _start()
	for i in 500:
		spawn("G%d" % i)
	link.budget_ms = 0.1
	await link.published
	var before := Engine.get_process_frames()
	await link.published
	check(Engine.get_process_frames() - before > 4, "several frames")
	same(db.query_value("count #enemies"), 502)


func test_a_file_with_other_data_is_left_alone() -> void:
	play()
	link.path = "user://precious.scndb"
	db.open(link.path)
	db.execute("create /Precious")
	level.add_child(link)
	check("other data" in await link.stopped, "the reason")
	same(db.query_value("count /Precious"), 1)


func test_a_file_from_before_a_power_cut_is_replaced() -> void:
	link.path = "user://cut.scndb"
	db.open("user://open.scndb", {unsynced = true})
	db.execute("create /Old")
	var bytes := FileAccess.get_file_as_bytes("user://open.scndb")
	bytes[520] ^= 1  # in the number of the machine's boot
	FileAccess.open(link.path, FileAccess.WRITE).store_buffer(bytes)
	await _start()
	same([db.query_value("count /Old"), db.query_value("count #enemies")], [0, 2])


func test_the_next_scene_has_its_own_link_and_waits_for_a_writer() -> void:
	await _start()
	at("Player").gold = 1
	await frames(2)
	link = SceneLink.new()
	var begun := Semaphore.new()
	var may_end := Semaphore.new()
	var write := func() -> void:
		begun.post()
		may_end.wait()
	var writer := Thread.new()
	writer.start(db.transaction.bind(write))
	begun.wait()
	play()
	level.add_child(link)
	at("Player").gold = 2
	await frames(5)
	check(not link.is_running(), "not yet")
	may_end.post()
	same(writer.wait_to_finish(), OK)
	await link.published
	same(db.query_arrays("find //Player select Player.gold"), [[2]])
