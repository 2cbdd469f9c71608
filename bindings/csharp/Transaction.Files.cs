using System;
using System.Collections.Generic;
using SceneDb.Native;

namespace SceneDb
{
    /// <summary>How a diff pairs entities. Auto is by id against a save or a dump, else by key.</summary>
    public enum DiffMatch { Auto, ById, ByKey, ByPath }

    public enum DifferenceKind
    {
        Created = 1, Destroyed, Moved, Reordered, Renamed, Key, Enabled, Static, TagAdded, TagRemoved,
        ComponentAdded, ComponentRemoved, Field, Group, Meta, UserVersion, Type
    }

    /// <summary>In a diff, Old is the file's value and New the database's.</summary>
    public sealed class Difference
    {
        internal unsafe Difference(IntPtr borrowed)
        {
            scn_difference found = *(scn_difference*)borrowed;
            Kind = found.kind;
            Entity = new Entity(found.entity);
            Locator = Text.Read(found.locator);
            Subject = Text.Read(found.subject);
            Field = Text.Read(found.field);
            Old = Values.Read(found.old_value);
            New = Values.Read(found.new_value);
        }

        public DifferenceKind Kind { get; }

        /// <summary>None for what belongs to the whole file, and in a diff for an entity that was destroyed.</summary>
        public Entity Entity { get; }

        public string Locator { get; }

        /// <summary>The tag, component or metadata name.</summary>
        public string Subject { get; }

        public string Field { get; }
        public object Old { get; }
        public object New { get; }
    }

    /// <summary>One kind of thing that a salvage did not bring through for certain.</summary>
    public sealed class Loss
    {
        internal Loss() { }

        /// <summary>It was recovered, but may be from an earlier commit. Otherwise it is left out.</summary>
        public bool IsStale { get; internal set; }

        /// <summary>Such as "entity", "parent", "name", "tag", "component" or "metadata".</summary>
        public string What { get; internal set; }

        /// <summary>The tag, component or metadata name, if that is known.</summary>
        public string Subject { get; internal set; }

        /// <summary>Of entities, or else of such things; 0 if that is not known.</summary>
        public ulong Count { get; internal set; }

        /// <summary>Those entities lie from First to Last.</summary>
        public Entity First { get; internal set; }

        public Entity Last { get; internal set; }
    }

    public sealed class SalvageReport
    {
        internal SalvageReport() { }

        public ulong Entities { get; internal set; }

        /// <summary>None means that the scene is whole.</summary>
        public IReadOnlyList<Loss> Losses { get; internal set; }
    }

    public sealed unsafe partial class Transaction
    {
        /// <summary>Saves the revision that a read transaction sees.</summary>
        public void Save(SaveTarget target)
        {
            using (var transfer = new Transfer(target)) Check(transfer.Checked(C.scn_txn_save_to(Handle, ref transfer.Target)));
        }

        /// <summary>Makes the database equal to a save, as a step that can still be rolled back. No migrations run.</summary>
        public void Restore(SaveSource source)
        {
            using (var transfer = new Transfer(source)) Check(transfer.Checked(C.scn_txn_restore_from(Handle, ref transfer.Source)));
            ForgetSchema();
        }

        /// <summary>Writes .jsonl, .gltf or .dot, by the extension.</summary>
        public void Export(string path) => Check(C.scn_file_export(Handle, Text.Write(path), ref Arguments.Null<scn_export_options>(), out ulong unused));

        /// <summary>The same for only these entities and their subtrees.</summary>
        public void Export(string path, ReadOnlySpan<Entity> roots)
        {
            using (var scratch = new Scratch())
            {
                var options = new scn_export_options
                {
                    struct_size = Arguments.SizeOf<scn_export_options>(),
                    roots = scratch.Copy(roots.ToArray()),
                    root_count = Arguments.Length(roots),
                };
                Check(C.scn_file_export(Handle, Text.Write(path), ref options, out ulong unused));
            }
        }

        /// <summary>What changed since a save, a dump, a source file or a project's folder.</summary>
        /// <param name="project">For a source file, as in ImportOptions.</param>
        public IReadOnlyList<Difference> Diff(SaveSource source, DiffMatch match = DiffMatch.Auto, string project = null) =>
            ReadAll(OpenDiff(source, match, project));

        static scn_diff_options DiffOptions(DiffMatch match) => new scn_diff_options { struct_size = Arguments.SizeOf<scn_diff_options>(), match = match };

        DiffHandle OpenDiff(SaveSource source, DiffMatch match, string project = null)
        {
            using (var scratch = new Scratch())
            using (var transfer = new Transfer(source))
            {
                scn_diff_options options = DiffOptions(match);
                options.project = scratch.Name(project);
                Check(transfer.Checked(C.scn_diff_open_from(Handle, ref transfer.Source, ref options, out DiffHandle diff)));
                return diff;
            }
        }

        List<Difference> ReadAll(DiffHandle diff)
        {
            using (diff)
            {
                var all = new List<Difference>();
                while (true)
                {
                    Status status = C.scn_diff_next(diff, out IntPtr next);
                    if (status == Status.Done) return Kept(all);
                    Check(status);
                    all.Add(new Difference(next));
                }
            }
        }

        /// <summary>Fills an empty database with what can be trusted of a damaged save.</summary>
        public SalvageReport Salvage(SaveSource source)
        {
            IntPtr report = IntPtr.Zero;
            try
            {
                using (var transfer = new Transfer(source))
                    Check(transfer.Checked(C.scn_txn_salvage(Handle, ref transfer.Source, out report)));
                return Read(*(scn_salvage_report*)report);
            }
            finally
            {
                C.scn_salvage_report_destroy(report);
            }
        }

        static SalvageReport Read(scn_salvage_report report)
        {
            var losses = new Loss[(int)report.loss_count];
            for (int at = 0; at < losses.Length; at++)
            {
                scn_loss loss = ((scn_loss*)report.losses)[at];
                losses[at] = new Loss
                {
                    IsStale = loss.is_stale != 0,
                    What = Text.Read(loss.what),
                    Subject = Text.Read(loss.subject),
                    Count = loss.count,
                    First = new Entity(loss.first),
                    Last = new Entity(loss.last),
                };
            }
            return new SalvageReport { Entities = report.entities, Losses = losses };
        }
    }
}
