using System;
using System.Collections.Generic;
using SceneDb.Native;
using static SceneDb.Native.Arguments;

namespace SceneDb
{
    /// <summary>How much a stored history holds.</summary>
    public sealed class HistoryInfo
    {
        internal HistoryInfo() { }

        /// <summary>It has each commit after this revision.</summary>
        public ulong Since { get; internal set; }

        public ulong Bytes { get; internal set; }

        /// <summary>This and the next are 0 for no limit.</summary>
        public ulong MaxBytes { get; internal set; }

        public ulong MaxCommits { get; internal set; }
    }

    /// <summary>A commit in the stored history.</summary>
    public sealed class HistoryEntry
    {
        internal HistoryEntry() { }

        public ulong Revision { get; internal set; }
        public DateTimeOffset Time { get; internal set; }
        public string Origin { get; internal set; }
        public string Label { get; internal set; }
        public Changeset Changeset { get; internal set; }
    }

    // Changesets, merging and the stored history. Without a resolver, any conflict refuses the whole call.
    public sealed partial class Transaction
    {
        /// <summary>What this write transaction has changed so far.</summary>
        public Changeset GetChangeset()
        {
            Check(C.scn_txn_changeset(Handle, out ChangesetHandle changeset));
            return new Changeset(changeset);
        }

        /// <summary>What has changed since a revision in the stored history.</summary>
        public Changeset GetChangesetSince(ulong revision)
        {
            Check(C.scn_history_since(Handle, revision, out ChangesetHandle changeset));
            return new Changeset(changeset);
        }

        /// <summary>What has changed since a save or a dump of this database.</summary>
        public Changeset GetChangesetSince(SaveSource source)
        {
            using (DiffHandle diff = OpenDiff(source, DiffMatch.ById))
            {
                Check(C.scn_diff_changeset(diff, out ChangesetHandle changeset));
                return new Changeset(changeset);
            }
        }

        /// <summary>Entities go by id, so this is for the database that recorded it, or a copy that has made none of its own.</summary>
        public void Apply(Changeset changeset, ConflictResolver resolve = null)
        {
            var resolving = new Resolving(resolve);
            Check(resolving.Checked(C.scn_changeset_apply(Handle, changeset.Handle, ref resolving.Options)));
            ForgetSchema();
        }

        /// <summary>Makes the changes that lead from `ancestor` to `theirs`. Each is a save or a dump.</summary>
        /// <param name="ancestor">The last state that both sides had; null for an empty scene.</param>
        public void Merge(SaveSource theirs, SaveSource ancestor, ConflictResolver resolve = null)
        {
            var resolving = new Resolving(resolve);
            using (var other = new Transfer(theirs))
            using (Transfer common = ancestor == null ? null : new Transfer(ancestor))
            {
                ref scn_source start = ref common == null ? ref Null<scn_source>() : ref common.Source;
                Status status = other.Checked(C.scn_txn_merge(Handle, ref other.Source, ref start, ref resolving.Options));
                Check(resolving.Checked(common?.Checked(status) ?? status));
            }
            ForgetSchema();
        }

        /// <summary>Makes every writer keep its commits in the file, or sets the limits. With neither, it keeps 64 MiB.</summary>
        public void StartHistory(ulong maxBytes = 0, ulong maxCommits = 0)
        {
            var options = new scn_history_options { struct_size = SizeOf<scn_history_options>(), max_bytes = maxBytes, max_commits = maxCommits };
            Check(C.scn_history_start(Handle, ref options));
        }

        /// <summary>Drops the stored history.</summary>
        public void StopHistory() => Check(C.scn_history_stop(Handle));

        /// <summary>Null if the file keeps no history.</summary>
        public HistoryInfo GetHistoryInfo()
        {
            var info = new scn_history_info { struct_size = SizeOf<scn_history_info>() };
            Check(C.scn_history_get_info(Handle, ref info));
            if (info.is_on == 0) return null;
            return new HistoryInfo { Since = info.since, Bytes = info.bytes, MaxBytes = info.max_bytes, MaxCommits = info.max_commits };
        }

        /// <summary>Null if the stored history does not have that commit.</summary>
        public HistoryEntry GetHistoryEntry(ulong revision)
        {
            if (!Found(C.scn_history_read(Handle, revision, out scn_history_entry entry, out ChangesetHandle changeset))) return null;
            return new HistoryEntry
            {
                Revision = entry.revision,
                Time = SceneDb.Commit.TimeFrom(entry.time_ms),
                Origin = Copy(entry.origin),
                Label = Copy(entry.label),
                Changeset = new Changeset(changeset),
            };
        }

        /// <summary>What changed since a revision in the stored history.</summary>
        public IReadOnlyList<Difference> Diff(ulong revision, DiffMatch match = DiffMatch.Auto)
        {
            scn_diff_options options = DiffOptions(match);
            Check(C.scn_diff_open_revision(Handle, revision, ref options, out DiffHandle diff));
            return ReadAll(diff);
        }

        /// <summary>Makes the scene what it was at a revision in the stored history, by ordinary writes.</summary>
        public void Revert(ulong revision)
        {
            Check(C.scn_history_revert(Handle, revision));
            ForgetSchema();
        }
    }
}
