using System;
using System.Collections.Generic;
using SceneDb.Native;

namespace SceneDb
{
    /// <summary>The numbers are those of scn_change_kind.</summary>
    public enum ChangeKind
    {
        Created = 1, Destroyed, Moved, Reordered, Renamed, Shelved, Key, Enabled, Static, Tag,
        Component, Group, Schema, Meta,
    }

    /// <summary>One kind of change to some neighbouring entities.</summary>
    public sealed class Change
    {
        readonly ulong first, count;

        internal Change(scn_change change)
        {
            Kind = change.kind;
            Name = Text.Read(change.name);
            first = change.first;
            count = change.count;
        }

        public ChangeKind Kind { get; }

        /// <summary>The tag or component, for the kinds that have one.</summary>
        public string Name { get; }

        public IEnumerable<Entity> Entities
        {
            get
            {
                for (ulong id = first; id < first + count; id++) yield return new Entity(id);
            }
        }
    }

    /// <summary>What a commit changed. Read the new values in a transaction.</summary>
    public sealed class Commit
    {
        internal unsafe Commit(scn_commit commit)
        {
            var changes = new Change[(int)commit.change_count];
            for (int at = 0; at < changes.Length; at++) changes[at] = new Change(((scn_change*)commit.changes)[at]);
            Changes = changes;
            Revision = commit.revision;
            Time = TimeFrom(commit.time_ms);
            Origin = Text.Read(commit.origin);
            Label = Text.Read(commit.label);
            Reset = commit.reset != 0;
        }

        /// <summary>A file can hold any number, and .NET's calendar ends.</summary>
        internal static DateTimeOffset TimeFrom(long milliseconds) =>
            DateTimeOffset.FromUnixTimeMilliseconds(
                Math.Max(0, Math.Min(milliseconds, DateTimeOffset.MaxValue.ToUnixTimeMilliseconds())));

        public ulong Revision { get; }
        public DateTimeOffset Time { get; }
        public string Origin { get; }
        public string Label { get; }
        public IReadOnlyList<Change> Changes { get; }

        /// <summary>Anything may have changed: start again from the current state.</summary>
        public bool Reset { get; }
    }

    /// <summary>Hears of commits from any thread or process. It is for one thread at a time.</summary>
    public sealed class Subscription : IDisposable
    {
        readonly SubscriptionHandle handle;

        /// <param name="since">Start after this revision; by default, after the newest.</param>
        /// <param name="skipOrigin">Leave out the commits with this origin, such as one's own.</param>
        public Subscription(Database database, ulong? since = null, string skipOrigin = null)
        {
            using (var scratch = new Scratch())
            {
                var options = new scn_subscription_options
                {
                    struct_size = Arguments.SizeOf<scn_subscription_options>(),
                    since = Arguments.Flag(since.HasValue),
                    revision = since ?? 0,
                    skip_origin = scratch.Name(skipOrigin),
                };
                Errors.Check(C.scn_subscription_open(database.Handle, ref options, out handle, out scn_error error), ref error);
            }
        }

        /// <summary>The next commit, or null if none comes in time. By default it does not wait, as suits a frame.</summary>
        public Commit Next(TimeSpan timeout = default(TimeSpan))
        {
            Status status = C.scn_subscription_next(handle, Arguments.Timeout(timeout), out scn_commit commit, out scn_error error);
            if (status == Status.Timeout) return null;
            Errors.Check(status, ref error);
            var copy = new Commit(commit);
            GC.KeepAlive(handle);
            return copy;
        }

        public void Dispose() => handle.Dispose();
    }
}
