/* The functions of world space. */
#include "query/engine/functions.h"

#include "db/maths/matrix.h"
#include "query/engine/nested.h"

#include <stdlib.h>
#include <string.h>

typedef struct location {
    double axes[3];
} location;

static bool has_solver(sdb_exec *exec) {
    if (!exec->solver) exec->solver = sdb_world_solver_create(exec->txn);
    return sdb_exec_check_memory(exec, !exec->solver);
}

static bool compose(sdb_exec *exec, scn_id id, scn_mat4 *out_world) {
    if (!id || sdb_is_forest(id) || !has_solver(exec)) return false;
    sdb_world_solver_matrices(exec->solver, id, 1, out_world);
    return sdb_exec_work(exec, 1);
}

static bool position_of(sdb_exec *exec, scn_id id, scn_vec3 *out_position) {
    scn_mat4 world;
    if (!compose(exec, id, &world)) return false;
    *out_position = (scn_vec3){world.m[12], world.m[13], world.m[14]};
    return true;
}

static location widen(scn_vec3 position) {
    return (location){{position.x, position.y, position.z}};
}

static scn_value vector_value(sdb_exec *exec, const float *numbers, size_t count) {
    scn_value *parts = sdb_exec_allocate(exec, sdb_scratch(exec), count, sizeof *parts);
    if (!parts) return sdb_null();
    for (size_t at = 0; at < count; at++) parts[at] = sdb_float32(numbers[at]);
    return sdb_list(parts, count);
}

scn_value sdb_call_world(sdb_exec *exec, scn_id id) {
    scn_mat4 world;
    return compose(exec, id, &world) ? vector_value(exec, &world.m[12], 3) : sdb_null();
}

static bool split_world(sdb_exec *exec, scn_id id, scn_transform *out_transform,
                        scn_mat4 *out_post) {
    if (!compose(exec, id, out_post)) return false;
    sdb_matrix world = sdb_matrix_from_mat4(out_post);
    sdb_matrix_split(&world, out_transform, out_post);
    return true;
}

scn_value sdb_call_world_scale(sdb_exec *exec, scn_id id) {
    scn_transform transform;
    scn_mat4 post;
    if (!split_world(exec, id, &transform, &post)) return sdb_null();
    float even = transform.scale;
    return vector_value(exec, (float[]){even * post.m[0], even * post.m[5], even * post.m[10]}, 3);
}

scn_value sdb_call_world_rotation(sdb_exec *exec, scn_id id) {
    scn_transform transform;
    scn_mat4 post;
    if (!split_world(exec, id, &transform, &post)) return sdb_null();
    scn_quat turn = transform.rotation;
    return vector_value(exec, (float[]){turn.x, turn.y, turn.z, turn.w}, 4);
}

/* A vector, whose z may be left out, or an entity's position. False for null. */
static bool evaluate_point(sdb_exec *exec, const sdb_expr *expr, scn_id id, bool as_f32,
                           double out_point[3]) {
    scn_value value = sdb_evaluate(exec, expr, id);
    if (value.kind == SCN_KIND_ENTITY || value.kind == SCN_KIND_INT) {
        scn_id entity = sdb_entity_of(exec, &value, expr->at);
        value = entity ? sdb_call_world(exec, entity) : sdb_null();
    }
    if (sdb_value_is_null(&value)) return false;
    const scn_value *parts = value.data;
    bool is_point = value.kind == SCN_KIND_LIST && (value.size == 2 || value.size == 3);
    out_point[2] = 0;
    for (size_t axis = 0; is_point && axis < value.size; axis++) {
        if (sdb_value_is_null(&parts[axis])) return false;
        is_point = sdb_value_is_number(&parts[axis]);
        if (is_point)
            out_point[axis] = as_f32 ? sdb_round_to_f32(&parts[axis]) : sdb_real_of(&parts[axis]);
    }
    if (!is_point)
        sdb_exec_fail(exec, SCN_WRONG_TYPE, expr->at,
                      "a point is an entity or a vector such as [1, 0, 2]");
    return is_point;
}

