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
        /// <summary>See LentTransaction.</summary>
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

    /// <summary>The library lends a migration or a hook its transaction, and ends it itself.</summary>
    readonly struct LentTransaction : IDisposable
    {
        public readonly Transaction Transaction;

        public LentTransaction(IntPtr txn, Storing.Claims claims) { Transaction = new Transaction(TxnHandle.Borrow(txn), claims, borrowed: true); }

        public void Dispose() => Transaction.Handle.SetHandleAsInvalid();
    }
}
