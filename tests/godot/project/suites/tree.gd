extends Suite


func test_what_a_node_keeps() -> void:
	play()
	var player: Player = at("Player")
	player.transform = Transform2D(7, Vector2(2, -3), 0.2, Vector2(5, 6))
	player.rotation = 7
	player.velocity = Vector2(1, 2)
	player.stamina = 0.5
	player.gold = 12
	var place := player.transform
	var turned := Transform3D(Basis.from_euler(Vector3(1, 2, 3)).scaled(Vector3(1, 2, 3)), Vector3.UP)
	at("Crate").transform = turned
	at("Score").text = "12"
	at("Score").position = Vector2(3, 4)
	at("Enemies/Grub").add_to_group("angry")
	at("Enemies/Snag").remove_from_group("enemies")
	await after_loads(
		func() -> void:
			var it: Player = at("Player")
			same([it.transform, it.rotation], [place, 7.0])
			same([it.velocity, it.stamina, it.gold, it.loads], [Vector2(1, 2), 0.5, 12, 1])
			same(at("Crate").transform, turned)
			same([at("Score").text, at("Score").position], ["12", Vector2(3, 4)])
			same(get_tree().get_nodes_in_group("angry").size(), 1)
			check(at("Enemies/Grub").is_in_group("angry"), "a group that it joined")
			check(not at("Enemies/Snag").is_in_group("enemies"), "a group that it left"),
		func() -> void:
			player.gold = 0
			player.transform = Transform2D()
			at("Enemies/Snag").add_to_group("angry")
	)


func test_any_name_for_a_group_or_a_node() -> void:
	play()
	var groups := ["two words", "a.b", "a..b", ".", "Гоблины", "#1", "x".repeat(255)]
	groups.append_array(Array("abcdefghijklmnopqrst".split()))
	for group: String in groups:
		at("Player").add_to_group(group)
	spawn("Ёж (1) *").add_to_group("x".repeat(256))
	await after_loads(
		func() -> void:
			for group: String in groups:
				check(at("Player").is_in_group(group), group)
			same(at("Player").get_groups().size(), groups.size() + 1)
			check(at("Enemies/Ёж (1) *"), "the name")
	)


func test_spawned_nodes_come_back_and_later_ones_go() -> void:
	play()
	spawn("Early", 7).get_node("Club").position = Vector2(1, 1)
	var plain := Marker2D.new()
	plain.add_to_group("persist")
	at("Enemies/Early").add_child(plain)
	await after_loads(
		func() -> void:
			same(names_under("Enemies"), "Grub Rock Snag Early")
			same(at("Enemies/Early").hp_when_ready, 7)
			same(at("Enemies/Early/Club").position, Vector2(1, 1))
			same(at("Enemies/Early").get_child_count(), 3)
			check(at("Enemies/Early").get_child(2) is Marker2D, "a node without a scene"),
		func() -> void:
			at("Enemies/Early").free()
			spawn("Late")
	)


func test_freed_nodes_stay_freed() -> void:
	play()
	at("Enemies/Grub").queue_free()
	at("Enemies/Snag/Club").free()
	var checks := func() -> void:
		same([names_under("Enemies"), names_under("Enemies/Snag")], ["Rock Snag", "Shadow"])
	await after_loads(checks)
	await after_loads(checks)


func test_a_node_of_the_scene_returns_with_its_connections() -> void:
	play()
	at("Enemies/Grub").hp = 9
	await save()
	at("Enemies/Grub").free()
	at("Player").queue_free()
	await load_slot()
	same(names_under("."), "SceneSaver Player Enemies Crate Score")
	same([names_under("Enemies"), names_under("Enemies/Grub")], ["Grub Rock Snag", "Club Shadow"])
	same([at("Enemies/Grub").hp, at("Enemies/Grub").target], [9, at("%Player")])
	at("Enemies/Grub").died.emit()
	same(level.deaths, ["Grub"] as Array[String])
	await after_loads(func() -> void: same(names_under("Enemies"), "Grub Rock Snag"))


