// The C declarations, under their C names so that a test can hold them against the headers.
// A C bool is a byte here, and text is a NUL-terminated UTF-8 array.
using System;
using System.Runtime.InteropServices;

#pragma warning disable 649 // C assigns these fields

namespace SceneDb.Native
{
    unsafe struct scn_error
    {
        public Status status;
        public int offset, length;
        public fixed byte message[1012];
    }

    struct scn_migration { public IntPtr run, context; }

    struct scn_db_options
    {
        public UIntPtr struct_size;
        public byte read_only, trusted, relaxed;
        public int timeout_ms;
        public ulong max_file_size;
        public IntPtr warn, warn_context, migrations;
        public UIntPtr migration_count;
        public byte create_if_missing, refuse_newer;
        public IntPtr layouts;
        public UIntPtr layout_count;
    }

    struct scn_stats
    {
        public UIntPtr struct_size;
        public ulong entities, shelved, groups, component_types;
        public ulong revision, oldest_logged_revision, file_size, format_version;
        public ulong oldest_reader_revision, oldest_reader_process;
    }

    struct scn_write_options
    {
        public UIntPtr struct_size;
        public int timeout_ms;
        public byte expect_revision;
        public ulong expected_revision;
        public IntPtr origin, label, waiting;
    }

    struct scn_key { public IntPtr text; public long number; }

    struct scn_attach_options
    {
        public UIntPtr struct_size;
        public byte at_position, keep_world;
        public UIntPtr position;
    }

    enum scn_kind { Null, Bool, Int, Uint, Float, Float32, String, Bytes, Entity, List, Map, Struct }

    struct scn_value
    {
        public scn_kind kind;
        public long integer;
        public double real;
        public IntPtr data;
        public UIntPtr size;
    }

    struct scn_named_value { public IntPtr name; public scn_value value; }

    enum scn_type
    {
        Bool = 1, I8, I16, I32, I64, U8, U16, U32, U64, F32, F64,
        Vec2, Vec3, Vec4, Quat, Mat4, String, Bytes, Entity
    }

    struct scn_field
    {
        public IntPtr name;
        public scn_type type;
        public uint count;
        public UIntPtr offset;
        public IntPtr former_names;
    }

    struct scn_layout_desc
    {
        public UIntPtr struct_size;
        public IntPtr name;
        public UIntPtr size;
        public IntPtr fields;
        public UIntPtr field_count;
        public IntPtr defaults, former_names, members;
        public UIntPtr member_count;
        public IntPtr types;
    }

    struct scn_tag_instance { public IntPtr tag; public ulong key; }

    struct scn_fetch { public IntPtr layout; public byte optional; }

    struct scn_cursor_options
    {
        public UIntPtr struct_size;
        public IntPtr fetch;
        public UIntPtr fetch_count;
        public ulong current;
        public byte tree_order;
    }

    struct scn_matches { public UIntPtr count; public IntPtr ids, components, present; }

    struct scn_import_options { public UIntPtr struct_size; public ulong parent; public IntPtr tag, key_prefix; }

    struct scn_peek_info
    {
        public UIntPtr struct_size;
        public ulong revision;
        public long time_ms;
        public ulong user_version, entities, file_size;
    }

    struct scn_batch_options { public UIntPtr struct_size; public byte skip_missing; }

    struct scn_committer_options { public UIntPtr struct_size, queue_limit; public int timeout_ms; }

    struct scn_submit_options
    {
        public UIntPtr struct_size;
        public IntPtr save_path, origin, label;
        public byte expect_revision;
        public ulong expected_revision;
        public IntPtr save_target;
    }

    struct scn_batch_result
    {
        public UIntPtr struct_size;
        public byte committed;
        public ulong revision;
        public UIntPtr failed_operation;
        public ulong skipped, destroyed;
    }

    struct scn_change { public ChangeKind kind; public IntPtr name; public ulong first, count; }

