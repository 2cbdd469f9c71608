scenedb_add_tests(model_support)

# The recipe under test is the example's own code.
set(example ${PROJECT_SOURCE_DIR}/examples/savegame)
target_sources(batch_recipe PRIVATE ${example}/game.c ${example}/saves.c ${example}/schema.c)
