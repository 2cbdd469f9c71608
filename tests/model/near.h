/* Comparing floats within rounding, and random transforms. */
#ifndef NEAR_H
#define NEAR_H

#include "scenedb/maths.h"
#include "tests/support/test.h"

#define PI 3.14159265358979323846F

/* Both are structs of floats. The tolerance is relative to the largest of them, or to 1. */
#define assert_near(actual, type, ...)                                                             \
    check_near((type[]){actual}, (type[]){__VA_ARGS__}, sizeof(type), __FILE__, __LINE__)
void check_near(const void *actual, const void *expected, size_t size, const char *file, int line);

float random_between(uint64_t *seed, float low, float high);
scn_vec3 random_vec3(uint64_t *seed);

/* With a rotation of length 1 and a scale from 0.5 to 2. */
scn_transform random_transform(uint64_t *seed);

scn_mat4 scale_matrix(float x, float y, float z);

#endif
