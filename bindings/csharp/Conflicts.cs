using System;
using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;
using SceneDb.Native;

namespace SceneDb
{
    /// <summary>The numbers are those of scn_conflict_kind.</summary>
    public enum ConflictKind { Value = 1, Missing, Id, Key, Cycle, Orphan, Group, Type }

    /// <summary>Refuse fails the call, Keep leaves that one change out, and Replace makes it anyway.</summary>
    public enum Resolution { Refuse, Keep, Replace }

    /// <summary>Settles each conflict of an undo, a merge or a changeset. It must not use the database.</summary>
    public delegate Resolution ConflictResolver(Conflict conflict);

    /// <summary>A change that does not fit what the database has.</summary>
    public sealed class Conflict
    {
        readonly string message;

        internal Conflict(scn_conflict conflict)
        {
            Kind = conflict.kind;
            Change = conflict.change;
            Entity = new Entity(conflict.entity);
            Locator = Text.Read(conflict.locator);
            Subject = Text.Read(conflict.subject);
            Field = Text.Read(conflict.field);
            Base = Values.Read(conflict.@base);
            Ours = Values.Read(conflict.ours);
            Theirs = Values.Read(conflict.theirs);
            message = Text.Read(conflict.message);
        }

        public ConflictKind Kind { get; }

        /// <summary>This and the next four are as in a Difference.</summary>
        public DifferenceKind Change { get; }

        public Entity Entity { get; }
        public string Locator { get; }
        public string Subject { get; }
        public string Field { get; }

        /// <summary>What the change expected to find.</summary>
        public object Base { get; }

        /// <summary>What the database has.</summary>
        public object Ours { get; }

        /// <summary>What the change wants.</summary>
        public object Theirs { get; }

        /// <summary>All of that as a sentence.</summary>
        public override string ToString() => message;
    }
}

namespace SceneDb.Native
{
    /// <summary>One call's resolver in the form that C takes.</summary>
    sealed unsafe class Resolving : Callee
    {
        delegate Resolution ResolveFunction(IntPtr context, IntPtr conflict);

        static readonly ResolveFunction ResolveEntry = OnResolve;

        public scn_apply_options Options;

        readonly ConflictResolver resolve;
        ExceptionDispatchInfo failure;

        public Resolving(ConflictResolver resolve)
        {
            this.resolve = resolve;
            Options.struct_size = Arguments.SizeOf<scn_apply_options>();
            if (resolve == null) return;
            Options.resolve = Marshal.GetFunctionPointerForDelegate(ResolveEntry);
            Options.context = Context;
        }

        /// <summary>Throws what the resolver threw, as itself; else gives the status back.</summary>
        public Status Checked(Status status)
        {
            failure?.Throw();
            return status;
        }

        [MonoPInvokeCallback(typeof(ResolveFunction))]
        static Resolution OnResolve(IntPtr context, IntPtr conflict)
        {
            Resolving self = Find<Resolving>(context);
            try
            {
                return self.failure == null ? self.resolve(new Conflict(*(scn_conflict*)conflict)) : Resolution.Refuse;
            }
            catch (Exception thrown)
            {
                self.failure = ExceptionDispatchInfo.Capture(thrown);
                return Resolution.Refuse;
            }
        }
    }
}