    struct scn_commit
    {
        public ulong revision, token;
        public long time_ms;
        public IntPtr origin, label, changes;
        public UIntPtr change_count;
        public byte reset;
    }

    struct scn_subscription_options
    {
        public UIntPtr struct_size;
        public byte since;
        public ulong revision, token;
        public IntPtr skip_origin;
    }

    static partial class C
    {
#if UNITY_IOS && !UNITY_EDITOR
        const string L = "__Internal";
#else
        const string L = "scenedb";
#endif

        [DllImport(L)] public static extern Status scn_db_open(
            byte[] path, ref scn_db_options options, out DbHandle db, out scn_error error);
        [DllImport(L)] public static extern Status scn_db_create(
            byte[] path, ref scn_db_options options, out DbHandle db, out scn_error error);
        [DllImport(L)] public static extern void scn_db_close(IntPtr db);
        [DllImport(L)] public static extern IntPtr scn_db_path(DbHandle db);
        [DllImport(L)] public static extern Status scn_db_check(
            DbHandle db, IntPtr progress, out scn_error error);

        [DllImport(L)] public static extern Status scn_txn_begin_read(
            DbHandle db, out TxnHandle txn, out scn_error error);
        [DllImport(L)] public static extern Status scn_txn_begin_write(
            DbHandle db, ref scn_write_options options, out TxnHandle txn, out scn_error error);
        [DllImport(L)] public static extern Status scn_txn_commit(
            TxnHandle txn, out ulong revision, out scn_error error);
        [DllImport(L)] public static extern Status scn_txn_abort(IntPtr txn);
        [DllImport(L)] public static extern IntPtr scn_txn_error(TxnHandle txn);
        [DllImport(L)] public static extern Status scn_txn_stats(TxnHandle txn, ref scn_stats stats);
        [DllImport(L)] public static extern ulong scn_txn_revision(TxnHandle txn);
        [DllImport(L)] public static extern Status scn_savepoint_begin(
            TxnHandle txn, out ulong savepoint);
        [DllImport(L)] public static extern Status scn_savepoint_rollback(
            TxnHandle txn, ulong savepoint);
        [DllImport(L)] public static extern Status scn_savepoint_release(
            TxnHandle txn, ulong savepoint);
        [DllImport(L)] public static extern Status scn_user_version_get(
            TxnHandle txn, out ulong version);
        [DllImport(L)] public static extern Status scn_meta_get(
            TxnHandle txn, byte[] name, out scn_value value);
        [DllImport(L)] public static extern Status scn_meta_set(
            TxnHandle txn, byte[] name, ref scn_value value);
        [DllImport(L)] public static extern Status scn_meta_list(
            TxnHandle txn, ref scn_named_value list, UIntPtr capacity, out UIntPtr count);
        [DllImport(L)] public static extern Status scn_file_export(
            TxnHandle txn, byte[] path, IntPtr options, out ulong entities);

