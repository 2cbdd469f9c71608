// Between keys and the ids of a batch or a transaction, for the calls and the conversions above.
#ifndef SCENEDB_CPP_REFERENCES_HPP
#define SCENEDB_CPP_REFERENCES_HPP

#include "scenedb/cpp/entity.hpp"
#include "scenedb/cpp/result.hpp"

namespace scn::detail {

/// Where a conversion looks references up, and the first failure that it met. Both handles are
/// null while defaults are made, which name no entity.
struct scope {
    scn_batch *batch = nullptr;
    scn_txn *txn = nullptr;
    result failure;
};

inline bool fail(scope &in, scn_status status, std::string message) {
    if (in.failure) in.failure = result(status, std::move(message));
    return false;
}

/// For the status of a call on the scope's transaction.
inline bool succeeds(scope &in, scn_status status) {
    if (status == SCN_OK) return true;
    if (in.failure) in.failure = result_of(status, *scn_txn_error(in.txn));
    return false;
}

/// The result points into the key.
inline bool to_c(scope &in, const key &from, scn_key &out) {
    out = {from.is_text() ? from.text().c_str() : nullptr, from.number()};
    if (from.is_number()) return true;
    if (!from) return fail(in, SCN_INVALID, "no entity was named: the key or entity is empty");
    return from.text().find('\0') == std::string::npos ||
           fail(in, SCN_INVALID, "a key cannot hold a NUL character");
}

/// 0 if no entity of the transaction has the key.
inline scn_id look_up(scope &in, const key &sought) {
    scn_key raw;
    scn_id id = 0;
    if (!sought || !to_c(in, sought, raw)) return id;
    const scn_status status = scn_entity_find_key(in.txn, &raw, &id);
    return status != SCN_NOT_FOUND && succeeds(in, status) ? id : 0;
}

/// What a key_ref stores. A transaction cannot wait for a key that is set later, as a batch does,
/// so there a missing one is a failure and not a silent null.
inline scn_id reference_to(scope &in, const key &target) {
    scn_key raw;
    scn_id id = 0;
    if (!target || !to_c(in, target, raw)) return id;
    if (in.batch) scn_batch_key_ref(in.batch, &raw, &id);
    if (in.txn) succeeds(in, scn_entity_find_key(in.txn, &raw, &id));
    return id;
}

/// No key for an entity that is gone or has none.
inline key key_of(scope &in, scn_id id) {
    scn_key raw;
    const scn_status status = id ? scn_entity_get_key(in.txn, id, &raw) : SCN_NOT_FOUND;
    if (status == SCN_NOT_FOUND || !succeeds(in, status)) return {};
    return raw.text ? key(raw.text) : key(raw.number);
}

} // namespace scn::detail

#endif
