using System;
using System.Collections.Concurrent;
using System.Linq;
using System.Runtime.InteropServices;
using System.Threading;

namespace SceneDb.Native
{
    /// <summary>
    /// What C calls back. It calls static methods, as ahead-of-time compilers require, with a number rather
    /// than a GCHandle: a native object can outlive its C# one, and then finds nobody.
    /// </summary>
    abstract class Callee
    {
        static readonly ConcurrentDictionary<long, WeakReference> Known = new ConcurrentDictionary<long, WeakReference>();
        static long lastNumber;

        long number;

        ~Callee() { Known.TryRemove(number, out WeakReference unused); }

        public IntPtr Context
        {
            get
            {
                if (number == 0) Known[number = Interlocked.Increment(ref lastNumber)] = new WeakReference(this);
                return (IntPtr)number;
            }
        }

        protected static T Find<T>(IntPtr context) where T : Callee =>
            Known.TryGetValue((long)context, out WeakReference found) ? (T)found.Target : null;
    }

    sealed class Progress : Callee
    {
        delegate byte ReportFunction(IntPtr context, ulong done, ulong total);

        static readonly ReportFunction ReportEntry = OnReport;

        readonly ProgressReport report;
        scn_progress native;
        Exception failure;

        public Progress(ProgressReport report)
        {
            this.report = report;
            if (report != null) native = new scn_progress { report = Marshal.GetFunctionPointerForDelegate(ReportEntry), context = Context };
        }

        public ref scn_progress Native => ref report == null ? ref Arguments.Null<scn_progress>() : ref native;

        /// <summary>What the function threw, which cancelled the call.</summary>
        public Exception TakeFailure() => Interlocked.Exchange(ref failure, null);

        [MonoPInvokeCallback(typeof(ReportFunction))]
        static byte OnReport(IntPtr context, ulong done, ulong total)
        {
            Progress self = Find<Progress>(context);
            try
            {
                return Arguments.Flag(self == null || self.report(done, total));
            }
            catch (Exception thrown)
            {
                self.failure = thrown;
                return 0;
            }
        }
    }

    /// <summary>A database's warnings and migrations.</summary>
    sealed class Callbacks : Callee
    {
        delegate void WarnFunction(IntPtr context, IntPtr message);
        delegate Status MigrateFunction(IntPtr context, IntPtr txn);

        static readonly WarnFunction WarnEntry = OnWarn;
        static readonly MigrateFunction MigrateEntry = OnMigrate;

        [ThreadStatic] static Exception failure;

        readonly Action<string> warn;
        readonly Action<Transaction>[] migrations;

        public Callbacks(Action<string> warn, Action<Transaction>[] migrations)
        {
            this.warn = warn;
            this.migrations = migrations;
        }

        public void Install(ref scn_db_options options, Scratch scratch)
        {
            var step = new scn_migration { run = Marshal.GetFunctionPointerForDelegate(MigrateEntry), context = Context };
            // A tool, which has none, is not warned that each game's save is newer.
            if (migrations.Length > 0) options.migrations = scratch.Copy(Enumerable.Repeat(step, migrations.Length).ToArray());
            options.migration_count = (UIntPtr)migrations.Length;
            options.warn = warn == null ? IntPtr.Zero : Marshal.GetFunctionPointerForDelegate(WarnEntry);
            options.warn_context = Context;
        }

        /// <summary>What a migration threw on this thread, if anything.</summary>
        public Exception TakeFailure()
        {
            Exception thrown = failure;
            failure = null;
            return thrown;
        }

        [MonoPInvokeCallback(typeof(WarnFunction))]
        static void OnWarn(IntPtr context, IntPtr message)
        {
            try
            {
                Find<Callbacks>(context)?.warn(Text.Read(message));
            }
            catch (Exception thrown)
            {
                System.Diagnostics.Trace.WriteLine(thrown); // it must not unwind through C
            }
        }

        [MonoPInvokeCallback(typeof(MigrateFunction))]
        static Status OnMigrate(IntPtr context, IntPtr pointer)
        {
            try
            {
                // It has claims of its own, since it may use the types of an older build.
                using (var lent = new LentTransaction(pointer, new Storing.Claims()))
                    Find<Callbacks>(context).migrations[lent.Transaction.UserVersion](lent.Transaction);
                return Status.Ok;
            }
            catch (Exception thrown)
            {
                failure = thrown;
                return (thrown as SceneDbException)?.Status ?? Status.Cancelled;
            }
        }
    }
}