/* ---- The nearest of a selector's matches ---- */

/* A k-d tree: the middle of each range splits it, along x, y and z in turn. */
typedef struct sdb_neighbours {
    location *points;
    size_t count;
    location low, high;
} neighbours;

#define ORDER_BY(axis)                                                                             \
    static int order_by_##axis(const void *left, const void *right) {                              \
        double a = ((const location *)left)->axes[axis],                                           \
               b = ((const location *)right)->axes[axis];                                          \
        return (a > b) - (a < b);                                                                  \
    }
ORDER_BY(0)
ORDER_BY(1)
ORDER_BY(2)

static void arrange(location *points, size_t count, size_t axis) {
    static int (*const orders[])(const void *, const void *) = {order_by_0, order_by_1, order_by_2};
    if (count < 2) return;
    qsort(points, count, sizeof *points, orders[axis]);
    arrange(points, count / 2, (axis + 1) % 3);
    arrange(points + count / 2 + 1, count - count / 2 - 1, (axis + 1) % 3);
}

static void gather_points(sdb_exec *exec, const sdb_idset *entities, sdb_arena *arena,
                          neighbours *out) {
    *out =
        (neighbours){sdb_exec_allocate(exec, arena, sdb_idset_count(entities), sizeof(location))};
    scn_vec3 position;
    for (scn_id id = 0;
         out->points && position_of(exec, id = sdb_idset_next(entities, id), &position);) {
        if (isnan(position.x) || isnan(position.y) || isnan(position.z)) continue;
        location point = widen(position);
        if (!out->count) out->low = out->high = point;
        for (size_t axis = 0; axis < 3; axis++) {
            out->low.axes[axis] = fmin(out->low.axes[axis], point.axes[axis]);
            out->high.axes[axis] = fmax(out->high.axes[axis], point.axes[axis]);
        }
        out->points[out->count++] = point;
    }
    arrange(out->points, out->count, 0);
}

/* `corner` is the spot nearest to `from` in the box that holds the points. */
static double search(const location *points, size_t count, size_t axis, scn_vec3 from,
                     location corner, double best) {
    if (!count || !(sdb_distance(from, corner.axes) < best)) return best;
    const location *middle = &points[count / 2], *sides[] = {points, middle + 1};
    size_t counts[] = {count / 2, count - count / 2 - 1};
    size_t near = widen(from).axes[axis] > middle->axes[axis], next = (axis + 1) % 3;
    best = fmin(best, sdb_distance(from, middle->axes));
    best = search(sides[near], counts[near], next, from, corner, best);
    corner.axes[axis] = middle->axes[axis];
    return search(sides[!near], counts[!near], next, from, corner, best);
}

static scn_value nearest_distance(const neighbours *tree, scn_vec3 from) {
    if (!tree->count) return sdb_null();
    location corner = widen(from);
    for (size_t axis = 0; axis < 3; axis++)
        corner.axes[axis] =
            fmin(fmax(corner.axes[axis], tree->low.axes[axis]), tree->high.axes[axis]);
    double first = sdb_distance(from, tree->points[0].axes);
    return sdb_float(search(tree->points, tree->count, 0, from, corner, first));
}

static const neighbours *neighbours_of(sdb_exec *exec, const sdb_selector *selector, scn_id id) {
    sdb_memo *memo = &exec->memos[selector->slot];
    if (memo->neighbours) return memo->neighbours;
    sdb_arena *arena = selector->relative ? sdb_scratch(exec) : &exec->learned;
    neighbours *tree = sdb_exec_allocate(exec, arena, 1, sizeof *tree);
    sdb_idset own = {0};
    if (tree) gather_points(exec, sdb_nested_matches(exec, selector, id, &own), arena, tree);
    sdb_idset_free(&own);
    if (!selector->relative) memo->neighbours = tree;
    return tree;
}

