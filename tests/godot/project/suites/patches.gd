extends Suite
## Saves that were edited to be like those of an older game.


func _load_older(statements: String, parameters := {}) -> void:
	await save()
	same(open_slot().execute(statements, parameters), OK)
	play()
	await load_slot()


func _item(variables: Dictionary) -> Dictionary:
	return variables.merged({"$type": "Object", "$script": "res://game/item.gd"})


func test_a_new_variable_with_the_former_name_of_another() -> void:
	play()
	at("Player").gold = 5
	await _load_older("alter Player drop stamina; alter Player rename gold to stamina")
	same([at("Player").gold, at("Player").stamina], [0, 5.0])
	at("Player").gold = 2
	await after_loads(func() -> void: same([at("Player").gold, at("Player").stamina], [2, 5.0]))


func test_a_migration_gives_a_component_the_name_of_its_new_class() -> void:
	play()
	at("Player").gold = 5
	await _load_older(
		"meta components = $old; alter Player rename to Squire; alter Squire rename to Player",
		{"old": {"res://game/player.gd": "Squire"}}
	)
	same(at("Player").gold, 5)


func test_a_script_whose_component_was_given_to_another() -> void:
	play()
	await _load_older("alter Goblin rename to Orc")
	at("Enemies/Grub").hp = 2
	await after_loads(func() -> void: same(at("Enemies/Grub").hp, 2))


func test_a_script_that_was_moved_without_its_uid() -> void:
	play()
	at("Player").gold = 5
	await _load_older("meta components = $old", {"old": {"res://old/player.gd": "Player"}})
	same(at("Player").gold, 5)


func test_a_value_converts_only_if_it_keeps_its_meaning() -> void:
	play()
	await _load_older(
		"""alter Goblin drop hp; alter Goblin drop mood; component Goblin { hp: any, mood: i64 = 3 }
		set //Snag Goblin.hp = "hale"; set //Grub Goblin.hp = 7.5; set //Player Player.bag = $bag""",
		{"bag": [_item({"count": "many"}), _item({"count": "12", "title": 4})]}
	)
	same([at("Enemies/Snag").hp, at("Enemies/Grub").hp, at("Enemies/Grub").mood], [5, 7, "3"])
	var bag: Array[Item] = at("Player").bag
	same([bag[0].count, bag[1].count, bag[1].title], [1, 12, "4"])
	check(skipped.size() == 2 and "count" in skipped[0] and "hp" in skipped[1], "two warnings")


func test_one_item_of_another_class_does_not_empty_an_inventory() -> void:
	play()
	var purse := {"$type": "Object", "$script": "res://game/purse.gd"}
	var sack := _item({"contents": [{"count": 1}, _item({"title": "rope"})]})
	await _load_older("set //Player Player.bag = $bag", {"bag": [purse, null, sack]})
	var bag: Array[Item] = at("Player").bag
	check(bag.size() == 3 and not bag[0] and not bag[2].contents[0], "gaps")
	same([bag[2].contents[1].title, skipped.size()], ["rope", 2])


func test_the_manuals_migration_of_items() -> void:
	play()
	await save()
	open_slot().execute("set //Player Player.bag = $bag", {"bag": [null, _item({"amount": 3})]})
	saver.migrations.append(
		func(db: SceneDB) -> void:
			db.execute("set [Player] Player.bag[where amount is not null].count = amount")
			db.execute("remove [Player] Player.bag[*].amount")
	)
	await load_slot()
	same([at("Player").bag[0], at("Player").bag[1].count, skipped.size()], [null, 3, 0])