        [DllImport(L)] public static extern Status scn_entity_create(
            TxnHandle txn, ulong parent, byte[] name, out Entity entity);
        [DllImport(L)] public static extern Status scn_entity_create_many(
            TxnHandle txn, ref Entity parents, IntPtr names, UIntPtr count, out Entity first);
        [DllImport(L)] public static extern Status scn_entity_is_alive(
            TxnHandle txn, ulong entity, out byte alive);
        [DllImport(L)] public static extern Status scn_entity_get_name(
            TxnHandle txn, ulong entity, out IntPtr name);
        [DllImport(L)] public static extern Status scn_entity_set_name(
            TxnHandle txn, ulong entity, byte[] name);
        [DllImport(L)] public static extern Status scn_entity_get_enabled(
            TxnHandle txn, ulong entity, out byte enabled);
        [DllImport(L)] public static extern Status scn_entity_set_enabled(
            TxnHandle txn, ulong entity, byte enabled);
        [DllImport(L)] public static extern Status scn_entity_get_static(
            TxnHandle txn, ulong entity, out byte isStatic);
        [DllImport(L)] public static extern Status scn_entity_set_static(
            TxnHandle txn, ulong entity, byte isStatic);
        [DllImport(L)] public static extern Status scn_entity_get_key(
            TxnHandle txn, ulong entity, out scn_key key);
        [DllImport(L)] public static extern Status scn_entity_set_key(
            TxnHandle txn, ulong entity, IntPtr key);
        [DllImport(L)] public static extern Status scn_entity_find_key(
            TxnHandle txn, IntPtr key, out Entity entity);
        [DllImport(L)] public static extern Status scn_entity_parent(
            TxnHandle txn, ulong entity, out Entity parent);
        [DllImport(L)] public static extern Status scn_entity_children(
            TxnHandle txn, ulong parent, UIntPtr first, ref Entity list, UIntPtr capacity,
            out UIntPtr count);
        [DllImport(L)] public static extern Status scn_entity_attach(
            TxnHandle txn, ulong parent, ref Entity entities, UIntPtr count,
            ref scn_attach_options options);
        [DllImport(L)] public static extern Status scn_entity_destroy_many(
            TxnHandle txn, ref Entity entities, UIntPtr count, DestroyOptions options,
            out ulong destroyed);
        [DllImport(L)] public static extern Status scn_entity_destroy(TxnHandle txn, ulong entity);
        [DllImport(L)] public static extern Status scn_entity_destroy_tree(
            TxnHandle txn, ulong entity);
        [DllImport(L)] public static extern Status scn_entity_find_relative(
            TxnHandle txn, ulong start, byte[] path, out Entity entity);
        [DllImport(L)] public static extern Status scn_entity_locator(
            TxnHandle txn, ulong entity, ref byte text, UIntPtr capacity, out UIntPtr length);
        [DllImport(L)] public static extern Status scn_entity_world(
            TxnHandle txn, ulong entity, out System.Numerics.Matrix4x4 world);
        [DllImport(L)] public static extern Status scn_tag_add(
            TxnHandle txn, byte[] tag, ref Entity entities, UIntPtr count);
        [DllImport(L)] public static extern Status scn_tag_remove(
            TxnHandle txn, ulong entity, byte[] tag, int exact);
        [DllImport(L)] public static extern Status scn_tag_has(
            TxnHandle txn, ulong entity, byte[] tag, int exact, out byte has);
        [DllImport(L)] public static extern Status scn_tag_list(
            TxnHandle txn, ulong entity, ref scn_tag_instance list, UIntPtr capacity,
            out UIntPtr count);
        [DllImport(L)] public static extern Status scn_group_link(
            TxnHandle txn, ulong owner, ref Entity entities, UIntPtr count);
        [DllImport(L)] public static extern Status scn_group_unlink(
            TxnHandle txn, ulong owner, ulong member);
        [DllImport(L)] public static extern Status scn_group_members(
            TxnHandle txn, ulong owner, ref Entity list, UIntPtr capacity, out UIntPtr count);
        [DllImport(L)] public static extern Status scn_prefab_create(
            TxnHandle txn, ulong entity, ulong parent, byte[] name, out Entity prefab);
        [DllImport(L)] public static extern Status scn_prefab_instantiate(
            TxnHandle txn, ulong prefab, ulong parent, UIntPtr count, ref Entity roots);

        [DllImport(L)] public static extern Status scn_layout_create(
            ref scn_layout_desc desc, out IntPtr layout, out scn_error error);
        [DllImport(L)] public static extern Status scn_component_define(
            TxnHandle txn, IntPtr layout);
        [DllImport(L)] public static extern Status scn_component_get(
            TxnHandle txn, IntPtr layout, ref Entity entities, UIntPtr count, ref byte structs,
            IntPtr found);
        [DllImport(L)] public static extern Status scn_component_set(
            TxnHandle txn, IntPtr layout, ref Entity entities, UIntPtr count, ref byte structs);
        [DllImport(L)] public static extern Status scn_component_remove(
            TxnHandle txn, ulong entity, byte[] component);
        [DllImport(L)] public static extern Status scn_field_get(
            TxnHandle txn, ulong entity, byte[] component, byte[] field, out scn_value value);
        [DllImport(L)] public static extern Status scn_field_set(
            TxnHandle txn, ulong entity, byte[] component, ref scn_named_value fields,
            UIntPtr count);

