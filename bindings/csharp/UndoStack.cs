using System;
using System.Linq;
using SceneDb.Native;

namespace SceneDb
{
    /// <summary>
    /// While it is open, each commit through its Database is a step, whether it comes from a transaction, a
    /// statement or a batch. Other processes are never undone. Many threads may use it.
    /// </summary>
    public sealed class UndoStack : IDisposable
    {
        readonly Database database;
        readonly UndoStackHandle handle;

        /// <param name="origin">Take only the commits that have this origin.</param>
        /// <param name="maxBytes">The oldest steps go when all take more. 0 stands for 64 MiB.</param>
        /// <param name="resume">Go on from this origin's steps in the stored history.</param>
        public UndoStack(Database database, string origin = null, ulong maxBytes = 0, bool resume = false)
        {
            this.database = database;
            database.Flush();
            using (var scratch = new Scratch())
            {
                var options = new scn_undo_options
                {
                    struct_size = Arguments.SizeOf<scn_undo_options>(),
                    origin = scratch.Name(origin),
                    max_bytes = maxBytes,
                    resume = Arguments.Flag(resume),
                };
                Errors.Check(C.scn_undo_stack_open(database.Handle, ref options, out handle, out scn_error error), ref error);
            }
        }

        /// <summary>The handle, once what Batch.Submit was given has become steps.</summary>
        UndoStackHandle Settled()
        {
            if (!database.Handle.IsClosed) database.Flush();
            return handle;
        }

        /// <summary>The commits until the result is disposed of become one step, as those of a drag should.</summary>
        public IDisposable BeginStep(string label = null)
        {
            Errors.Check(C.scn_undo_stack_begin_step(Settled(), Text.Write(label), out scn_error error), ref error);
            return new OpenStep { Stack = this };
        }

        sealed class OpenStep : IDisposable
        {
            public UndoStack Stack;

            public void Dispose()
            {
                if (Stack != null && !Stack.handle.IsClosed) Errors.Check(C.scn_undo_stack_end_step(Stack.Settled(), out scn_error error), ref error);
                Stack = null;
            }
        }

        /// <summary>
        /// Takes back the last steps in one new commit, and returns its revision. Throws Conflict if another has
        /// since changed the same thing, unless `resolve` settles that.
        /// </summary>
        public ulong Undo(int count = 1, ConflictResolver resolve = null, ProgressReport progress = null) =>
            Travel(C.scn_undo_stack_undo, count, resolve, progress);

        /// <summary>The same for undone steps, which any other commit forgets.</summary>
        public ulong Redo(int count = 1, ConflictResolver resolve = null, ProgressReport progress = null) =>
            Travel(C.scn_undo_stack_redo, count, resolve, progress);

        delegate Status Direction(UndoStackHandle stack, UIntPtr count, ref scn_apply_options options, ref scn_progress progress,
            out ulong revision, out scn_error error);

        ulong Travel(Direction go, int count, ConflictResolver resolve, ProgressReport progress)
        {
            if (count < 0) throw new ArgumentOutOfRangeException(nameof(count));
            var resolving = new Resolving(resolve);
            var reports = new Progress(progress);
            Status status = go(Settled(), (UIntPtr)count, ref resolving.Options, ref reports.Native, out ulong revision, out scn_error error);
            Errors.Check(resolving.Checked(status), ref error, reports.TakeFailure());
            return revision;
        }

        public bool CanUndo => Count(undone: false) > 0;
        public bool CanRedo => Count(undone: true) > 0;

        /// <summary>The labels of the steps, for a menu, starting with the next.</summary>
        public string[] GetUndoLabels() => Labels(undone: false);

        public string[] GetRedoLabels() => Labels(undone: true);

        int Count(bool undone)
        {
            Errors.Check(C.scn_undo_stack_list(handle, Arguments.Flag(undone), out Arguments.Null<scn_undo_step>(), UIntPtr.Zero,
                out UIntPtr count, out scn_error error), ref error);
            return (int)count;
        }

        string[] Labels(bool undone)
        {
            var error = new scn_error();
            Status status = Arguments.ListAll((ref scn_undo_step list, UIntPtr capacity, out UIntPtr count) =>
                C.scn_undo_stack_list(handle, Arguments.Flag(undone), out list, capacity, out count, out error), out scn_undo_step[] steps);
            Errors.Check(status, ref error);
            return steps.Select(LabelOf).ToArray();
        }

        static unsafe string LabelOf(scn_undo_step step) => Text.Read((IntPtr)step.label);

        /// <summary>Forgets every step, as after loading another level.</summary>
        public void Clear() => Errors.Check(C.scn_undo_stack_clear(Settled(), out scn_error error), ref error);

        public void Dispose() => handle.Dispose();
    }
}
