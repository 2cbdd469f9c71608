using System;
using System.Collections.Generic;
using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;
using SceneDb.Native;
using SceneDb.Storing;

namespace SceneDb
{
    /// <summary>What a hook is given.</summary>
    public sealed class HookCall<T>
    {
        internal HookCall() { }

        /// <summary>A snapshot of the revision that the runtime has reached, until the hook returns.</summary>
        public Transaction Transaction { get; internal set; }

        public Entity Entity { get; internal set; }

        /// <summary>For a component that has left, the last value that was seen.</summary>
        public T Value { get; internal set; }

        /// <summary>Only for Changed.</summary>
        public T OldValue { get; internal set; }
    }

    /// <summary>A game's behaviour for one component. Any of them may be null.</summary>
    public sealed class ComponentHooks<T>
    {
        public Action<HookCall<T>> Added { get; set; }
        public Action<HookCall<T>> BeginSimulation { get; set; }
        public Action<HookCall<T>> Changed { get; set; }
        public Action<HookCall<T>> EndSimulation { get; set; }
        public Action<HookCall<T>> Removing { get; set; }

        /// <summary>Gets what was sent, and returns true to consume it.</summary>
        public Func<HookCall<T>, object, bool> Receive { get; set; }
    }

    /// <summary>
    /// Runs hooks, on the calling thread, for what any thread or process commits. If hooks throw, the others
    /// still run, and then the call throws the first exception. It is for one thread at a time.
    /// </summary>
    public sealed class HookRuntime : IDisposable
    {
        readonly Database database;
        readonly RuntimeHandle handle;
        readonly Dictionary<Type, Hooked> hooked = new Dictionary<Type, Hooked>();

        internal object Message;
        internal ExceptionDispatchInfo Failure;

        public HookRuntime(Database database)
        {
            this.database = database;
            Errors.Check(C.scn_runtime_create(database.Handle, out handle, out scn_error error), ref error);
        }

        internal Claims Claims => database.Claims;

        public bool IsSimulating => C.scn_runtime_is_simulating(handle) != 0;

        /// <summary>The revision that the hooks have reached.</summary>
        public ulong Revision => C.scn_runtime_revision(handle);

        /// <summary>The components that are in the scene already enter at the next update.</summary>
        public void Register<T>(ComponentHooks<T> hooks)
        {
            var added = new Hooked<T>(this, database.Reading(txn => txn.Use<T>()), hooks ?? throw new ArgumentNullException(nameof(hooks)));
            scn_hooks native = added.Describe();
            Errors.Check(C.scn_runtime_register(handle, added.Component.Layout, ref native, out scn_error error), ref error);
            hooked[typeof(T)] = added;
        }

        delegate Status Step(out scn_error error);

        /// <summary>Hooks may call the runtime, so each call keeps its own message and its own failure.</summary>
        Status RunHooks(Step step, object message, out scn_error error)
        {
            object outerMessage = Message;
            ExceptionDispatchInfo outerFailure = Failure;
            Message = message;
            Failure = null;
            try
            {
                Status status = step(out error);
                Failure?.Throw();
                return status;
            }
            finally
            {
                Message = outerMessage;
                Failure = outerFailure;
            }
        }

        void Run(Step step, object message = null) => Errors.Check(RunHooks(step, message, out scn_error error), ref error);

        /// <summary>Runs the hooks for all that was committed since the last update.</summary>
        public void Update() => Run((out scn_error error) => C.scn_runtime_update(handle, out error));

        /// <summary>Commits, then updates.</summary>
        public ulong Commit(Transaction txn)
        {
            ulong revision = 0;
            txn.RequireOwned();
            Run((out scn_error error) =>
            {
                Status status = C.scn_runtime_commit(handle, txn.Handle, out revision, out error);
                if (status != Status.Misuse || revision != 0) txn.Handle.SetHandleAsInvalid(); // as in Transaction.Commit
                return status;
            });
            return revision;
        }

        public void StartSimulation() => Run((out scn_error error) => C.scn_runtime_start_simulation(handle, out error));
        public void StopSimulation() => Run((out scn_error error) => C.scn_runtime_stop_simulation(handle, out error));

        /// <summary>Runs the hooks as if everything left the scene. Dispose runs none.</summary>
        public void Shutdown() => Run((out scn_error error) => C.scn_runtime_shutdown(handle, out error));

        /// <summary>The runtime's value of a hooked component. Inside a hook, one that is entering gets its hooks first.</summary>
        public bool TryGet<T>(Entity entity, out T value)
        {
            value = default(T);
            if (!hooked.TryGetValue(typeof(T), out Hooked found)) return false;
            IntPtr native = IntPtr.Zero;
            byte[] name = Text.Write(found.Component.Names.Present);
            Status status = RunHooks((out scn_error detail) => C.scn_runtime_get(handle, entity.Id, name, out native, out detail), null, out scn_error error);
            if (status == Status.NotFound) return false;
            Errors.Check(status, ref error);
            value = database.Reading(txn => ((Hooked<T>)found).Read(native, txn));
            GC.KeepAlive(handle);
            return true;
        }

        /// <summary>Offers the message to the entity's components and then to its subtree. True if one consumed it.</summary>
        public bool SendDown(Entity entity, object message) => Send(entity, message, isDown: true);

        /// <summary>The same to the entity and then to its ancestors.</summary>
        public bool SendUp(Entity entity, object message) => Send(entity, message, isDown: false);

        bool Send(Entity entity, object message, bool isDown)
        {
            byte consumed = 0;
            var sent = new scn_event();
            Run((out scn_error error) => isDown
                ? C.scn_runtime_send_down(handle, entity.Id, ref sent, out consumed, out error)
                : C.scn_runtime_send_up(handle, entity.Id, ref sent, out consumed, out error), message);
            return consumed != 0;
        }

        public void Dispose() => handle.Dispose();
    }
}
