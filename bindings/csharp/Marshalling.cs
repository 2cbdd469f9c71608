using System;
using System.Collections;
using System.Collections.Generic;
using System.Numerics;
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
            if (text == null) return null;
            if (text.IndexOf('\0') >= 0) throw new ArgumentException("a name cannot hold NUL");
            var bytes = new byte[Utf8.GetByteCount(text) + 1];
            Utf8.GetBytes(text, 0, text.Length, bytes, 0);
            return bytes;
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
        public static UIntPtr Count(ReadOnlySpan<Entity> entities) => (UIntPtr)entities.Length;
        public static ref Entity First(ReadOnlySpan<Entity> entities) => ref MemoryMarshal.GetReference(entities);

        /// <summary>Null and a negative time wait for ever.</summary>
        public static int Timeout(TimeSpan? time)
        {
            if (time == null || time.Value < TimeSpan.Zero) return int.MaxValue;
            if (time.Value == TimeSpan.Zero) return -1;
            return (int)Math.Min(Math.Ceiling(time.Value.TotalMilliseconds), int.MaxValue);
        }

        public static ref byte Structs<T>(ReadOnlySpan<T> values, int count) where T : struct
        {
            if (values.Length != count) throw new ArgumentException("each entity needs one value");
            return ref MemoryMarshal.GetReference(MemoryMarshal.AsBytes(values));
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

    /// <summary>Native memory for one call's arguments.</summary>
    sealed unsafe class Scratch : IDisposable
    {
        const int DeepestList = 200;

        readonly List<IntPtr> blocks = new List<IntPtr>();

        public void Dispose()
        {
            foreach (IntPtr block in blocks) Marshal.FreeHGlobal(block);
            blocks.Clear();
        }

        public IntPtr Copy<T>(T[] items) where T : struct
        {
            if (items == null) return IntPtr.Zero;
            Span<byte> bytes = MemoryMarshal.AsBytes(new Span<T>(items));
            IntPtr block = Marshal.AllocHGlobal(bytes.Length + 1);
            blocks.Add(block);
            bytes.CopyTo(new Span<byte>((void*)block, bytes.Length));
            return block;
        }

        public IntPtr Name(string text) => Copy(Text.Write(text));

        /// <summary>Ends with a null pointer.</summary>
        public IntPtr Names(IReadOnlyList<string> names)
        {
            if (names == null) return IntPtr.Zero;
            var pointers = new IntPtr[names.Count + 1];
            for (int at = 0; at < names.Count; at++) pointers[at] = Name(names[at]);
            return Copy(pointers);
        }

        public IntPtr Key(Key key) => Copy(new[] { new scn_key { text = Name(key.Text), number = key.Number } });

        public scn_named_value Named(string name, object value, bool enumsByName = false) =>
            new scn_named_value { name = Name(name), value = Value(value, 0, enumsByName) };

        scn_value Sized<T>(scn_kind kind, T[] items) where T : struct =>
            new scn_value { kind = kind, data = Copy(items), size = (UIntPtr)items.Length };

        static scn_value Integer(scn_kind kind, long bits) => new scn_value { kind = kind, integer = bits };

        /// <summary>Inside a dictionary an enum goes by its name, unless it has [Flags].</summary>
        public scn_value Value(object value, int depth = 0, bool enumsByName = false)
        {
            if (enumsByName && value is Enum && !value.GetType().IsDefined(typeof(FlagsAttribute), false)) value = value.ToString();
            if (value == null) return new scn_value();
            if (value is bool) return Integer(scn_kind.Bool, (bool)value ? 1 : 0);
            if (value is Entity) return Integer(scn_kind.Entity, (long)((Entity)value).Id);
            if (value is ulong) return Integer(scn_kind.Uint, (long)(ulong)value);
            if (value is float) return new scn_value { kind = scn_kind.Float32, real = (float)value };
            if (value is double) return new scn_value { kind = scn_kind.Float, real = (double)value };
            if (value is string) return Sized(scn_kind.String, Text.Utf8.GetBytes((string)value));
            if (value.GetType() == typeof(byte[])) return Sized(scn_kind.Bytes, (byte[])value);
            if (value is Enum || value.GetType().IsPrimitive) return Integer(scn_kind.Int, Convert.ToInt64(value));
            if (depth > DeepestList) throw new ArgumentException("lists and dictionaries nest too deeply");
            if (value is IDictionary) return Map((IDictionary)value, depth);
            var items = new List<scn_value>();
            foreach (object item in Parts(value)) items.Add(Value(item, depth + 1, enumsByName));
            return Sized(scn_kind.List, items.ToArray());
        }

        scn_value Map(IDictionary dictionary, int depth)
        {
            var keysAndValues = new List<scn_value>();
            foreach (DictionaryEntry entry in dictionary)
            {
                keysAndValues.Add(Value(entry.Key, depth + 1, true));
                keysAndValues.Add(Value(entry.Value, depth + 1, true));
            }
            return new scn_value { kind = scn_kind.Map, data = Copy(keysAndValues.ToArray()), size = (UIntPtr)(keysAndValues.Count / 2) };
        }

        static float[] Floats<T>(object value) where T : struct =>
            MemoryMarshal.Cast<T, float>(new Span<T>(new[] { (T)value })).ToArray();

        static IEnumerable Parts(object value)
        {
            if (value is Vector2) return Floats<Vector2>(value);
            if (value is Vector3) return Floats<Vector3>(value);
            if (value is Vector4) return Floats<Vector4>(value);
            if (value is Quaternion) return Floats<Quaternion>(value);
            if (value is Matrix4x4) return Floats<Matrix4x4>(value);
            return value as IEnumerable ?? throw new ArgumentException($"a {value.GetType()} cannot be stored");
        }
    }

    static unsafe class Values
    {
        public static object[] Read(IntPtr values, int count)
        {
            var items = new object[count];
            for (int at = 0; at < count; at++) items[at] = Read(((scn_value*)values)[at]);
            return items;
        }

        public static object Read(scn_value value)
        {
            switch (value.kind)
            {
                case scn_kind.Bool: return value.integer != 0;
                case scn_kind.Int: return value.integer;
                case scn_kind.Uint: return value.integer < 0 ? (object)(ulong)value.integer : value.integer;
                case scn_kind.Float: return value.real;
                case scn_kind.Float32: return (float)value.real;
                case scn_kind.String: return Text.Read(value.data, (int)value.size);
                case scn_kind.Bytes: return new Span<byte>((void*)value.data, (int)value.size).ToArray();
                case scn_kind.Entity: return new Entity((ulong)value.integer);
                case scn_kind.List: return Read(value.data, (int)value.size);
                case scn_kind.Map:
                case scn_kind.Struct: return Entries(Read(value.data, 2 * (int)value.size));
                default: return null;
            }
        }

        /// <summary>A dictionary takes no null key, so the null entity is the entity 0 here.</summary>
        static Dictionary<object, object> Entries(object[] keysAndValues)
        {
            var entries = new Dictionary<object, object>();
            for (int i = 0; i < keysAndValues.Length; i += 2)
                entries[keysAndValues[i] ?? new Entity(0)] = keysAndValues[i + 1];
            return entries;
        }
    }

    /// <summary>Ahead-of-time compilers know this attribute by name, and make such a method callable from C.</summary>
    [AttributeUsage(AttributeTargets.Method)]
    sealed class MonoPInvokeCallbackAttribute : Attribute
    {
        public MonoPInvokeCallbackAttribute(Type signature) { }
    }
}
