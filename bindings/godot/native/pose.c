#include "pose.h"

#include <math.h>

enum { ROTATION, SCALE_X, SCALE_Y, SKEW };

typedef struct transform_3d {
    turn basis;
    scn_vec3 origin;
} transform_3d;

static const scn_mat4 IDENTITY = {{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1}};

space space_of(object *node) {
    if (gd.object_cast_to(node, gd.node_2d_class)) return SPACE_2D;
    return gd.object_cast_to(node, gd.node_3d_class) ? SPACE_3D : NO_SPACE;
}

turn no_turn(space in) {
    return in == SPACE_2D ? (turn){{0, 1, 1, 0}} : (turn){{1, 0, 0, 0, 1, 0, 0, 0, 1}};
}

bool is_turned(const turn *of, space in) {
    turn none = no_turn(in);
    for (size_t i = 0; i < COUNT_OF(none.exact); i++)
        if (of->exact[i] != none.exact[i]) return true;
    return false;
}

pose pose_of(object *node, space in) {
    if (in == SPACE_3D) {
        transform_3d raw = {0};
        GET(node, Node3D_get_transform, &raw);
        return (pose){raw.origin, raw.basis};
    }
    float position[2] = {0}, scale[2] = {0};
    double rotation = 0, skew = 0;
    GET(node, Node2D_get_position, position);
    GET(node, Node2D_get_rotation, &rotation);
    GET(node, Node2D_get_scale, scale);
    GET(node, Node2D_get_skew, &skew);
    return (pose){{position[0], position[1]}, {{(float)rotation, scale[0], scale[1], (float)skew}}};
}

/* ---- The scene model's form ---- */

static placement placement_2d(const float *exact) {
    float half = exact[ROTATION] / 2;
    placement made = {{.scale = 1, .rotation = {0, 0, sinf(half), cosf(half)}}, IDENTITY};
    made.has_post = exact[SCALE_X] != exact[SCALE_Y] || exact[SKEW] != 0;
    if (!made.has_post) {
        made.transform.scale = exact[SCALE_X];
        return made;
    }
    made.post.m[0] = exact[SCALE_X];
    made.post.m[4] = -sinf(exact[SKEW]) * exact[SCALE_Y];
    made.post.m[5] = cosf(exact[SKEW]) * exact[SCALE_Y];
    return made;
}

static placement placement_3d(const float *rows) {
    scn_mat4 matrix = IDENTITY;
    for (size_t i = 0; i < 9; i++) matrix.m[i % 3 * 4 + i / 3] = rows[i];
    placement made = {.post = IDENTITY};
    if (scn_transform_from_matrix_exact(matrix, &made.transform, NULL) == SCN_OK) return made;
    made.transform = scn_transform_with_scale(scn_transform_from_matrix(matrix), 1);
    made.post = scn_mat4_multiply(scn_transform_to_inverse_matrix(made.transform), matrix);
    made.has_post = true;
    return made;
}

placement placement_of(const pose *of, space in) {
    placement made = !is_turned(&of->turn, in) ? (placement){scn_transform_identity(), IDENTITY}
                     : in == SPACE_2D          ? placement_2d(of->turn.exact)
                                               : placement_3d(of->turn.exact);
    made.transform.position = of->position;
    return made;
}

bool read_placement(scn_txn *txn, scn_id entity, placement *out) {
    bool is_found = false;
    *out = (placement){.post = IDENTITY};
    scn_component_get(txn, scn_layout_transform(), &entity, 1, &out->transform, &is_found);
    scn_component_get(txn, scn_layout_post_transform(), &entity, 1, &out->post, &out->has_post);
    return is_found;
}

uint64_t hash_turn_of(const placement *of) {
    scn_transform turned = scn_transform_with_position(of->transform, (scn_vec3){0});
    uint64_t hash = hash_bytes(0, &turned, sizeof turned);
    return of->has_post ? hash_bytes(hash, &of->post, sizeof of->post) : hash;
}

