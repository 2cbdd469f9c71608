using System;
using System.Collections.Generic;
using System.Linq;
using SceneDb.Native;

namespace SceneDb
{
    /// <summary>The net difference between two steps of a live query. Each list is in id order.</summary>
    public sealed class LiveStep
    {
        internal LiveStep(scn_live_difference difference)
        {
            Revision = difference.revision;
            Entered = Copy(difference.entered, difference.entered_count);
            Left = Copy(difference.left, difference.left_count);
            Changed = Copy(difference.changed, difference.changed_count);
            Reset = difference.reset != 0;
        }

        static unsafe Entity[] Copy(IntPtr ids, UIntPtr count) => new Span<Entity>((void*)ids, (int)count).ToArray();

        public ulong Revision { get; }
        public IReadOnlyList<Entity> Entered { get; }

        /// <summary>They may have been destroyed.</summary>
        public IReadOnlyList<Entity> Left { get; }

        public IReadOnlyList<Entity> Changed { get; }

        /// <summary>The log could not say what changed, so every match that stayed is listed as changed.</summary>
        public bool Reset { get; }
    }

    /// <summary>Tells which entities entered, left or changed within a selector's matches. It is for one thread at a time.</summary>
    public sealed class LiveQuery : IDisposable
    {
        readonly LiveHandle handle;

        /// <param name="enterAll">The first step reports every match as entered.</param>
        /// <param name="since">Else it also reports as changed the matches that were touched after this revision.</param>
        /// <param name="skipOrigin">Keep quiet about what only commits with this origin can have caused.</param>
        public LiveQuery(Database database, Query selector, bool enterAll = false, ulong? since = null, string skipOrigin = null)
        {
            using (Transaction txn = database.Read())
            using (var scratch = new Scratch { Keys = txn, GoesByName = txn.HasEnum })
            {
                var options = new scn_live_options
                {
                    struct_size = Arguments.SizeOf<scn_live_options>(),
                    enter_all = Arguments.Flag(enterAll),
                    since = Arguments.Flag(since.HasValue),
                    revision = since ?? 0,
                    skip_origin = scratch.Name(skipOrigin),
                    parameters = scratch.Copy(selector.Parameters.Select(each => scratch.Named(each.Key, each.Value)).ToArray()),
                    parameter_count = (UIntPtr)selector.Parameters.Count,
                };
                Errors.Check(C.scn_live_open(database.Handle, selector.Utf8, ref options, out handle, out scn_error error), ref error);
            }
        }

        /// <summary>Whether a step is due. By default it does not wait, as suits a frame.</summary>
        public bool Wait(TimeSpan timeout = default(TimeSpan))
        {
            Status status = C.scn_live_wait(handle, Arguments.Timeout(timeout), out scn_error error);
            if (status != Status.Timeout) Errors.Check(status, ref error);
            return status == Status.Ok;
        }

        /// <summary>Moves to a read transaction's snapshot, so that the difference and what you read agree.</summary>
        public LiveStep Step(Transaction txn)
        {
            txn.Check(C.scn_live_step(handle, txn.Handle, out scn_live_difference difference));
            var step = new LiveStep(difference);
            GC.KeepAlive(handle);
            return step;
        }

        /// <summary>The matches at the last step, or at the start.</summary>
        public Entity[] GetMatches()
        {
            var error = new scn_error();
            Status status = Arguments.ListAll((ref Entity list, UIntPtr capacity, out UIntPtr count) =>
                C.scn_live_matches(handle, out list, capacity, out count, out error), out Entity[] matches);
            Errors.Check(status, ref error);
            return matches;
        }

        public void Dispose() => handle.Dispose();
    }
}
