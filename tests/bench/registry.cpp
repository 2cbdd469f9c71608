#include "registry.h"

#include <entt/entity/registry.hpp>

#include <cstring>
#include <vector>

namespace {

struct enemy {};

struct health {
    int32_t hp, max;
};

uint64_t digest_position(scn_id id, const scn_transform &value) {
    uint32_t bits;
    std::memcpy(&bits, &value.position.x, sizeof bits);
    return id + bits;
}

} // namespace

/* The default entity has 20 bits for its number, which the larger scenes outgrow. */
struct registry {
    enum class entity : uint64_t {};

    entt::basic_registry<entity> world;
    const scn_transform *transforms;
    registry_work work;
    std::vector<scn_id> ids;
    std::vector<entity> siblings;
    scn_transform value;

    static entity of(scn_id id) { return entity{id - 1}; }

    uint64_t get_each() const {
        uint64_t sum = 0;
        for (scn_id id : ids) sum += digest_position(id, world.get<scn_transform>(of(id)));
        return sum;
    }

    void create_each() {
        for (entity &made : siblings) {
            made = world.create();
            world.emplace<scn_transform>(made, value);
            world.emplace<enemy>(made);
        }
    }
};

registry *registry_create(const scn_transform *transforms, size_t count) {
    auto *peer = new registry{};
    peer->transforms = transforms;
    for (size_t slot = 0; slot < count; slot++)
        peer->world.emplace<scn_transform>(peer->world.create(), transforms[slot]);
    return peer;
}

void registry_add_health(registry *peer, scn_id id, int32_t hp, int32_t max) {
    peer->world.emplace<health>(registry::of(id), hp, max);
}

void registry_add_enemy(registry *peer, scn_id id) { peer->world.emplace<enemy>(registry::of(id)); }

void registry_destroy(registry *peer) { delete peer; }

double registry_scan(registry *peer) {
    double sum = 0;
    auto &transforms = peer->world.storage<scn_transform>();
    /* Backwards in EnTT's terms, which is the order of memory. */
    for (auto at = transforms.rbegin(); at != transforms.rend(); ++at) sum += at->position.x;
    return sum;
}

size_t registry_filter(registry *peer, int32_t hp, scn_id *out_ids) {
    size_t count = 0;
    peer->world.view<const enemy, const health>().each([&](registry::entity id, health vitals) {
        if (vitals.hp < hp) out_ids[count++] = entt::to_entity(id) + 1;
    });
    return count;
}

void registry_prepare(registry *peer, registry_work work, const scn_id *ids, size_t count,
                      const scn_transform *value) {
    peer->work = work;
    peer->ids.assign(ids, ids + count);
    peer->siblings.resize(work >= REGISTRY_CREATE ? count : 0);
    peer->value = *value;
    if (work == REGISTRY_DESTROY_HALF) peer->create_each();
}

uint64_t registry_run(registry *peer) {
    switch (peer->work) {
    case REGISTRY_GET: return peer->get_each();
    case REGISTRY_SET:
        for (scn_id id : peer->ids) peer->world.get<scn_transform>(registry::of(id)) = peer->value;
        break;
    case REGISTRY_CREATE: peer->create_each(); break;
    case REGISTRY_DESTROY_HALF:
        for (size_t i = 0; i < peer->ids.size() / 2; i++)
            peer->world.destroy(peer->siblings[peer->ids[i]]);
    }
    return 0;
}

uint64_t registry_roll_back(registry *peer) {
    uint64_t answer = 0;
    if (peer->work == REGISTRY_SET) {
        answer = peer->get_each();
        for (scn_id id : peer->ids)
            peer->world.get<scn_transform>(registry::of(id)) = peer->transforms[id - 1];
    }
    for (registry::entity sibling : peer->siblings) {
        if (!peer->world.valid(sibling)) continue;
        peer->world.destroy(sibling);
        answer++;
    }
    return answer;
}
