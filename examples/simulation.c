/* A fleet that turns about its carrier until each ship's fuel runs out. Watch it from another
 * terminal with the viewer example.
 *
 *     simulation FILE [TICKS]
 */
#include <scenedb.h>

#include <stdio.h>
#include <stdlib.h>
#include <threads.h>

typedef struct fuel {
    int32_t litres;
} fuel;

typedef struct game {
    scn_db *db;
    int ships;
} game;

static scn_error error;

static void check(scn_status status) {
    if (status == SCN_OK) return;
    fprintf(stderr, "simulation: %s\n", error.message);
    exit(1);
}

static void check_in(scn_txn *txn, scn_status status) {
    if (status != SCN_OK) error = *scn_txn_error(txn);
    check(status);
}

static scn_txn *begin(const game *state) {
    scn_txn *txn;
    scn_write_options options = {.struct_size = sizeof options, .origin = "simulation"};
    check(scn_txn_begin_write(state->db, &options, &txn, &error));
    return txn;
}

static void take_off(void *context, const scn_hook_call *call) {
    game *state = context;
    const fuel *tank = call->value;
    state->ships++;
    printf("@%llu takes off with %d litres\n", (unsigned long long)call->entity, tank->litres);
}

static void burn(void *context, const scn_hook_call *call) {
    const fuel *tank = call->value;
    if (tank->litres > 0) return;
    scn_txn *txn = begin(context);
    scn_entity_destroy_tree(txn, call->entity); /* someone else may have been quicker */
    check(scn_runtime_commit(call->runtime, txn, NULL, &error));
}

static void land(void *context, const scn_hook_call *call) {
    game *state = context;
    const fuel *tank = call->value;
    state->ships--;
    printf("@%llu lands with %d litres\n", (unsigned long long)call->entity, tank->litres);
}

static void launch_fleet_once(const game *state, const scn_layout *fuel_layout) {
    scn_txn *txn = begin(state);
    uint64_t ships;
    check_in(txn, scn_component_define(txn, fuel_layout));
    check_in(txn, scn_schema_count(txn, "Fuel", &ships));
    const char *fleet =
        "destroy tree /Carrier\n"
        "create /Carrier Transform\n"
        "create /Carrier/Scout #ship Fuel { litres: 30 } Transform { position: [5, 0, 0] }\n"
        "create /Carrier/Tug #ship Fuel { litres: 60 } Transform { position: [0, 0, 9] }\n";
    if (!ships) check_in(txn, scn_txn_execute(txn, fleet, NULL));
    check(scn_txn_commit(txn, NULL, &error));
}

static void tick(const game *state, scn_runtime *runtime) {
    scn_txn *txn = begin(state);
    scn_id carrier;
    scn_transform pose;
    check_in(txn, scn_entity_find(txn, "/Carrier", &carrier));
    check_in(txn, scn_component_get(txn, scn_layout_transform(), &carrier, 1, &pose, NULL));
    pose = scn_transform_rotate_y(pose, 0.1F);
    check_in(txn, scn_component_set(txn, scn_layout_transform(), &carrier, 1, &pose));
    check_in(txn, scn_txn_execute(txn, "set #ship Fuel.litres = Fuel.litres - 1", NULL));
    check(scn_runtime_commit(runtime, txn, NULL, &error));
}

int main(int argc, char **argv) {
    if (argc < 2) {
        fputs("usage: simulation FILE [TICKS]\n", stderr);
        return 2;
    }
    long ticks = argc > 2 ? strtol(argv[2], NULL, 10) : 1000;
    game state = {0};
    scn_status opened = scn_db_open(argv[1], NULL, &state.db, &error);
    check(opened == SCN_NO_FILE ? scn_db_create(argv[1], NULL, &state.db, &error) : opened);

    const scn_field fields[] = {SCN_FIELD(fuel, litres, SCN_I32)};
    scn_layout_desc desc = {sizeof desc, "Fuel", sizeof(fuel), fields, 1};
    scn_layout *fuel_layout;
    check(scn_layout_create(&desc, &fuel_layout, &error));
    launch_fleet_once(&state, fuel_layout);

    scn_runtime *runtime;
    scn_hooks hooks = {.struct_size = sizeof hooks,
                       .context = &state,
                       .begin_simulation = take_off,
                       .changed = burn,
                       .end_simulation = land};
    check(scn_runtime_create(state.db, &runtime, &error));
    check(scn_runtime_register(runtime, fuel_layout, &hooks, &error));
    check(scn_runtime_start_simulation(runtime, &error));
    while (state.ships && ticks-- > 0) {
        tick(&state, runtime);
        thrd_sleep(&(struct timespec){.tv_nsec = 16000000}, NULL);
    }
    check(scn_runtime_shutdown(runtime, &error));
    scn_runtime_destroy(runtime);

    scn_layout_destroy(fuel_layout);
    scn_db_close(state.db);
    return 0;
}
