#include "db/formats/pose.h"

#include "db/schema/schema.h"

sdb_pose sdb_pose_from_parts(const sdb_parts *parts) {
    const float *at = parts->position, *turn = parts->rotation, *scale = parts->scale;
    sdb_pose pose = {{{at[0], at[1], at[2]}, scale[0], {turn[0], turn[1], turn[2], turn[3]}},
                     sdb_identity_post_transform};
    if (scale[0] >= 0 && scale[0] == scale[1] && scale[0] == scale[2]) return pose;
    pose.transform.scale = 1;
    for (size_t axis = 0; axis < 3; axis++) pose.post.m[5 * axis] = scale[axis];
    pose.has_post = true;
    return pose;
}

sdb_pose sdb_pose_from_matrix(const sdb_matrix *matrix) {
    sdb_pose pose;
    pose.has_post = sdb_matrix_split(matrix, &pose.transform, &pose.post);
    if (!pose.has_post) pose.post = sdb_identity_post_transform;
    return pose;
}

sdb_matrix sdb_pose_matrix(const sdb_pose *pose) {
    sdb_matrix matrix = sdb_matrix_from_transform(&pose->transform);
    if (!pose->has_post) return matrix;
    sdb_matrix post = sdb_matrix_from_mat4(&pose->post);
    return sdb_matrix_multiply(&matrix, &post);
}
