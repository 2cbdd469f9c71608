// The C declarations for saves, their sources and targets, diffs and salvage. See Native.cs.
using System;
using System.Runtime.InteropServices;

#pragma warning disable 649 // C assigns these fields

namespace SceneDb.Native
{
    struct scn_source
    {
        public UIntPtr struct_size;
        public IntPtr path, data;
        public UIntPtr size;
        public IntPtr read, context, name, seal_key;
        public byte allow_unsealed;
        public ulong max_size;
    }

    struct scn_target
    {
        public UIntPtr struct_size;
        public IntPtr path, buffer, write, context;
        public byte packed;
        public IntPtr seal_key;
    }

    struct scn_diff_options { public UIntPtr struct_size; public DiffMatch match; public ulong flags; }

    struct scn_difference
    {
        public DifferenceKind kind;
        public ulong entity;
        public IntPtr locator, subject, field;
        public scn_value old_value, new_value;
    }

    struct scn_loss
    {
        public byte is_stale;
        public IntPtr what, subject;
        public ulong count, first, last;
    }

    struct scn_salvage_report { public ulong entities; public IntPtr losses; public UIntPtr loss_count; }

    static partial class C
    {
        [DllImport(L)] public static extern Status scn_db_create_in_memory(
            ref scn_db_options options, out DbHandle db, out scn_error error);
        [DllImport(L)] public static extern Status scn_db_open_from(
            ref scn_source source, ref scn_db_options options, out DbHandle db, out scn_error error);
        [DllImport(L)] public static extern Status scn_db_save_to(
            DbHandle db, ref scn_target target, IntPtr progress, out ulong revision, out scn_error error);
        [DllImport(L)] public static extern Status scn_txn_save_to(TxnHandle txn, ref scn_target target);
        [DllImport(L)] public static extern Status scn_db_restore_from(
            DbHandle db, ref scn_source source, IntPtr progress, out ulong revision, out scn_error error);
        [DllImport(L)] public static extern Status scn_peek_from(
            ref scn_source source, ref scn_peek_info info, out TxnHandle txn, out scn_error error);
        [DllImport(L)] public static extern Status scn_db_compact(
            DbHandle db, IntPtr progress, out scn_error error);
        [DllImport(L)] public static extern Status scn_file_import_from(
            TxnHandle txn, ref scn_source source, ref scn_import_options options, IntPtr report);
        [DllImport(L)] public static extern Status scn_diff_open_from(
            TxnHandle txn, ref scn_source source, ref scn_diff_options options, out IntPtr diff);
        [DllImport(L)] public static extern Status scn_diff_next(IntPtr diff, out IntPtr difference);
        [DllImport(L)] public static extern void scn_diff_close(IntPtr diff);
        [DllImport(L)] public static extern Status scn_txn_salvage(
            TxnHandle txn, ref scn_source source, out IntPtr report);
        [DllImport(L)] public static extern void scn_salvage_report_destroy(IntPtr report);
        [DllImport(L)] public static extern Status scn_ticket_notify(
            TicketHandle ticket, IntPtr done, IntPtr context, out scn_error error);
    }
}
