using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.InteropServices;
using SceneDb.Storing;

namespace SceneDb.Native
{
    /// <summary>Native memory for one call's arguments.</summary>
    sealed unsafe class Scratch : IDisposable
    {
        const int DeepestList = 200;

        readonly List<IntPtr> blocks = new List<IntPtr>();
        List<SafeHandle> held;

        /// <summary>Finds the entities of KeyRefs.</summary>
        public IKeys Keys;

        /// <summary>Says whether an enum that could go either way goes by its member's name, or else as a number.</summary>
        public Predicate<Type> GoesByName;

        public void Dispose()
        {
            foreach (IntPtr block in blocks) Marshal.FreeHGlobal(block);
            blocks.Clear();
            held?.ForEach(each => each.DangerousRelease());
            held = null;
        }

        /// <summary>The handle's pointer, which no thread can end while this lasts.</summary>
        public IntPtr Hold(SafeHandle handle)
        {
            bool isAdded = false;
            handle.DangerousAddRef(ref isAdded);
            (held = held ?? new List<SafeHandle>()).Add(handle);
            return handle.DangerousGetHandle();
        }

        public IntPtr Allocate(int size)
        {
            IntPtr block = Marshal.AllocHGlobal(size + 1);
            blocks.Add(block);
            return block;
        }

        public IntPtr Copy<T>(T[] items) where T : struct
        {
            if (items == null) return IntPtr.Zero;
            Span<byte> bytes = MemoryMarshal.AsBytes(new Span<T>(items));
            IntPtr block = Allocate(bytes.Length);
            bytes.CopyTo(new Span<byte>((void*)block, bytes.Length));
            return block;
        }

        public IntPtr One<T>(T item) where T : struct => Copy(new[] { item });

        public IntPtr Name(string text) => Copy(Text.Write(text));

        /// <summary>Ends with a null pointer.</summary>
        public IntPtr Names(IReadOnlyList<string> names)
        {
            if (names == null) return IntPtr.Zero;
            var pointers = new IntPtr[names.Count + 1];
            for (int at = 0; at < names.Count; at++) pointers[at] = Name(names[at]);
            return Copy(pointers);
        }

        public scn_named_value Named(string name, object value) => new scn_named_value { name = Name(name), value = Value(value) };

        public scn_value Sized<T>(scn_kind kind, T[] items) where T : struct =>
            new scn_value { kind = kind, data = Copy(items), size = (UIntPtr)items.Length };

        public scn_value Map(List<scn_value> keysAndValues) =>
            new scn_value { kind = scn_kind.Map, data = Copy(keysAndValues.ToArray()), size = (UIntPtr)(keysAndValues.Count / 2) };

        static scn_value Integer(scn_kind kind, long bits) => new scn_value { kind = kind, integer = bits };

        public scn_value Value(object value) => Value(value, typeof(object), 0, false);

        /// <param name="declared">What the collection that holds it says it is.</param>
        scn_value Value(object value, Type declared, int depth, bool isInMap)
        {
            if (value is Enum member && IsNamed(member.GetType(), isInMap)) value = (object)Enums.NameOf(member) ?? member;
            if (value == null) return new scn_value();
            if (value is bool) return Integer(scn_kind.Bool, (bool)value ? 1 : 0);
            if (value is Entity) return Integer(scn_kind.Entity, (long)((Entity)value).Id);
            if (value is float) return new scn_value { kind = scn_kind.Float32, real = (float)value };
            if (value is double) return new scn_value { kind = scn_kind.Float, real = (double)value };
            if (value is string) return Sized(scn_kind.String, Text.Utf8.GetBytes((string)value));
            Type type = value.GetType();
            if (type == typeof(byte[])) return Sized(scn_kind.Bytes, (byte[])value);
            if (Type.GetTypeCode(type) == TypeCode.UInt64) return Integer(scn_kind.Uint, (long)Convert.ToUInt64(value));
            if (type.IsEnum || type.IsPrimitive) return Integer(scn_kind.Int, Convert.ToInt64(value));
            if (depth > DeepestList) throw new ArgumentException("lists and dictionaries nest too deeply");
            if (!(value is IEnumerable items) || (type.IsArray && type.GetArrayRank() > 1) || PackedValues.IsListOfPairs(type))
                return PackedValues.ToValue(value, declared == typeof(object) || type.IsValueType || value is IEnumerable ? type : declared, this);
            Type[] parts = type.IsArray ? new[] { type.GetElementType() } : type.GetGenericArguments();
            Type element = CollectionCodec.Handles(type) || type.IsArray ? parts.Last() : typeof(object);
            if (!(value is IDictionary dictionary))
                return Sized(scn_kind.List, items.Cast<object>().Select(each => Value(each, element, depth + 1, isInMap)).ToArray());
            var keysAndValues = new List<scn_value>();
            foreach (DictionaryEntry entry in dictionary)
            {
                keysAndValues.Add(Value(entry.Key, typeof(object), depth + 1, true));
                keysAndValues.Add(Value(entry.Value, element, depth + 1, true));
            }
            return Map(keysAndValues);
        }

        bool IsNamed(Type type, bool isInMap) =>
            Enums.HasNames(type) && (isInMap || Enums.AlwaysHasNames(type) || GoesByName?.Invoke(type) == true);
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

        /// <summary>For a message, and cut short.</summary>
        public static string Format(scn_value value)
        {
            const int Room = 80;
            byte* text = stackalloc byte[Room];
            C.scn_value_format(ref value, out *text, (UIntPtr)Room);
            return Text.Read((IntPtr)text);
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
}