func test_moves_names_and_order() -> void:
	play()
	at("Enemies/Grub/Club").reparent(at("Player"))
	at("Enemies").move_child(at("Enemies/Snag"), 0)
	at("Enemies/Snag").name = "Other"
	at("Enemies/Grub").name = "Snag"
	at("Enemies/Other").name = "Grub"
	await after_loads(
		func() -> void:
			same(names_under("Enemies"), "Grub Snag Rock")
			same([at("Enemies/Grub").hp, at("Enemies/Snag").hp], [5, 30])
			same([names_under("Player"), names_under("Enemies/Snag")], ["Club", "Shadow"]),
		func() -> void: at("Player/Club").reparent(at("Enemies/Rock"))
	)


func test_a_part_outlives_its_scene_or_carries_it() -> void:
	play()
	spawn("Gone").get_node("Club").reparent(at("Player"))
	at("Enemies/Gone").free()
	spawn("Rider").get_node("Club").reparent(at("Enemies/Rock"))
	at("Enemies/Rider").reparent(at("Enemies/Rock/Club"))
	await after_loads(
		func() -> void:
			same(names_under("Player"), "Club")
			same(names_under("Enemies/Rock/Club/Rider"), "Shadow")
	)


func test_a_node_that_code_makes_in_every_game_is_reused() -> void:
	play()
	spawn("Guard", 1)
	await save()
	play()
	var guard := spawn("Guard")
	await load_slot()
	check(at("Enemies/Guard") == guard and guard.hp == 1, "the game's own node")


func test_an_instance_comes_and_goes_with_its_persistent_nodes() -> void:
	play()
	spawn("First").remove_from_group("persist")
	await after_loads(
		func() -> void: same(names_under("Enemies"), "Grub Rock Snag First"),
		func() -> void:
			at("Enemies/First").free()
			spawn("Second").remove_from_group("persist")
	)


func test_a_load_changes_the_scene() -> void:
	play()
	at("Player").gold = 4
	await save()
	play("res://game/menu.tscn")
	await load_slot()
	same([level.scene_file_path, at("Player").gold], [LEVEL, 4])
	await after_loads(func() -> void: same(at("Player").gold, 4))


func test_a_saver_and_a_persistent_node_outside_the_scene() -> void:
	var lasting := SceneSaver.new()
	add_child(lasting)
	play()
	at("Enemies/Grub").free()
	Progress.chapter = 2
	lasting.save_slot("slot")
	play("res://game/menu.tscn")
	Progress.chapter = 3
	same(await lasting.load_slot("slot"), OK)
	level = get_tree().current_scene
	same([Progress.chapter, names_under("Enemies")], [2, "Rock Snag"])


func test_a_load_that_starts_the_scene_anew() -> void:
	play()
	spawn("Spawned")
	await save()
	at("Enemies/Grub").unsaved = 1
	saver.reloads_scene = true
	await load_slot()
	same([level.name, at("Enemies/Grub").unsaved], [&"Level", 0])
	same(names_under("Enemies"), "Grub Rock Snag Spawned")


func test_a_signal_for_each_node_that_is_spawned_again() -> void:
	play()
	spawn("Spawned", 3)
	await save()
	play()
	var heard := []
	saver.spawned.connect(func(node: Node) -> void: heard.append([node.name, node.hp]))
	await load_slot()
	same(heard, [[&"Spawned", 3]])


func test_the_save_reads_naturally() -> void:
	play()
	await save()
	var db := open_slot()
	same(db.query_arrays("find #enemies[Goblin.hp < 10] select locator()"), [["/Level/Enemies/Snag"]])
	same(db.query_value("find //Grub select Goblin.target->name()"), "Player")
	db.execute("set //Grub Goblin.hp = 2, Transform.position.x = 3; destroy tree //Snag/Club")
	db.close()
	await load_slot()
	same([at("Enemies/Grub").hp, at("Enemies/Grub").position], [2, Vector2(3, 20)])


