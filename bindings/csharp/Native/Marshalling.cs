using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Text;

namespace SceneDb.Native
{
    static unsafe class Text
    {
        /// <summary>Throws for half a surrogate pair, rather than storing another name.</summary>
        public static readonly Encoding Utf8 = new UTF8Encoding(false, true);

        public static byte[] Write(string text)
        {
            byte[] room = Array.Empty<byte>();
            return Write(text, ref room);
        }

        /// <summary>The same in `room`, which grows if it must.</summary>
        public static byte[] Write(string text, ref byte[] room)
        {
            if (text == null) return null;
            if (text.IndexOf('\0') >= 0) throw new ArgumentException("a name cannot hold NUL");
            int size = Utf8.GetByteCount(text);
            if (room.Length <= size) room = new byte[size + 1];
            room[Utf8.GetBytes(text, 0, text.Length, room, 0)] = 0;
            return room;
        }

        /// <summary>Names that end with a null pointer.</summary>
        public static string[] ReadAll(IntPtr names)
        {
            var all = new List<string>();
            for (var next = (IntPtr*)names; next != null && *next != IntPtr.Zero; next++) all.Add(Read(*next));
            return all.ToArray();
        }

        public static string Read(IntPtr text, int size) =>
            size == 0 ? "" : Encoding.UTF8.GetString((byte*)text, size);

        public static string Read(IntPtr text)
        {
            int size = 0;
            while (((byte*)text)[size] != 0) size++;
            return Read(text, size);
        }
    }

    static class Arguments
    {
        public static UIntPtr SizeOf<T>() where T : struct => (UIntPtr)Marshal.SizeOf<T>();
        public static byte Flag(bool flag) => flag ? (byte)1 : (byte)0;
        public static ulong Parent(Entity parent) => parent == Entity.None ? Entity.Scene.Id : parent.Id;
        public static scn_tag_match Match(bool exact) => exact ? scn_tag_match.Exact : scn_tag_match.Family;
        public static UIntPtr Length(ReadOnlySpan<Entity> entities) => (UIntPtr)entities.Length;
        public static ref T First<T>(ReadOnlySpan<T> items) => ref MemoryMarshal.GetReference(items);
        public static ref T Null<T>() => ref MemoryMarshal.GetReference(default(Span<T>));

        /// <summary>Null and a negative time wait for ever.</summary>
        public static int Timeout(TimeSpan? time)
        {
            if (time == null || time.Value < TimeSpan.Zero) return int.MaxValue;
            if (time.Value == TimeSpan.Zero) return -1;
            return (int)Math.Min(Math.Ceiling(time.Value.TotalMilliseconds), int.MaxValue);
        }

        public static void RequireOneEach(ReadOnlySpan<Entity> entities, int values)
        {
            if (values != entities.Length) throw new ArgumentException("each entity needs one value");
        }

        public delegate Status Lister<T>(ref T list, UIntPtr capacity, out UIntPtr count);

        /// <summary>All that a call lists, with room for the NUL of a text.</summary>
        public static Status ListAll<T>(Lister<T> list, out T[] items)
        {
            items = new T[64];
            Status status = list(ref items[0], (UIntPtr)items.Length, out UIntPtr count);
            while (status == Status.Ok && (int)count >= items.Length)
            {
                items = new T[(int)count + 1];
                status = list(ref items[0], (UIntPtr)items.Length, out count);
            }
            Array.Resize(ref items, status == Status.Ok ? (int)count : 0);
            return status;
        }

        public static scn_attach_options Attach(int? position, bool keepWorld)
        {
            if (position < 0) throw new ArgumentOutOfRangeException(nameof(position));
            return new scn_attach_options
            {
                struct_size = SizeOf<scn_attach_options>(),
                at_position = Flag(position.HasValue),
                keep_world = Flag(keepWorld),
                position = (UIntPtr)(position ?? 0),
            };
        }
    }

    /// <summary>Ahead-of-time compilers know this attribute by name, and make such a method callable from C.</summary>
    [AttributeUsage(AttributeTargets.Method)]
    sealed class MonoPInvokeCallbackAttribute : Attribute
    {
        public MonoPInvokeCallbackAttribute(Type signature) { }
    }
}
