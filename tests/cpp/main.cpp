// The tests are one unit, because most of its time to compile goes to templates that they share.
#include "history.hpp"
#include "saves.hpp"
#include "scene.hpp"
#include "types.hpp"
#if WITH_ENTT
#include "entt.hpp"
#endif

int main() {
    int failures = test_types() + test_scene() + test_saves() + test_history();
#if WITH_ENTT
    failures += test_entt();
#endif
    return failures != 0;
}
