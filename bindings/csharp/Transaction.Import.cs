using SceneDb.Native;

namespace SceneDb
{
    public sealed class ImportOptions
    {
        /// <summary>Of the file's roots; by default the scene.</summary>
        public Entity Parent { get; set; }

        /// <summary>For every entity that the import creates.</summary>
        public string Tag { get; set; }

        /// <summary>Goes before each key, so that one level can be loaded twice.</summary>
        public string KeyPrefix { get; set; }

        /// <summary>Expands instances, and makes properties fields. A folder is always imported so.</summary>
        public bool Full { get; set; }

        /// <summary>A full import that revises an earlier one with the same parent and key prefix.</summary>
        public bool Update { get; set; }

        /// <summary>The project's folder, for a source that lies outside it.</summary>
        public string Project { get; set; }

        /// <summary>The path that such a source stands for in the project.</summary>
        public string PathInProject { get; set; }
    }

    public sealed class ImportReport
    {
        internal ImportReport(scn_import_report report)
        {
            Format = Text.Read(C.scn_format_name(report.format));
            Entities = report.entities;
            Roots = report.roots;
            Warnings = report.warnings;
            Files = report.files;
            Destroyed = report.destroyed;
            Unexpanded = report.unexpanded;
        }

        /// <summary>Such as "glTF", "Unity", "save" or "folder".</summary>
        public string Format { get; }

        /// <summary>How many were created.</summary>
        public ulong Entities { get; }

        /// <summary>How many of those are now the last children of the parent.</summary>
        public ulong Roots { get; }

        /// <summary>Each went to the options' Warn function.</summary>
        public ulong Warnings { get; }

        /// <summary>How many source files were parsed.</summary>
        public ulong Files { get; }

        /// <summary>By an update.</summary>
        public ulong Destroyed { get; }

        /// <summary>Instances that a full import would have expanded.</summary>
        public ulong Unexpanded { get; }
    }

    public sealed partial class Transaction
    {
        public void Import(string path, Entity parent = default(Entity), string tag = null) =>
            Import(path, new ImportOptions { Parent = parent, Tag = tag });

        /// <summary>Adds a save, a dump, the scene of a glTF, Godot or Unity file, or a project's folder.</summary>
        public ImportReport Import(SaveSource source, ImportOptions options = null)
        {
            options = options ?? new ImportOptions();
            using (var scratch = new Scratch())
            using (var transfer = new Transfer(source))
            {
                var native = new scn_import_options
                {
                    struct_size = Arguments.SizeOf<scn_import_options>(),
                    parent = options.Parent.Id,
                    tag = scratch.Name(options.Tag),
                    key_prefix = scratch.Name(options.KeyPrefix),
                    flags = (ulong)((options.Full ? scn_import_flags.Full : 0) | (options.Update ? scn_import_flags.Update : 0)),
                    project = scratch.Name(options.Project),
                    path_in_project = scratch.Name(options.PathInProject),
                };
                var report = new scn_import_report { struct_size = Arguments.SizeOf<scn_import_report>() };
                Check(transfer.Checked(C.scn_file_import_from(Handle, ref transfer.Source, ref native, ref report)));
                ForgetSchema();
                return new ImportReport(report);
            }
        }
    }
}