        [DllImport(L)] public static extern Status scn_query_prepare(
            byte[] text, out QueryHandle query, IntPtr consumed, out scn_error error);
        [DllImport(L)] public static extern Status scn_query_prepare_selector(
            byte[] text, out QueryHandle query, IntPtr consumed, out scn_error error);
        [DllImport(L)] public static extern Status scn_query_bind(
            QueryHandle query, byte[] name, ref scn_value value, out scn_error error);
        [DllImport(L)] public static extern Status scn_query_run(
            TxnHandle txn, QueryHandle query, ulong current, out RowsHandle rows);
        [DllImport(L)] public static extern void scn_query_destroy(IntPtr query);
        [DllImport(L)] public static extern Status scn_cursor_open(
            TxnHandle txn, QueryHandle selector, ref scn_cursor_options options,
            out CursorHandle cursor);
        [DllImport(L)] public static extern Status scn_cursor_next(
            CursorHandle cursor, out scn_matches matches);
        [DllImport(L)] public static extern void scn_cursor_close(IntPtr cursor);
        [DllImport(L)] public static extern Status scn_session_open(
            DbHandle db, IntPtr options, out SessionHandle session, out scn_error error);
        [DllImport(L)] public static extern Status scn_session_run(
            SessionHandle session, QueryHandle query, out RowsHandle rows, out scn_error error);
        [DllImport(L)] public static extern void scn_session_close(IntPtr session);
        [DllImport(L)] public static extern UIntPtr scn_rows_column_count(RowsHandle rows);
        [DllImport(L)] public static extern IntPtr scn_rows_column_name(
            RowsHandle rows, UIntPtr column);
        [DllImport(L)] public static extern Status scn_rows_next(
            RowsHandle rows, out IntPtr values, out scn_error error);
        [DllImport(L)] public static extern ulong scn_rows_changed(RowsHandle rows);
        [DllImport(L)] public static extern void scn_rows_close(IntPtr rows);

