using System;
using System.Collections.Concurrent;
using System.Linq;
using System.Runtime.InteropServices;
using System.Threading;

namespace SceneDb.Native
{
    /// <summary>
    /// A database's callbacks. C calls static methods, as ahead-of-time compilers require, with a
    /// number rather than a GCHandle: the file can outlive its Database, and then finds nobody.
    /// </summary>
    sealed class Callbacks
    {
        delegate void WarnFunction(IntPtr context, IntPtr message);
        delegate Status MigrateFunction(IntPtr context, IntPtr txn);

        static readonly WarnFunction WarnEntry = OnWarn;
        static readonly MigrateFunction MigrateEntry = OnMigrate;
        static readonly ConcurrentDictionary<long, WeakReference> Known = new ConcurrentDictionary<long, WeakReference>();
        static long lastNumber;

        [ThreadStatic] static Exception failure;

        readonly long number = Interlocked.Increment(ref lastNumber);
        readonly Action<string> warn;
        readonly Action<Transaction>[] migrations;

        public Callbacks(Action<string> warn, Action<Transaction>[] migrations)
        {
            this.warn = warn;
            this.migrations = migrations;
            Known[number] = new WeakReference(this);
        }

        ~Callbacks() { Known.TryRemove(number, out WeakReference unused); }

        public void Install(ref scn_db_options options, Scratch scratch)
        {
            var step = new scn_migration { run = Marshal.GetFunctionPointerForDelegate(MigrateEntry), context = (IntPtr)number };
            // A tool, which has none, is not warned that each game's save is newer.
            if (migrations.Length > 0) options.migrations = scratch.Copy(Enumerable.Repeat(step, migrations.Length).ToArray());
            options.migration_count = (UIntPtr)migrations.Length;
            options.warn = warn == null ? IntPtr.Zero : Marshal.GetFunctionPointerForDelegate(WarnEntry);
            options.warn_context = (IntPtr)number;
        }

        /// <summary>What a migration threw on this thread, if anything.</summary>
        public Exception TakeFailure()
        {
            Exception thrown = failure;
            failure = null;
            return thrown;
        }

        static Callbacks Find(IntPtr context) =>
            Known.TryGetValue((long)context, out WeakReference found) ? (Callbacks)found.Target : null;

        [MonoPInvokeCallback(typeof(WarnFunction))]
        static void OnWarn(IntPtr context, IntPtr message)
        {
            try
            {
                Find(context)?.warn(Text.Read(message));
            }
            catch (Exception thrown)
            {
                System.Diagnostics.Trace.WriteLine(thrown); // it must not unwind through C
            }
        }

        [MonoPInvokeCallback(typeof(MigrateFunction))]
        static Status OnMigrate(IntPtr context, IntPtr pointer)
        {
            TxnHandle handle = TxnHandle.Borrow(pointer);
            try
            {
                var txn = new Transaction(handle, borrowed: true);
                Find(context).migrations[txn.UserVersion](txn);
                return Status.Ok;
            }
            catch (Exception thrown)
            {
                failure = thrown;
                return (thrown as SceneDbException)?.Status ?? Status.Cancelled;
            }
            finally
            {
                handle.SetHandleAsInvalid();
            }
        }
    }
}