static scn_mat4 matrix_of(const placement *of) {
    scn_mat4 matrix = scn_transform_to_matrix(of->transform);
    return of->has_post ? scn_mat4_multiply(matrix, of->post) : matrix;
}

/* Another machine's sines may differ in their last bits. */
static bool agree(const placement *stored, const placement *implied) {
    if (hash_turn_of(stored) == hash_turn_of(implied)) return true;
    scn_mat4 left = matrix_of(stored), right = matrix_of(implied);
    float largest = 0, difference = 0;
    for (size_t i = 0; i < 12; i++) {
        largest = fmaxf(largest, fabsf(left.m[i]));
        difference = fmaxf(difference, fabsf(left.m[i] - right.m[i]));
    }
    return difference <= largest * 1e-5F;
}

static turn turn_from(const placement *of, space in) {
    scn_mat4 matrix = matrix_of(of);
    const float *m = matrix.m;
    if (in == SPACE_3D) return (turn){{m[0], m[4], m[8], m[1], m[5], m[9], m[2], m[6], m[10]}};
    float area = m[0] * m[5] - m[1] * m[4], shear = m[0] * m[4] + m[1] * m[5];
    float flip = area < 0 ? -1 : 1;
    return (turn){{[ROTATION] = atan2f(m[1], m[0]),
                   [SCALE_X] = hypotf(m[0], m[1]),
                   [SCALE_Y] = flip * hypotf(m[4], m[5]),
                   [SKEW] = atan2f(-flip * shear, fabsf(area))}};
}

pose pose_from(const placement *stored, const turn *exact, space in) {
    pose made = {stored->transform.position, *exact};
    placement implied = placement_of(&made, in);
    if (!agree(stored, &implied)) made.turn = turn_from(stored, in);
    return made;
}

/* ---- Setting ---- */

static bool is_same(const pose *left, const pose *right) {
    for (size_t i = 0; i <= SKEW; i++)
        if (left->turn.exact[i] != right->turn.exact[i]) return false;
    return left->position.x == right->position.x && left->position.y == right->position.y;
}

/* A whole transform would round them. Each setter tells the renderer and the node's children. */
static void set_parts(object *node, const pose *now, const pose *to) {
    const float *has = now->turn.exact, *wants = to->turn.exact;
    if (now->position.x != to->position.x || now->position.y != to->position.y)
        INVOKE(node, Node2D_set_position, NULL, &to->position);
    if (has[ROTATION] != wants[ROTATION])
        INVOKE(node, Node2D_set_rotation, NULL, &(double){wants[ROTATION]});
    if (has[SCALE_X] != wants[SCALE_X] || has[SCALE_Y] != wants[SCALE_Y])
        INVOKE(node, Node2D_set_scale, NULL, &wants[SCALE_X]);
    if (has[SKEW] != wants[SKEW]) INVOKE(node, Node2D_set_skew, NULL, &(double){wants[SKEW]});
}

static void set_whole(object *node, const pose *to) {
    placement placed = placement_of(to, SPACE_2D);
    scn_mat4 matrix = matrix_of(&placed);
    const float *m = matrix.m, columns[] = {m[0], m[1], m[4], m[5], m[12], m[13]};
    INVOKE(node, Node2D_set_transform, NULL, columns);
}

void set_pose(object *node, space in, const pose *to) {
    if (in == SPACE_3D) {
        INVOKE(node, Node3D_set_transform, NULL, &(transform_3d){to->turn, to->position});
        return;
    }
    pose before = pose_of(node, in);
    if (is_same(&before, to)) return;
    bool is_in_play = is_inside_tree(node);
    /* A RigidBody2D misses a move unless its global transform was read since the last one. */
    if (is_in_play) GET(node, CanvasItem_get_global_transform, (float[6]){0});
    set_parts(node, &before, to);
    if (!is_in_play) return;
    /* An AnimatableBody2D puts each change off until the next step, and keeps only the last. */
    pose after = pose_of(node, in);
    if (is_same(&after, &before)) set_whole(node, to);
}
