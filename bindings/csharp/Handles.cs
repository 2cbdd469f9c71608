// The library lets handles end in any order and on any thread, so finalizers need no care.
using System;
using System.Diagnostics;
using System.Runtime.InteropServices;

namespace SceneDb.Native
{
    abstract class Handle : SafeHandle
    {
        protected Handle() : base(IntPtr.Zero, true) { }

        public override bool IsInvalid => handle == IntPtr.Zero;

        protected abstract void End();

        protected override bool ReleaseHandle()
        {
            End();
            return true;
        }
    }

    sealed class TxnHandle : Handle
    {
        /// <summary>The library lends a migration its transaction, and ends it itself.</summary>
        public static TxnHandle Borrow(IntPtr txn) => new TxnHandle { handle = txn };

        /// <summary>How the abort went, for Dispose to throw.</summary>
        public Status Ended { get; private set; }

        protected override void End()
        {
            Ended = C.scn_txn_abort(handle);
            // A finalizer has no caller to tell.
            if (Ended != Status.Ok) Trace.WriteLine($"scenedb: a transaction did not end: {Ended}");
        }
    }

    sealed class DbHandle : Handle
    {
        protected override void End() => C.scn_db_close(handle);
    }

    sealed class QueryHandle : Handle
    {
        protected override void End() => C.scn_query_destroy(handle);
    }

    sealed class CursorHandle : Handle
    {
        protected override void End() => C.scn_cursor_close(handle);
    }

    sealed class SessionHandle : Handle
    {
        protected override void End() => C.scn_session_close(handle);
    }

    sealed class RowsHandle : Handle
    {
        protected override void End() => C.scn_rows_close(handle);
    }

    sealed class BatchHandle : Handle
    {
        protected override void End() => C.scn_batch_destroy(handle);
    }

    sealed class CommitterHandle : Handle
    {
        protected override void End() => C.scn_committer_close(handle);
    }

    sealed class TicketHandle : Handle
    {
        protected override void End() => C.scn_ticket_close(handle);
    }

    sealed class SubscriptionHandle : Handle
    {
        protected override void End() => C.scn_subscription_close(handle);
    }
}
