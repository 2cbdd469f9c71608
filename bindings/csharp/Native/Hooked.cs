using System;
using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;
using SceneDb.Storing;

namespace SceneDb.Native
{
    /// <summary>One component's hooks, as C calls them.</summary>
    abstract unsafe class Hooked : Callee
    {
        protected enum Moment { Added, BeginSimulation, Changed, EndSimulation, Removing, Receive }

        delegate void HookFunction(IntPtr context, IntPtr call);
        delegate byte ReceiveFunction(IntPtr context, IntPtr call);
        delegate IntPtr AllocateFunction(IntPtr context, UIntPtr size);

        static readonly HookFunction AddedEntry = OnAdded;
        static readonly HookFunction BeginEntry = OnBegin;
        static readonly HookFunction ChangedEntry = OnChanged;
        static readonly HookFunction EndEntry = OnEnd;
        static readonly HookFunction RemovingEntry = OnRemoving;
        static readonly ReceiveFunction ReceiveEntry = OnReceive;
        static readonly AllocateFunction AllocateEntry = OnAllocate;

        [ThreadStatic] static Scratch allocator;

        public readonly Component Component;
        protected readonly HookRuntime Runtime;

        protected Hooked(HookRuntime runtime, Component component)
        {
            Runtime = runtime;
            Component = component;
        }

        protected abstract bool Has(Moment moment);
        protected abstract bool Run(Moment moment, scn_hook_call call, Transaction txn);

        public scn_hooks Describe() => new scn_hooks
        {
            struct_size = Arguments.SizeOf<scn_hooks>(),
            context = Context,
            added = Has(Moment.Added) ? Marshal.GetFunctionPointerForDelegate(AddedEntry) : IntPtr.Zero,
            begin_simulation = Has(Moment.BeginSimulation) ? Marshal.GetFunctionPointerForDelegate(BeginEntry) : IntPtr.Zero,
            changed = Has(Moment.Changed) ? Marshal.GetFunctionPointerForDelegate(ChangedEntry) : IntPtr.Zero,
            end_simulation = Has(Moment.EndSimulation) ? Marshal.GetFunctionPointerForDelegate(EndEntry) : IntPtr.Zero,
            removing = Has(Moment.Removing) ? Marshal.GetFunctionPointerForDelegate(RemovingEntry) : IntPtr.Zero,
            receive = Has(Moment.Receive) ? Marshal.GetFunctionPointerForDelegate(ReceiveEntry) : IntPtr.Zero,
        };

        /// <summary>From a C struct of the layout into the first element of `holder`.</summary>
        protected void Read(IntPtr native, Array holder, Transaction txn)
        {
            if (Component.IsFlat)
            {
                new Span<byte>((void*)native, Component.Places.Stride).CopyTo(Raw.Span(holder, Component.Places.Start, Component.Places.Stride));
                return;
            }
            using (Packer packer = Packer.Rent(txn))
            {
                using (allocator = new Scratch())
                {
                    var memory = new scn_memory { allocate = Marshal.GetFunctionPointerForDelegate(AllocateEntry) };
                    byte empty = 0;
                    byte* from = native == IntPtr.Zero ? &empty : (byte*)native;
                    Errors.Check(C.scn_layout_to_value(Component.Layout, ref *from, ref memory, out scn_value value, out scn_error error), ref error);
                    PackedValues.WriteStruct(Component.Record.Shape, value, packer, Component.Names.Present);
                }
                packer.Rewind();
                Component.Read(packer, holder, 0);
            }
        }

        static bool Dispatch(IntPtr context, Moment moment, IntPtr pointer)
        {
            Hooked self = Find<Hooked>(context);
            scn_hook_call call = *(scn_hook_call*)pointer;
            try
            {
                using (var lent = new LentTransaction(call.txn, self.Runtime.Claims)) return self.Run(moment, call, lent.Transaction);
            }
            catch (Exception thrown)
            {
                self.Runtime.Failure = self.Runtime.Failure ?? ExceptionDispatchInfo.Capture(thrown); // it must not unwind through C
                return false;
            }
        }

        [MonoPInvokeCallback(typeof(HookFunction))]
        static void OnAdded(IntPtr context, IntPtr call) => Dispatch(context, Moment.Added, call);

        [MonoPInvokeCallback(typeof(HookFunction))]
        static void OnBegin(IntPtr context, IntPtr call) => Dispatch(context, Moment.BeginSimulation, call);

        [MonoPInvokeCallback(typeof(HookFunction))]
        static void OnChanged(IntPtr context, IntPtr call) => Dispatch(context, Moment.Changed, call);

        [MonoPInvokeCallback(typeof(HookFunction))]
        static void OnEnd(IntPtr context, IntPtr call) => Dispatch(context, Moment.EndSimulation, call);

        [MonoPInvokeCallback(typeof(HookFunction))]
        static void OnRemoving(IntPtr context, IntPtr call) => Dispatch(context, Moment.Removing, call);

        [MonoPInvokeCallback(typeof(ReceiveFunction))]
        static byte OnReceive(IntPtr context, IntPtr call) => Arguments.Flag(Dispatch(context, Moment.Receive, call));

        [MonoPInvokeCallback(typeof(AllocateFunction))]
        static IntPtr OnAllocate(IntPtr context, UIntPtr size)
        {
            try
            {
                return allocator.Allocate(checked((int)size));
            }
            catch (Exception thrown) when (thrown is OutOfMemoryException || thrown is OverflowException)
            {
                return IntPtr.Zero;
            }
        }
    }

    sealed class Hooked<T> : Hooked
    {
        /// <summary>In the order of Moment.</summary>
        readonly Action<HookCall<T>>[] actions;

        readonly Func<HookCall<T>, object, bool> receive;

        public Hooked(HookRuntime runtime, Component component, ComponentHooks<T> hooks) : base(runtime, component)
        {
            actions = new[] { hooks.Added, hooks.BeginSimulation, hooks.Changed, hooks.EndSimulation, hooks.Removing };
            receive = hooks.Receive;
        }

        public T Read(IntPtr native, Transaction txn)
        {
            var holder = new T[1];
            Read(native, holder, txn);
            return holder[0];
        }

        protected override bool Has(Moment moment) => moment == Moment.Receive ? receive != null : actions[(int)moment] != null;

        protected override bool Run(Moment moment, scn_hook_call call, Transaction txn)
        {
            var given = new HookCall<T> { Transaction = txn, Entity = new Entity(call.entity), Value = Read(call.value, txn) };
            if (moment == Moment.Changed) given.OldValue = Read(call.old_value, txn);
            if (moment == Moment.Receive) return receive(given, Runtime.Message);
            actions[(int)moment](given);
            return false;
        }
    }
}
