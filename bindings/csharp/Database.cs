using System;
using System.Collections.Generic;
using System.Linq;
using SceneDb.Native;

namespace SceneDb
{
    public sealed class DatabaseOptions
    {
        public bool ReadOnly { get; set; }

        /// <summary>Lets Open make an empty database where there is no file.</summary>
        public bool CreateIfMissing { get; set; }

        /// <summary>Skips the check at open. Damage may then crash the process.</summary>
        public bool Trusted { get; set; }

        /// <summary>A power cut may lose the last commit, never more.</summary>
        public bool Relaxed { get; set; }

        /// <summary>How long a writer waits for another.</summary>
        public TimeSpan Timeout { get; set; } = TimeSpan.FromSeconds(5);

        /// <summary>In bytes; 0 for the default.</summary>
        public ulong MaxFileSize { get; set; }

        /// <summary>Receives warnings, also on a committer's thread. It must not use the database.</summary>
        public Action<string> Warn { get; set; }

        /// <summary>Number n takes a file from user version n to n + 1, at open and in a restore.</summary>
        public IList<Action<Transaction>> Migrations { get; } = new List<Action<Transaction>>();
    }

    /// <summary>What a load screen shows of a save.</summary>
    public sealed class SaveInfo
    {
        public ulong Revision { get; internal set; }
        public DateTimeOffset Time { get; internal set; }
        public ulong UserVersion { get; internal set; }
        public ulong Entities { get; internal set; }
        public IReadOnlyDictionary<string, object> Metadata { get; internal set; }
    }

    /// <summary>An open file. Any number of threads may use it.</summary>
    public sealed class Database : IDisposable
    {
        internal readonly DbHandle Handle;
        readonly Callbacks callbacks;

        Database(string path, DatabaseOptions options, bool create)
        {
            options = options ?? new DatabaseOptions();
            callbacks = new Callbacks(options.Warn, options.Migrations.ToArray());
            using (var scratch = new Scratch())
            {
                var native = new scn_db_options
                {
                    struct_size = Arguments.SizeOf<scn_db_options>(),
                    read_only = Arguments.Flag(options.ReadOnly),
                    trusted = Arguments.Flag(options.Trusted),
                    relaxed = Arguments.Flag(options.Relaxed),
                    timeout_ms = Arguments.Timeout(options.Timeout),
                    max_file_size = options.MaxFileSize,
                    create_if_missing = Arguments.Flag(options.CreateIfMissing),
                };
                callbacks.Install(ref native, scratch);
                scn_error error;
                Status status = create ? C.scn_db_create(Text.Write(path), ref native, out Handle, out error)
                                       : C.scn_db_open(Text.Write(path), ref native, out Handle, out error);
                Errors.Check(status, ref error, callbacks.TakeFailure());
            }
            Path = Text.Read(C.scn_db_path(Handle));
        }

        /// <summary>Opens a file and checks it. It must exist, unless the options say otherwise.</summary>
        public static Database Open(string path, DatabaseOptions options = null) => new Database(path, options, false);

        /// <summary>Makes a file that does not exist yet.</summary>
        public static Database Create(string path, DatabaseOptions options = null) => new Database(path, options, true);

        /// <summary>Reads a save's metadata, at a cost that does not depend on the scene.</summary>
        public static SaveInfo Peek(string path)
        {
            var info = new scn_peek_info { struct_size = Arguments.SizeOf<scn_peek_info>() };
            Errors.Check(C.scn_peek(Text.Write(path), ref info, out TxnHandle handle, out scn_error error), ref error);
            using (var txn = new Transaction(handle))
            {
                return new SaveInfo
                {
                    Revision = info.revision,
                    Time = Commit.TimeFrom(info.time_ms),
                    UserVersion = info.user_version,
                    Entities = info.entities,
                    Metadata = txn.ListMeta(),
                };
            }
        }

        public string Path { get; }

        /// <summary>A snapshot, which never waits. Dispose of it soon.</summary>
        public Transaction Read()
        {
            Errors.Check(C.scn_txn_begin_read(Handle, out TxnHandle txn, out scn_error error), ref error);
            return new Transaction(txn);
        }

        /// <summary>The write transaction. It stays on this thread, so do not await inside it.</summary>
        public Transaction Write(string origin = null, string label = null, ulong? expectedRevision = null)
        {
            using (var scratch = new Scratch())
            {
                var options = new scn_write_options
                {
                    struct_size = Arguments.SizeOf<scn_write_options>(),
                    expect_revision = Arguments.Flag(expectedRevision.HasValue),
                    expected_revision = expectedRevision ?? 0,
                    origin = scratch.Name(origin),
                    label = scratch.Name(label),
                };
                Errors.Check(C.scn_txn_begin_write(Handle, ref options, out TxnHandle txn, out scn_error error), ref error);
                return new Transaction(txn);
            }
        }

        /// <summary>Runs one statement, or `sql`, as a transaction of its own.</summary>
        public Rows Execute(Query statement)
        {
            Errors.Check(C.scn_session_open(Handle, IntPtr.Zero, out SessionHandle session, out scn_error error), ref error);
            using (session)
            {
                Errors.Check(C.scn_session_run(session, statement.Statement, out RowsHandle rows, out error), ref error);
                return new Rows(rows);
            }
        }

        /// <summary>Replaces `path` with a compact copy, whole or not at all. Returns its revision.</summary>
        public ulong Save(string path)
        {
            Errors.Check(C.scn_db_save(Handle, Text.Write(path), IntPtr.Zero, out ulong revision, out scn_error error), ref error);
            return revision;
        }

        /// <summary>Makes the database equal to a saved copy. Returns the new revision.</summary>
        public ulong Restore(string path)
        {
            Status status = C.scn_db_restore(Handle, Text.Write(path), IntPtr.Zero, out ulong revision, out scn_error error);
            Errors.Check(status, ref error, callbacks.TakeFailure());
            return revision;
        }

        /// <summary>Verifies pages, checksums and every invariant.</summary>
        public void Check() => Errors.Check(C.scn_db_check(Handle, IntPtr.Zero, out scn_error error), ref error);

        /// <summary>What was opened from the database keeps the file open until it ends too.</summary>
        public void Dispose() => Handle.Dispose();
    }
}
