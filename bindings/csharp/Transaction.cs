using System;
using System.Collections.Generic;
using SceneDb.Native;

namespace SceneDb
{
    /// <summary>
    /// A snapshot, or the write transaction. Disposing of it without Commit drops its changes. A
    /// refused call throws, changes nothing, and leaves it usable. It is for one thread at a time.
    /// </summary>
    public sealed partial class Transaction : IDisposable
    {
        internal readonly TxnHandle Handle;
        readonly bool borrowed;

        internal Transaction(TxnHandle handle, bool borrowed = false)
        {
            Handle = handle;
            this.borrowed = borrowed;
        }

        internal void Check(Status status)
        {
            if (status != Status.Ok) throw Errors.From(status, C.scn_txn_error(Handle));
        }

        bool Found(Status status)
        {
            if (status != Status.NotFound) Check(status);
            return status == Status.Ok;
        }

        delegate Status Lister<T>(ref T list, UIntPtr capacity, out UIntPtr count);

        T[] List<T>(Lister<T> list)
        {
            var items = new T[64];
            Check(list(ref items[0], (UIntPtr)items.Length, out UIntPtr count));
            if ((int)count >= items.Length)
            {
                items = new T[(int)count + 1];
                Check(list(ref items[0], (UIntPtr)items.Length, out count));
            }
            Array.Resize(ref items, (int)count);
            return items;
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
            if (borrowed) throw new InvalidOperationException("migrations are committed together, after the last");
            Status status = C.scn_txn_commit(Handle, out ulong revision, out scn_error error);
            if (status != Status.Misuse) Handle.SetHandleAsInvalid();
            Errors.Check(status, ref error);
            return revision;
        }

        /// <summary>Drops the changes, unless they were committed. Any thread may call it.</summary>
        public void Dispose()
        {
            if (borrowed || Handle.IsClosed) return;
            Handle.Dispose();
            if (Handle.Ended != Status.Ok)
                throw new SceneDbException(Handle.Ended, "the transaction could not be ended", -1, null);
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

        /// <summary>Runs one statement, all or nothing.</summary>
        public Rows Execute(Query statement)
        {
            Check(C.scn_query_run(Handle, statement.Statement, 0, out RowsHandle rows));
            return new Rows(rows);
        }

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

        /// <summary>The matches that have the components, a chunk at a time, in id order.</summary>
        public IEnumerable<Chunk<T>> Find<T>(Query selector) where T : struct => Chunks.Of<T>(this, selector, Layout<T>.Pointer);

        public IEnumerable<Chunk<T1, T2>> Find<T1, T2>(Query selector) where T1 : struct where T2 : struct =>
            Chunks.Of<T1, T2>(this, selector);

        /// <summary>Null if there is no value of that name.</summary>
        public object GetMeta(string name) =>
            Found(C.scn_meta_get(Handle, Text.Write(name), out scn_value value)) ? Values.Read(value) : null;

        /// <summary>Null removes the name.</summary>
        public void SetMeta(string name, object value)
        {
            using (var scratch = new Scratch())
            {
                scn_value native = scratch.Value(value);
                Check(C.scn_meta_set(Handle, Text.Write(name), ref native));
            }
        }

        public IReadOnlyDictionary<string, object> ListMeta()
        {
            var all = new SortedDictionary<string, object>(StringComparer.Ordinal);
            Lister<scn_named_value> lister = (ref scn_named_value list, UIntPtr capacity, out UIntPtr count) =>
                C.scn_meta_list(Handle, ref list, capacity, out count);
            foreach (scn_named_value each in List(lister)) all[Text.Read(each.name)] = Values.Read(each.value);
            GC.KeepAlive(Handle);
            return all;
        }
    }
}