        [DllImport(L)] public static extern Status scn_batch_create(
            ref scn_batch_options options, out BatchHandle batch, out scn_error error);
        [DllImport(L)] public static extern void scn_batch_destroy(IntPtr batch);
        [DllImport(L)] public static extern void scn_batch_clear(BatchHandle batch);
        [DllImport(L)] public static extern IntPtr scn_batch_error(BatchHandle batch);
        [DllImport(L)] public static extern Status scn_batch_key(
            BatchHandle batch, ref scn_key key, out Entity placeholder);
        [DllImport(L)] public static extern Status scn_batch_key_ref(
            BatchHandle batch, ref scn_key key, out Entity placeholder);
        [DllImport(L)] public static extern Status scn_batch_entity_find_relative(
            BatchHandle batch, ulong start, byte[] path, out Entity placeholder);
        [DllImport(L)] public static extern Status scn_batch_prefab_instantiate_keyed(
            BatchHandle batch, ulong prefab, ulong parent, ref scn_key keys, UIntPtr count,
            out Entity placeholders);
        [DllImport(L)] public static extern Status scn_batch_keep_order(
            BatchHandle batch, ref Entity entities, UIntPtr count);
        [DllImport(L)] public static extern Status scn_batch_tag_add_keyed(
            BatchHandle batch, ulong entity, byte[] tag, out ulong placeholder);
        [DllImport(L)] public static extern Status scn_batch_tag_remove_keyed(
            BatchHandle batch, ulong entity, ulong key);
        [DllImport(L)] public static extern Status scn_batch_component_define(
            BatchHandle batch, IntPtr layout);
        [DllImport(L)] public static extern Status scn_batch_user_version_set(
            BatchHandle batch, ulong version);
        [DllImport(L)] public static extern Status scn_batch_remove_untouched(
            BatchHandle batch, ref Entity entities, UIntPtr count, uint flags);
        [DllImport(L)] public static extern Status scn_batch_entity_create(
            BatchHandle batch, ulong parent, byte[] name, out Entity placeholder);
        [DllImport(L)] public static extern Status scn_batch_entity_set_name(
            BatchHandle batch, ulong entity, byte[] name);
        [DllImport(L)] public static extern Status scn_batch_entity_set_enabled(
            BatchHandle batch, ulong entity, byte enabled);
        [DllImport(L)] public static extern Status scn_batch_entity_attach(
            BatchHandle batch, ulong parent, ref Entity entities, UIntPtr count,
            ref scn_attach_options options);
        [DllImport(L)] public static extern Status scn_batch_entity_destroy_many(
            BatchHandle batch, ref Entity entities, UIntPtr count, DestroyOptions options);
        [DllImport(L)] public static extern Status scn_batch_tag_add(
            BatchHandle batch, byte[] tag, ref Entity entities, UIntPtr count);
        [DllImport(L)] public static extern Status scn_batch_tag_remove(
            BatchHandle batch, ulong entity, byte[] tag, int exact);
        [DllImport(L)] public static extern Status scn_batch_group_link(
            BatchHandle batch, ulong owner, ref Entity entities, UIntPtr count);
        [DllImport(L)] public static extern Status scn_batch_prefab_instantiate(
            BatchHandle batch, ulong prefab, ulong parent, UIntPtr count, ref Entity placeholders);
        [DllImport(L)] public static extern Status scn_batch_component_set(
            BatchHandle batch, IntPtr layout, ref Entity entities, UIntPtr count, ref byte structs);
        [DllImport(L)] public static extern Status scn_batch_component_remove(
            BatchHandle batch, ulong entity, byte[] component);
        [DllImport(L)] public static extern Status scn_batch_field_set(
            BatchHandle batch, ulong entity, byte[] component, ref scn_named_value fields,
            UIntPtr count);
        [DllImport(L)] public static extern Status scn_batch_meta_set(
            BatchHandle batch, byte[] name, ref scn_value value);
        [DllImport(L)] public static extern Status scn_batch_destroy_untouched(
            BatchHandle batch, byte[] selector, DestroyOptions options);
        [DllImport(L)] public static extern Status scn_committer_open(
            DbHandle db, ref scn_committer_options options, out CommitterHandle committer,
            out scn_error error);
        [DllImport(L)] public static extern Status scn_committer_submit(
            CommitterHandle committer, BatchHandle batch, ref scn_submit_options options,
            out TicketHandle ticket, out scn_error error);
        [DllImport(L)] public static extern Status scn_committer_flush(
            CommitterHandle committer, int timeout, out scn_error error);
        [DllImport(L)] public static extern void scn_committer_close(IntPtr committer);
        [DllImport(L)] public static extern byte scn_ticket_is_done(TicketHandle ticket);
        [DllImport(L)] public static extern Status scn_ticket_wait(
            TicketHandle ticket, int timeout, ref scn_batch_result result, out scn_error error);
        [DllImport(L)] public static extern Status scn_ticket_resolve(
            TicketHandle ticket, ulong placeholder, out Entity entity, out scn_error error);
        [DllImport(L)] public static extern void scn_ticket_close(IntPtr ticket);

        [DllImport(L)] public static extern Status scn_subscription_open(
            DbHandle db, ref scn_subscription_options options, out SubscriptionHandle subscription,
            out scn_error error);
        [DllImport(L)] public static extern Status scn_subscription_next(
            SubscriptionHandle subscription, int timeout, out scn_commit commit,
            out scn_error error);
        [DllImport(L)] public static extern void scn_subscription_close(IntPtr subscription);
    }
}