func test_a_transform_that_a_statement_gave() -> void:
	play()
	var turns := [Transform2D(2, Vector2(2, -3), 0.4, Vector2(5, 6)), Transform2D(-1, Vector2.ONE)]
	var turned := Transform3D(Basis.from_euler(Vector3(1, 2, 3)).scaled(Vector3(1, 2, 3)), Vector3.UP)
	at("Player").transform = turns[0]
	at("Enemies/Grub").transform = turns[1]
	at("Crate").transform = turned
	await save()
	# Without the engine's own numbers, a load has only what a statement would have set.
	same(open_slot().execute("remove [GodotPose] GodotPose"), OK)
	play()
	await load_slot()
	check(at("Player").transform.is_equal_approx(turns[0]), "flipped and skewed")
	check(at("Enemies/Grub").transform.is_equal_approx(turns[1]), "turned")
	check(at("Crate").transform.is_equal_approx(turned), "in 3D")


func test_many_nodes_of_one_kind_keep_their_own_groups_and_values() -> void:
	play()
	for i in 3:
		spawn("G%d" % i, i).position.x = i
	at("Enemies/G0").add_to_group("angry")
	at("Enemies/G2").remove_from_group("enemies")
	await save()
	play()
	await load_slot()
	await after_loads(
		func() -> void:
			for i in 3:
				var it: Node2D = at("Enemies/G%d" % i)
				same([it.hp_when_ready, it.position.x], [i, float(i)])
				same([it.is_in_group("angry"), it.is_in_group("enemies")], [i == 0, i != 2])
	)


func test_bodies_stay_where_a_load_puts_them() -> void:
	play()
	var bodies: Array[Node] = [
		RigidBody2D.new(), RigidBody3D.new(), AnimatableBody2D.new(), AnimatableBody3D.new()
	]
	for body in bodies:
		body.add_to_group("persist")
		level.add_child(body)
	await save()
	for i in 60:
		await get_tree().physics_frame
		bodies[2].transform = Transform2D(1, Vector2(50, 50))
		bodies[3].transform = Transform3D(Basis(Vector3.UP, 1), Vector3(5, 5, 5))
	check(bodies[0].position.y > 100 and bodies[1].position.y < -2, "they have fallen")
	await load_slot()
	await frames(3)
	var is_back := func(body: Node, reach: float) -> bool: return body.position.length() < reach
	check(is_back.call(bodies[0], 100) and is_back.call(bodies[1], 1), "rigid bodies")
	same([bodies[2].transform, bodies[3].transform], [Transform2D(), Transform3D()])


func _describe(node: Node) -> Array:
	var own: Array = [node.name, node.get("hp"), node.get("position")]
	return own + node.get_children().map(_describe)


func _meddle(random: RandomNumberGenerator) -> void:
	var hosts: Array = [at("Enemies")] + at("Enemies").find_children("*", "", true, false)
	hosts = hosts.filter(func(node: Node) -> bool: return node.is_in_group("persist"))
	var pick := func() -> Node: return hosts[random.randi() % hosts.size()]
	var node: Node2D = pick.call() if hosts else null
	match random.randi() % 7 if node else 0:
		0, 1:
			spawn("N%d" % random.randi(), random.randi() % 100)
		2:
			node.free()
		3:
			node.position.x = random.randf()
		4:
			node.name = "R%d" % random.randi()
		5:
			node.get_parent().move_child(node, 0)
		6:
			var parent: Node = pick.call()
			if parent != node and not node.is_ancestor_of(parent):
				node.name = "M%d" % random.randi()
				node.reparent(parent, false)


func test_random_games() -> void:
	var random := RandomNumberGenerator.new()
	for game in 40:
		random.seed = game
		play()
		var meddle := func() -> void:
			for i in 12:
				_meddle(random)
		for turn in 2:
			meddle.call()
			var expected := _describe(at("Enemies"))
			var checks := func() -> void: same(_describe(at("Enemies")), expected, "game %d" % game)
			await after_loads(checks, meddle)
