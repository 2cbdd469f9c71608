using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using SceneDb.Native;
using SceneDb.Storing;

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

        /// <summary>Commits never wait for the disk. The file survives any process's death, but not a power cut.</summary>
        public bool Unsynced { get; set; }

        /// <summary>How long a writer waits for another.</summary>
        public TimeSpan Timeout { get; set; } = TimeSpan.FromSeconds(5);

        /// <summary>In bytes; 0 for the default.</summary>
        public ulong MaxFileSize { get; set; }

        /// <summary>Receives warnings, also on a committer's thread. It must not use the database.</summary>
        public Action<string> Warn { get; set; }

        /// <summary>Number n takes a file from user version n to n + 1, at open and in a restore.</summary>
        public IList<Action<Transaction>> Migrations { get; } = new List<Action<Transaction>>();

        /// <summary>Refuses a save whose user version is past the migrations, with NewerFormat.</summary>
        public bool RefuseNewer { get; set; }

        internal readonly List<Func<Component>> Components = new List<Func<Component>>();

        /// <summary>
        /// Names one of the game's components. Queries then know its names before the file does. Migrations
        /// cover prefabs too, see former names, and work on a save that has no such component yet.
        /// </summary>
        public DatabaseOptions WithComponent<T>()
        {
            Components.Add(() => Component<T>.Current);
            return this;
        }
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
        internal readonly Claims Claims = new Claims();
        readonly Callbacks callbacks;
        readonly Lazy<Committer> committer;

        delegate Status Opener(ref scn_db_options options, out DbHandle db, out scn_error error);

        Database(DatabaseOptions options, Opener open)
        {
            options = options ?? new DatabaseOptions();
            Component[] components = options.Components.Select(each => each()).ToArray();
            foreach (Component each in components) Claims.Add(each);
            committer = new Lazy<Committer>(() => new Committer(this));
            callbacks = new Callbacks(options.Warn, options.Migrations.ToArray());
            using (var scratch = new Scratch())
            {
                var native = new scn_db_options
                {
                    struct_size = Arguments.SizeOf<scn_db_options>(),
                    read_only = Arguments.Flag(options.ReadOnly),
                    trusted = Arguments.Flag(options.Trusted),
                    relaxed = Arguments.Flag(options.Relaxed),
                    unsynced = Arguments.Flag(options.Unsynced),
                    timeout_ms = Arguments.Timeout(options.Timeout),
                    max_file_size = options.MaxFileSize,
                    create_if_missing = Arguments.Flag(options.CreateIfMissing),
                    refuse_newer = Arguments.Flag(options.RefuseNewer),
                    layouts = components.Length == 0 ? IntPtr.Zero : scratch.Copy(components.Select(each => each.Layout).ToArray()),
                    layout_count = (UIntPtr)components.Length,
                };
                callbacks.Install(ref native, scratch);
                Status status = open(ref native, out Handle, out scn_error error);
                Errors.Check(status, ref error, callbacks.TakeFailure());
            }
            Path = Text.Read(C.scn_db_path(Handle));
        }

        /// <summary>Opens a file and checks it. It must exist, unless the options say otherwise.</summary>
        public static Database Open(string path, DatabaseOptions options = null) =>
            new Database(options, (ref scn_db_options native, out DbHandle db, out scn_error error) =>
                C.scn_db_open(Text.Write(path), ref native, out db, out error));

        /// <summary>Makes a file that does not exist yet.</summary>
        public static Database Create(string path, DatabaseOptions options = null) =>
            new Database(options, (ref scn_db_options native, out DbHandle db, out scn_error error) =>
                C.scn_db_create(Text.Write(path), ref native, out db, out error));

        /// <summary>Makes an empty database that has no file. It is gone when it closes, unless you save it.</summary>
        public static Database CreateInMemory(DatabaseOptions options = null) => new Database(options, C.scn_db_create_in_memory);

        /// <summary>The same, starting as a copy of a save. Migrations run. Changes never go back to the source.</summary>
        public static Database OpenFrom(SaveSource source, DatabaseOptions options = null)
        {
            using (var transfer = new Transfer(source))
            {
                return new Database(options, (ref scn_db_options native, out DbHandle db, out scn_error error) =>
                    transfer.Checked(C.scn_db_open_from(ref transfer.Source, ref native, out db, out error)));
            }
        }

        public static SaveInfo Peek(string path) => Peek(new SaveSource(path));

        /// <summary>Reads a save's metadata, at a cost that does not depend on the scene.</summary>
        public static SaveInfo Peek(SaveSource source)
        {
            var info = new scn_peek_info { struct_size = Arguments.SizeOf<scn_peek_info>() };
            TxnHandle handle;
            using (var transfer = new Transfer(source))
                Errors.Check(transfer.Checked(C.scn_peek_from(ref transfer.Source, ref info, out handle, out scn_error error)), ref error);
            using (var txn = new Transaction(handle, new Claims()))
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

        /// <summary>Empty for a database in memory.</summary>
        public string Path { get; }

        public bool IsReadOnly => C.scn_db_is_read_only(Handle) != 0;

        /// <summary>Commits this database's batches. It starts at its first use, and ends with the database.</summary>
        internal Committer Committer => committer.Value;

        /// <summary>A batch that Submit saves in the background. Keep it from one autosave to the next.</summary>
        /// <param name="skipMissing">Pass over entities that no longer exist instead of failing.</param>
        public Batch CreateBatch(bool skipMissing = false) => new Batch(this, skipMissing);

        /// <summary>Waits for the batches that Batch.Submit was given. Restore does so by itself.</summary>
        public void Flush()
        {
            if (committer.IsValueCreated) Committer.Flush();
        }

        internal T Reading<T>(Func<Transaction, T> read)
        {
            using (Transaction txn = Read()) return read(txn);
        }

        /// <summary>A snapshot, which never waits. Dispose of it soon.</summary>
        public Transaction Read()
        {
            Errors.Check(C.scn_txn_begin_read(Handle, out TxnHandle txn, out scn_error error), ref error);
            return new Transaction(txn, Claims);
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
                return new Transaction(txn, Claims);
            }
        }

        /// <summary>
        /// Runs statements, `sql` too, and gives the rows of the last. Each is a transaction of its own, except
        /// between `begin` and `commit`.
        /// </summary>
        public Rows Execute(Query statement)
        {
            using (var session = new Session(this)) return session.ExecuteWhole(statement);
        }

        public ulong Save(string path) => Save(new SaveTarget(path));

        /// <summary>Writes a compact copy of the newest revision, and returns that revision.</summary>
        public ulong Save(SaveTarget target, ProgressReport progress = null)
        {
            using (var transfer = new Transfer(target))
            {
                var reports = new Progress(progress);
                Status status = C.scn_db_save_to(Handle, ref transfer.Target, ref reports.Native, out ulong revision, out scn_error error);
                Errors.Check(transfer.Checked(status), ref error, reports.TakeFailure());
                return revision;
            }
        }

        /// <summary>A packed save of the newest revision, which 32 random bytes can seal.</summary>
        public byte[] ToBytes(byte[] sealKey = null)
        {
            var stream = new MemoryStream();
            Save(new SaveTarget(stream) { SealKey = sealKey });
            return stream.ToArray();
        }

        public ulong Restore(string path) => Restore(new SaveSource(path));

        /// <summary>Makes the database equal to a save. Returns the new revision.</summary>
        public ulong Restore(SaveSource source, ProgressReport progress = null)
        {
            Flush();
            using (var transfer = new Transfer(source))
            {
                var reports = new Progress(progress);
                Status status = C.scn_db_restore_from(Handle, ref transfer.Source, ref reports.Native, out ulong revision, out scn_error error);
                Errors.Check(transfer.Checked(status), ref error, reports.TakeFailure() ?? callbacks.TakeFailure());
                return revision;
            }
        }

        /// <summary>
        /// Shrinks the file to the size of a saved copy. Throws Busy if another process has it open, or
        /// this one keeps a transaction open.
        /// </summary>
        public void Compact(ProgressReport progress = null)
        {
            var reports = new Progress(progress);
            Errors.Check(C.scn_db_compact(Handle, ref reports.Native, out scn_error error), ref error, reports.TakeFailure());
        }

        /// <summary>Verifies pages, checksums and every invariant.</summary>
        public void Check() => Check(null);

        public void Check(ProgressReport progress)
        {
            var reports = new Progress(progress);
            Errors.Check(C.scn_db_check(Handle, ref reports.Native, out scn_error error), ref error, reports.TakeFailure());
        }

        /// <summary>Writes the newest revision as a SQLite file with the mirror's tables, and returns that revision.</summary>
        public ulong SaveAsSqlite(string path)
        {
            Errors.Check(C.scn_mirror_open(Handle, ref Arguments.Null<scn_mirror_options>(), out MirrorHandle mirror, out scn_error error), ref error);
            using (mirror)
            {
                Errors.Check(C.scn_mirror_copy(mirror, Text.Write(path), out ulong revision, out error), ref error);
                return revision;
            }
        }

        /// <summary>Waits for its batches. What was opened from the database keeps the file open until it ends too.</summary>
        public void Dispose()
        {
            if (committer.IsValueCreated) Committer.Dispose();
            Handle.Dispose();
        }
    }
}
