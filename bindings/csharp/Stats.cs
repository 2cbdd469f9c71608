using SceneDb.Native;

namespace SceneDb
{
    /// <summary>Sizes and counts of a file, as a transaction sees them.</summary>
    public sealed class Stats
    {
        readonly scn_stats stats;

        internal Stats(scn_stats stats) { this.stats = stats; }

        /// <summary>In the scene and on the shelf.</summary>
        public ulong Entities => stats.entities;
        public ulong Shelved => stats.shelved;
        public ulong Groups => stats.groups;
        public ulong ComponentTypes => stats.component_types;
        public ulong Revision => stats.revision;

        /// <summary>0 while the log is empty.</summary>
        public ulong OldestLoggedRevision => stats.oldest_logged_revision;

        /// <summary>In bytes.</summary>
        public ulong FileSize => stats.file_size;
        public ulong FormatVersion => stats.format_version;

        /// <summary>Of the oldest other transaction on the file, in any process; null if there is none.</summary>
        public ulong? OldestReaderRevision => HasReader ? stats.oldest_reader_revision : (ulong?)null;
        public ulong? OldestReaderProcess => HasReader ? stats.oldest_reader_process : (ulong?)null;

        bool HasReader => stats.oldest_reader_process != 0;
    }
}
