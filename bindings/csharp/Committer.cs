using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Threading.Tasks;
using SceneDb.Native;
using SceneDb.Storing;

namespace SceneDb
{
    /// <summary>Commits batches in order on a thread of its own. Disposing of it, or a normal exit, waits for them.</summary>
    public sealed class Committer : IDisposable
    {
        static readonly List<WeakReference> Running = new List<WeakReference>();

        readonly CommitterHandle handle;
        readonly Database database;

        // .NET runs no finalizers at exit, so queued batches would be lost. And Mono does not shut
        // down while a committer's thread lives that has run managed code, as a warning does.
        static Committer() { AppDomain.CurrentDomain.ProcessExit += (sender, arguments) => FinishAll(); }

        static void FinishAll()
        {
            lock (Running)
            {
                foreach (WeakReference each in Running) (each.Target as CommitterHandle)?.Dispose();
            }
        }

        /// <param name="queueLimit">With this many batches unfinished, Submit throws QueueFull.</param>
        public Committer(Database database, int queueLimit = 8)
        {
            if (queueLimit < 1) throw new ArgumentOutOfRangeException(nameof(queueLimit));
            this.database = database;
            var options = new scn_committer_options
            {
                struct_size = Arguments.SizeOf<scn_committer_options>(),
                queue_limit = (UIntPtr)queueLimit,
            };
            Errors.Check(C.scn_committer_open(database.Handle, ref options, out handle, out scn_error error), ref error);
            lock (Running)
            {
                Running.RemoveAll(each => !each.IsAlive);
                Running.Add(new WeakReference(handle, trackResurrection: true));
            }
        }

        /// <summary>Returns at once and leaves the batch empty. `saveTo` saves a copy after the commit.</summary>
        public Ticket Submit(Batch batch, string saveTo = null, string origin = null, string label = null) =>
            Submit(batch, saveTo == null ? null : new SaveTarget(saveTo), origin, label);

        /// <summary>
        /// The same for any target. A Stream is written on the committer's thread: keep it open until the
        /// ticket is done. What it throws comes out of the ticket.
        /// </summary>
        public Ticket Submit(Batch batch, SaveTarget saveTo, string origin = null, string label = null)
        {
            batch.Claim(database.Claims);
            // A committer may outlast the handle that it was opened with.
            if (batch.DependsOnSchema && !database.Handle.IsClosed) Rename(database.Reading(batch.HoldAgainst));
            Transfer transfer = saveTo == null ? null : new Transfer(saveTo);
            TicketHandle ticket;
            try
            {
                ticket = Queue(batch, transfer, origin, label);
            }
            catch
            {
                transfer?.Dispose();
                throw;
            }
            batch.ForgetComponents();
            transfer?.DisposeAfter(ticket);
            return new Ticket(ticket, transfer);
        }

        /// <summary>Happens once to a file, for the generic structs that release 0.1 stored.</summary>
        void Rename(Component[] components)
        {
            if (components.Length == 0) return;
            using (Transaction txn = database.Write())
            {
                txn.Define(components);
                txn.Commit();
            }
        }

        TicketHandle Queue(Batch batch, Transfer transfer, string origin, string label)
        {
            using (var scratch = new Scratch())
            {
                var options = new scn_submit_options
                {
                    struct_size = Arguments.SizeOf<scn_submit_options>(),
                    save_target = transfer == null ? IntPtr.Zero : scratch.One(transfer.Target),
                    origin = scratch.Name(origin),
                    label = scratch.Name(label),
                };
                Status status = C.scn_committer_submit(handle, batch.Handle, ref options, out TicketHandle ticket, out scn_error error);
                Errors.Check(status, ref error);
                return ticket;
            }
        }

        /// <summary>Waits for the batches submitted so far, as before a quickload.</summary>
        public void Flush() => Errors.Check(C.scn_committer_flush(handle, Arguments.Timeout(null), out scn_error error), ref error);

        public void Dispose() => handle.Dispose();
    }

    /// <summary>Poll it or await it: it gives the durable revision, or throws why the batch failed.</summary>
    public sealed class Ticket : IDisposable
    {
        readonly TicketHandle handle;
        readonly Lazy<Task<ulong>> completion;
        readonly Transfer transfer;

        internal Ticket(TicketHandle handle, Transfer transfer)
        {
            this.transfer = transfer;
            this.handle = handle;
            // A managed thread waits, rather than C calling back: Mono does not shut down once the
            // committer's own thread has run managed code.
            completion = new Lazy<Task<ulong>>(() => System.Threading.Tasks.Task.Run(() => Wait()));
        }

        public bool IsDone => C.scn_ticket_is_done(handle) != 0;
        public Task<ulong> Task => completion.Value;
        public TaskAwaiter<ulong> GetAwaiter() => Task.GetAwaiter();

        /// <summary>Blocks; throws Timeout if the batch has not finished by then.</summary>
        public ulong Wait(TimeSpan? timeout = null)
        {
            var result = new scn_batch_result { struct_size = Arguments.SizeOf<scn_batch_result>() };
            Status status = C.scn_ticket_wait(handle, Arguments.Timeout(timeout), ref result, out scn_error error);
            if (status != Status.Timeout) transfer?.Checked(status);
            Errors.Check(status, ref error);
            return result.revision;
        }

        /// <summary>The entity that a placeholder stood for, once the batch has committed.</summary>
        public Entity Resolve(Entity placeholder)
        {
            Errors.Check(C.scn_ticket_resolve(handle, placeholder.Id, out Entity entity, out scn_error error), ref error);
            return entity;
        }

        /// <summary>The key that Batch.AddKeyedTag stood for.</summary>
        public ulong ResolveTag(ulong placeholder) => Resolve(new Entity(placeholder)).Id;

        /// <summary>The batch goes on.</summary>
        public void Dispose() => handle.Dispose();
    }
}
