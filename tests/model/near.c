#include "tests/model/near.h"

#include <math.h>

void check_near(const void *actual, const void *expected, size_t size, const char *file, int line) {
    float a[16], b[16], largest = 1;
    memcpy(a, actual, size);
    memcpy(b, expected, size);
    for (size_t i = 0; i < size / sizeof(float); i++) largest = fmaxf(largest, fabsf(b[i]));
    for (size_t i = 0; i < size / sizeof(float); i++) {
        if (fabsf(a[i] - b[i]) <= 2e-5F * largest) continue;
        print_error("float %zu is %.9g, not %.9g\n", i, a[i], b[i]);
        _fail(file, line);
    }
}

float random_between(uint64_t *seed, float low, float high) {
    return low + (high - low) * (float)random_below(seed, 1 << 24) / (1 << 24);
}

scn_vec3 random_vec3(uint64_t *seed) {
    float x = random_between(seed, -5, 5), y = random_between(seed, -5, 5);
    return (scn_vec3){x, y, random_between(seed, -5, 5)};
}

scn_transform random_transform(uint64_t *seed) {
    scn_vec3 position = random_vec3(seed), axis = random_vec3(seed);
    float scale = random_between(seed, 0.5F, 2), angle = random_between(seed, -PI, PI);
    return (scn_transform){position, scale, scn_quat_from_axis_angle(axis, angle)};
}

scn_mat4 scale_matrix(float x, float y, float z) {
    return (scn_mat4){{[0] = x, [5] = y, [10] = z, [15] = 1}};
}
