/* A plan as text: a line for each node, in the order in which they run. */
#include "query/engine/plan.h"

#include "db/entities/tag.h"
#include "db/indexes/indexes.h"
#include "storage/support/text.h"

#include <inttypes.h>
#include <string.h>

static void append_source_text(const sdb_plan *plan, sdb_extent at, sdb_buffer *out) {
    const sdb_program *program = plan->exec->program;
    if (at.start == at.end) return;
    bool cut = (uint32_t)sdb_extent_shown(program, at) < at.end - at.start;
    sdb_buffer_printf(out, " %.*s%s", SDB_SHOWN(program, at), cut ? "..." : "");
}

static void describe_stored(const sdb_plan *plan, const sdb_plan_node *node, sdb_buffer *out) {
    sdb_buffer_append_text(out, node->label);
    if (node->name) sdb_buffer_printf(out, " %s", node->name);
    if (sdb_topic_kind(node->set) != SCN_CHANGE_TAG) return;
    const char *name = sdb_tag_name(plan->exec->txn, sdb_topic_subject(node->set));
    sdb_buffer_append_text(out, " #");
    if (sdb_text_is_bare(name)) {
        sdb_buffer_append_text(out, name);
    } else {
        sdb_text_quote(out, name, strlen(name));
    }
}

static void describe(const sdb_plan *plan, const sdb_plan_node *node, sdb_buffer *out) {
    static const char *const labels[] = {
        [SDB_NODE_FIELD] = "field", [SDB_NODE_NAME] = "name",  [SDB_NODE_PATH] = "climb",
        [SDB_NODE_TEST] = "test",   [SDB_NODE_ALL] = "all of", [SDB_NODE_FOLD] = "any of"};
    if (node->negated) sdb_buffer_append_text(out, "not ");
    if (node->kind == SDB_NODE_STORED) {
        describe_stored(plan, node, out);
        return;
    }
    if (node->kind == SDB_NODE_LIST) {
        sdb_buffer_append_text(out, "index ");
        sdb_index_path_spell(&node->index->path, out);
        sdb_buffer_printf(out, " (%zu found)", node->list_count);
        return;
    }
    sdb_buffer_append_text(out, node->kind == SDB_NODE_IDS ? node->label : labels[node->kind]);
    if (node->expr && !node->wanted) sdb_buffer_append_text(out, " not");
    append_source_text(plan, node->at, out);
    if (node->kind == SDB_NODE_IDS)
        sdb_buffer_printf(out, " (%" PRIu64 " found)", sdb_idset_count(node->ids));
}

static void explain(const sdb_plan *plan, const sdb_plan_node *node, int depth, const char *role,
                    bool listing, sdb_buffer *out) {
    static const char *const joins[] = {
        [SDB_UNION] = "from", [SDB_INTERSECT] = "keep", [SDB_EXCEPT] = "drop"};
    bool flattened = node->kind == SDB_NODE_ALL && !depth && !node->negated;
    if (!flattened) {
        sdb_buffer_printf(out, "%*s%s%s", 2 * depth++, "", role, *role ? " " : "");
        describe(plan, node, out);
        sdb_buffer_append_byte(out, '\n');
    }
    for (const sdb_plan_node *child = node->first; child; child = child->next) {
        bool lists = listing &&
                     (node->kind == SDB_NODE_ALL ? child == node->first : child->join == SDB_UNION);
        const char *part = lists                        ? "from"
                           : node->kind == SDB_NODE_ALL ? "keep"
                           : child->join == SDB_UNION   ? ""
                                                        : joins[child->join];
        explain(plan, child, depth, part, lists, out);
    }
}

void sdb_explain(const sdb_plan *plan, sdb_buffer *out) {
    explain(plan, plan->root, 0, "from", true, out);
}