scn_value sdb_call_distance(sdb_exec *exec, const sdb_expr *call, scn_id id) {
    scn_vec3 position;
    double point[3];
    if (!position_of(exec, id, &position)) return sdb_null();
    if (call->first->kind == SDB_EXPR_SELECTOR) {
        const neighbours *tree = neighbours_of(exec, call->first->selector, id);
        return tree ? nearest_distance(tree, position) : sdb_null();
    }
    if (!evaluate_point(exec, call->first, id, false, point)) return sdb_null();
    return sdb_float(sdb_distance(position, point));
}

void sdb_distances(sdb_exec *exec, const double center[3], const scn_id *ids, size_t count,
                   double *out) {
    scn_vec3 positions[64];
    for (size_t done = 0, span; done < count && has_solver(exec); done += span) {
        span = (size_t)sdb_span_in_word(0, count - done);
        sdb_world_solver_positions(exec->solver, ids + done, span, positions);
        if (!sdb_exec_work(exec, span)) return;
        for (size_t at = 0; at < span; at++) out[done + at] = sdb_distance(positions[at], center);
    }
}

/* ---- Regions ---- */

static bool evaluate_box(sdb_exec *exec, const sdb_expr *call, scn_id id, sdb_region *out_box) {
    const sdb_expr *min = call->first, *max = min->next;
    *out_box = (sdb_region){.round = false};
    return evaluate_point(exec, min, id, min->literal, out_box->min) &&
           evaluate_point(exec, max, id, max->literal, out_box->max);
}

scn_value sdb_call_inside(sdb_exec *exec, const sdb_expr *call, scn_id id) {
    scn_vec3 position;
    sdb_region box;
    if (!evaluate_box(exec, call, id, &box) || !position_of(exec, id, &position)) return sdb_null();
    location point = widen(position);
    bool inside = true;
    for (size_t axis = 0; axis < 3; axis++)
        inside = inside && point.axes[axis] >= box.min[axis] && point.axes[axis] <= box.max[axis];
    return sdb_bool(inside);
}

static bool calls(const sdb_expr *expr,
                  scn_value (*function)(sdb_exec *, const sdb_expr *, scn_id)) {
    if (expr->kind != SDB_EXPR_CALL || sdb_function_of(expr)->lazy != function) return false;
    return !expr->first->varies && !(expr->first->next && expr->first->next->varies);
}

bool sdb_center_of(sdb_exec *exec, const sdb_expr *expr, double out_center[3]) {
    if (!calls(expr, sdb_call_distance)) return false;
    const sdb_expr *center = expr->first;
    if (center->kind != SDB_EXPR_SELECTOR)
        return evaluate_point(exec, center, SCN_SCENE, false, out_center);
    const neighbours *tree = neighbours_of(exec, center->selector, SCN_SCENE);
    if (!tree || tree->count != 1) return false;
    memcpy(out_center, tree->points[0].axes, sizeof tree->points[0].axes);
    return true;
}

bool sdb_region_of(sdb_exec *exec, const sdb_expr *condition, sdb_region *out_region) {
    if (calls(condition, sdb_call_inside))
        return evaluate_box(exec, condition, SCN_SCENE, out_region);
    sdb_comparison compared;
    if (!sdb_as_comparison(condition, &compared) || !calls(compared.varying, sdb_call_distance) ||
        (compared.operation != '<' && compared.operation != SDB_TOKEN_AT_MOST))
        return false;
    scn_value radius = sdb_evaluate(exec, compared.constant, SCN_SCENE);
    if (!sdb_value_is_number(&radius) ||
        !(sdb_real_of(&radius) > 0 && sdb_real_of(&radius) < 0x1p53))
        return false;
    *out_region = (sdb_region){.round = true, .radius = sdb_real_of(&radius)};
    if (compared.operation == '<') out_region->radius = nextafter(out_region->radius, 0);
    return sdb_center_of(exec, compared.varying, out_region->center);
}
