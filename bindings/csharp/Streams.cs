using System;
using System.IO;
using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;
using SceneDb.Native;

namespace SceneDb
{
    /// <summary>Where a save or a scene is read from. A path, a byte[] and a Stream each convert to one.</summary>
    public sealed class SaveSource
    {
        internal readonly string Path;
        internal readonly byte[] Data;
        internal readonly Stream Stream;

        public SaveSource(string path) { Path = path; }
        public SaveSource(byte[] data) { Data = data ?? throw new ArgumentNullException(nameof(data)); }

        /// <summary>It is read from where it stands. It need not seek, and is left open.</summary>
        public SaveSource(Stream stream) { Stream = stream ?? throw new ArgumentNullException(nameof(stream)); }

        public static implicit operator SaveSource(string path) => new SaveSource(path);
        public static implicit operator SaveSource(byte[] data) => new SaveSource(data);
        public static implicit operator SaveSource(Stream stream) => new SaveSource(stream);

        /// <summary>The 32 bytes that open a sealed save. With them, one that is not sealed is refused.</summary>
        public byte[] SealKey { get; set; }

        /// <summary>Accepts a save that is not sealed, although there is a key.</summary>
        public bool AllowUnsealed { get; set; }

        /// <summary>A save that unpacks to more bytes is refused. 0 stands for 2 GiB.</summary>
        public ulong MaxSize { get; set; }
    }

    /// <summary>Where a save goes. A path and a Stream each convert to one.</summary>
    public sealed class SaveTarget
    {
        internal readonly string Path;
        internal readonly Stream Stream;

        /// <summary>The file is replaced whole, or not at all.</summary>
        public SaveTarget(string path) { Path = path; }

        /// <summary>It always gets a packed save. It need not seek, and is left open.</summary>
        public SaveTarget(Stream stream) { Stream = stream ?? throw new ArgumentNullException(nameof(stream)); }

        public static implicit operator SaveTarget(string path) => new SaveTarget(path);
        public static implicit operator SaveTarget(Stream stream) => new SaveTarget(stream);

        /// <summary>Compressed, and the same on every machine.</summary>
        public bool Packed { get; set; }

        /// <summary>32 random bytes that encrypt and authenticate the save. It is then packed too.</summary>
        public byte[] SealKey { get; set; }

        /// <summary>Keeps the stored history, if there is one.</summary>
        public bool WithHistory { get; set; }
    }
}

namespace SceneDb.Native
{
    /// <summary>One call's source or target in the form that C takes, and what its Stream threw.</summary>
    sealed class Transfer : IDisposable
    {
        delegate long ReadFunction(IntPtr context, IntPtr into, UIntPtr capacity);
        delegate byte WriteFunction(IntPtr context, IntPtr data, UIntPtr size);
        delegate void DoneFunction(IntPtr context);

        static readonly ReadFunction ReadEntry = OnRead;
        static readonly WriteFunction WriteEntry = OnWrite;
        static readonly DoneFunction DoneEntry = OnDone;

        const int SealKeySize = 32, PieceSize = 1 << 16;

        public scn_source Source;
        public scn_target Target;

        readonly Scratch scratch = new Scratch();
        readonly Stream stream;
        readonly byte[] piece;
        GCHandle held; // this, for a Stream's callbacks; or the pinned bytes
        volatile ExceptionDispatchInfo failure;

        Transfer(Stream stream, byte[] sealKey)
        {
            if (sealKey != null && sealKey.Length != SealKeySize)
                throw new ArgumentException($"a seal key is {SealKeySize} bytes, not {sealKey.Length}");
            this.stream = stream;
            if (stream == null) return;
            piece = new byte[PieceSize];
            held = GCHandle.Alloc(this);
        }

        public Transfer(SaveSource source) : this(Required(source).Stream, source.SealKey)
        {
            Source = new scn_source
            {
                struct_size = Arguments.SizeOf<scn_source>(),
                path = scratch.Name(source.Path),
                seal_key = scratch.Copy(source.SealKey),
                allow_unsealed = Arguments.Flag(source.AllowUnsealed),
                max_size = source.MaxSize,
            };
            if (source.Data != null)
            {
                held = GCHandle.Alloc(source.Data, GCHandleType.Pinned);
                Source.data = held.AddrOfPinnedObject();
                Source.size = (UIntPtr)source.Data.Length;
            }
            if (stream == null) return;
            Source.read = Marshal.GetFunctionPointerForDelegate(ReadEntry);
            Source.context = GCHandle.ToIntPtr(held);
        }

        public Transfer(SaveTarget target) : this(Required(target).Stream, target.SealKey)
        {
            Target = new scn_target
            {
                struct_size = Arguments.SizeOf<scn_target>(),
                path = scratch.Name(target.Path),
                packed = Arguments.Flag(target.Packed),
                seal_key = scratch.Copy(target.SealKey),
                with_history = Arguments.Flag(target.WithHistory),
            };
            if (stream == null) return;
            Target.write = Marshal.GetFunctionPointerForDelegate(WriteEntry);
            Target.context = GCHandle.ToIntPtr(held);
        }

        static T Required<T>(T place) where T : class => place ?? throw new ArgumentNullException(typeof(T).Name);

        /// <summary>Throws what the Stream threw, as itself; else gives the status back.</summary>
        public Status Checked(Status status)
        {
            failure?.Throw();
            return status;
        }

        public void Dispose()
        {
            scratch.Dispose();
            if (held.IsAllocated) held.Free();
        }

        /// <summary>A Stream is needed until its batch has finished, also if the ticket is dropped.</summary>
        public void DisposeAfter(TicketHandle ticket)
        {
            if (stream == null) Dispose();
            else C.scn_ticket_notify(ticket, Marshal.GetFunctionPointerForDelegate(DoneEntry), GCHandle.ToIntPtr(held), out scn_error unused);
        }

        static Transfer Find(IntPtr context) => (Transfer)GCHandle.FromIntPtr(context).Target;

        [MonoPInvokeCallback(typeof(DoneFunction))]
        static void OnDone(IntPtr context) => Find(context).Dispose();

        [MonoPInvokeCallback(typeof(ReadFunction))]
        static long OnRead(IntPtr context, IntPtr into, UIntPtr capacity)
        {
            Transfer self = Find(context);
            try
            {
                int wanted = (int)Math.Min((ulong)capacity, PieceSize);
                int size = self.stream.Read(self.piece, 0, wanted);
                if (size < 0 || size > wanted) throw new IOException($"a read of {wanted} bytes gave {size}");
                Marshal.Copy(self.piece, 0, into, size);
                return size;
            }
            catch (Exception thrown)
            {
                self.failure = ExceptionDispatchInfo.Capture(thrown);
                return -1;
            }
        }

        [MonoPInvokeCallback(typeof(WriteFunction))]
        static byte OnWrite(IntPtr context, IntPtr data, UIntPtr size)
        {
            Transfer self = Find(context);
            try
            {
                for (ulong left = (ulong)size; left > 0;)
                {
                    int count = (int)Math.Min(left, PieceSize);
                    Marshal.Copy(data, self.piece, 0, count);
                    self.stream.Write(self.piece, 0, count);
                    data += count;
                    left -= (ulong)count;
                }
                return 1;
            }
            catch (Exception thrown)
            {
                self.failure = ExceptionDispatchInfo.Capture(thrown);
                return 0;
            }
        }
    }
}
