using System;
using System.Collections.Generic;
using SceneDb.Native;
using SceneDb.Storing;

namespace SceneDb
{
    /// <summary>
    /// A snapshot, or the write transaction. Disposing of it without Commit drops its changes. A
    /// refused call throws, changes nothing, and leaves it usable. It is for one thread at a time.
    /// </summary>
    public sealed partial class Transaction : IDisposable
    {
        internal readonly TxnHandle Handle;
        internal readonly Claims Claims;
        readonly bool borrowed;
        Progress progress;

        internal Transaction(TxnHandle handle, Claims claims, bool borrowed = false)
        {
            Handle = handle;
            Claims = claims;
            this.borrowed = borrowed;
        }

        internal SceneDbException Refusal(Status status) => Errors.From(status, C.scn_txn_error(Handle), progress?.TakeFailure());

        internal void Check(Status status)
        {
            if (status != Status.Ok) throw Refusal(status);
        }

        bool Found(Status status)
        {
            if (status != Status.NotFound) Check(status);
            return status == Status.Ok;
        }

        /// <summary>For a copy of what the transaction lent: a finalizer must not end it before the copy is made.</summary>
        T Kept<T>(T copy)
        {
            GC.KeepAlive(Handle);
            return copy;
        }

        T[] List<T>(Arguments.Lister<T> list)
        {
            Check(Arguments.ListAll(list, out T[] items));
            return items;
        }

        /// <summary>Lets queries, copies, imports and exports report and be cancelled. Null stops that.</summary>
        public void SetProgress(ProgressReport report)
        {
            progress = new Progress(report);
            C.scn_txn_set_progress(Handle, ref progress.Native);
        }

        /// <summary>The revision that the transaction began at.</summary>
        public ulong Revision => C.scn_txn_revision(Handle);

        public ulong UserVersion
        {
            get
            {
                Check(C.scn_user_version_get(Handle, out ulong version));
                return version;
            }
            set { Check(C.scn_user_version_set(Handle, value)); }
        }

        public Stats GetStats()
        {
            var stats = new scn_stats { struct_size = Arguments.SizeOf<scn_stats>() };
            Check(C.scn_txn_stats(Handle, ref stats));
            return new Stats(stats);
        }

        /// <summary>Makes the changes durable and ends the transaction. Returns the newest revision.</summary>
        public ulong Commit()
        {
            RequireOwned();
            Status status = C.scn_txn_commit(Handle, out ulong revision, out scn_error error);
            if (status != Status.Misuse) Handle.SetHandleAsInvalid();
            Errors.Check(status, ref error);
            return revision;
        }

        internal void RequireOwned()
        {
            if (borrowed) throw new InvalidOperationException("the library ends the transaction of a migration or a hook itself");
        }

        /// <summary>Drops the changes, unless they were committed. Any thread may call it.</summary>
        public void Dispose()
        {
            if (borrowed || Handle.IsClosed) return;
            Handle.Dispose();
            if (Handle.Ended != Status.Ok)
                throw Errors.Make(Handle.Ended, "the transaction could not be ended");
        }

        /// <summary>Runs the steps in a savepoint: if they throw, all that they did is undone.</summary>
        public void Atomically(Action steps)
        {
            Check(C.scn_savepoint_begin(Handle, out ulong savepoint));
            try
            {
                steps();
            }
            catch
            {
                C.scn_savepoint_rollback(Handle, savepoint);
                throw;
            }
            finally
            {
                C.scn_savepoint_release(Handle, savepoint);
            }
        }

        /// <summary>Runs one statement or several, all or nothing, and gives the rows of the last.</summary>
        public Rows Execute(Query statement)
        {
            List<Statement> all = statement.Statements;
            Rows last = null;
            Action runAll = () => all.ForEach(each => last = Execute(each));
            if (all.Count > 1 && all.Exists(each => each.Writes)) Atomically(runAll);
            else runAll();
            return last;
        }

        internal Rows Execute(Statement statement)
        {
            RowsHandle rows = null;
            Status status = Run(statement, () => C.scn_query_run(Handle, statement.Handle, 0, out rows));
            if (status != Status.Ok) throw Refusal(status).From(statement.Start);
            if (statement.Kind == scn_query_kind.Define) ForgetSchema();
            return new Rows(rows);
        }

        /// <summary>A name that the file lacks may be the game's new name for something that it has.</summary>
        internal Status Run(Statement statement, Func<Status> run)
        {
            Status status = statement.Run(this, HasEnum, run);
            if (status != Status.NotFound) return status;
            foreach (Component each in Claims.Known) Introduce(each);
            return statement.Run(this, HasEnum, run);
        }

        /// <summary>Runs a batch now, all or nothing, and leaves it as it is. The ticket resolves its placeholders.</summary>
        public Ticket Apply(Batch batch)
        {
            TicketHandle ticket = null;
            batch.Claim(Claims);
            Atomically(() =>
            {
                if (batch.DependsOnSchema) Define(batch.HoldAgainst(this));
                Check(C.scn_batch_apply(Handle, batch.Handle, out ticket));
            });
            ForgetSchema();
            return new Ticket(ticket, null);
        }

        internal void Define(Component[] components)
        {
            foreach (Component each in components) Check(C.scn_component_define(Handle, each.Layout));
        }

        /// <summary>A commit from the change log, or null if the log no longer has it.</summary>
        public Commit GetCommit(ulong revision) => Found(C.scn_log_read(Handle, revision, out scn_commit commit)) ? Kept(new Commit(commit)) : null;

        /// <summary>A selector's matches. In a write transaction the loop may write as it goes.</summary>
        public IEnumerable<Entity> Find(Query selector, bool treeOrder = false)
        {
            using (var cursor = new Cursor(this, selector, treeOrder))
            {
                while (cursor.Next())
                {
                    for (int at = 0; at < cursor.Count; at++) yield return cursor.Entities[at];
                }
            }
        }

        /// <summary>Null if there is no value of that name.</summary>
        public object GetMeta(string name) =>
            Found(C.scn_meta_get(Handle, Text.Write(name), out scn_value value)) ? Kept(Values.Read(value)) : null;

        /// <summary>The same as any type that a component may hold; its default if there is no such value.</summary>
        public T GetMeta<T>(string name) =>
            Found(C.scn_meta_get(Handle, Text.Write(name), out scn_value value)) ? Kept(PackedValues.FromValue<T>(value, this, name)) : default(T);

        /// <summary>Null removes the name.</summary>
        public void SetMeta(string name, object value)
        {
            using (var scratch = new Scratch { Keys = this })
            {
                scn_value native = scratch.Value(value);
                Check(C.scn_meta_set(Handle, Text.Write(name), ref native));
            }
        }

        public IReadOnlyDictionary<string, object> ListMeta()
        {
            var all = new SortedDictionary<string, object>(StringComparer.Ordinal);
            Arguments.Lister<scn_named_value> lister = (ref scn_named_value list, UIntPtr capacity, out UIntPtr count) =>
                C.scn_meta_list(Handle, out list, capacity, out count);
            foreach (scn_named_value each in List(lister)) all[Text.Read(each.name)] = Values.Read(each.value);
            return Kept(all);
        }
    }
}
