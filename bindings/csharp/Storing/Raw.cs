// Reading and writing an object's fields in place. Reflection boxes each value, and ahead-of-time
// compilers cannot make an accessor at run time, so reflection only finds out where a field lies.
using System;
using System.Collections.Generic;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

#pragma warning disable 649 // the fields of the views are those of the object that they look at

namespace SceneDb.Storing
{
    /// <summary>
    /// A value lies in a holder, which is an object, a box or an array, at an offset from the holder's first
    /// byte. The collector sees all that is made here, so a holder may move at any time.
    /// </summary>
    static unsafe class Raw
    {
        public const BindingFlags Instance = BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic;

        public sealed class Bytes { public byte First; }

        sealed class References { public object First; }

        [StructLayout(LayoutKind.Explicit)]
        struct View
        {
            [FieldOffset(0)] public object Holder;
            [FieldOffset(0)] public Bytes Bytes;
            [FieldOffset(0)] public References References;
            [FieldOffset(0)] public HashSet<object> Set;
        }

        static readonly object Marker = new object();

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static Bytes Of(object holder) => new View { Holder = holder }.Bytes;

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static Span<byte> Span(object holder, int offset, int size) =>
            MemoryMarshal.CreateSpan(ref Of(holder).First, offset + size).Slice(offset);

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static ref byte Byte(object holder, int offset) => ref MemoryMarshal.CreateSpan(ref Of(holder).First, offset + 1)[offset];

        /// <summary>A value that holds no references.</summary>
        public static ref T Value<T>(object holder, int offset) where T : struct =>
            ref MemoryMarshal.Cast<byte, T>(MemoryMarshal.CreateSpan(ref Byte(holder, offset), 64))[0];

        /// <summary>Nothing checks the type of what is stored through it.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static ref object Reference(object holder, int offset)
        {
            int slot = (int)((uint)offset / (uint)sizeof(IntPtr));
            return ref MemoryMarshal.CreateSpan(ref new View { Holder = holder }.References.First, slot + 1)[slot];
        }

        /// <summary>Only generic code or a box could tell it otherwise. A HashSet has the same fields whatever it holds.</summary>
        public static int CountOfSet(object set) => new View { Holder = set }.Set.Count;

        /// <summary>An object or a box of zeros, for which no constructor or finalizer runs.</summary>
        public static object Blank(Type type)
        {
            object blank = RuntimeHelpers.GetUninitializedObject(type);
            GC.SuppressFinalize(blank);
            return blank;
        }

        /// <summary>Where a field lies in `owner`, which is a struct or a class that is not abstract.</summary>
        public static int OffsetOf(Type owner, FieldInfo field)
        {
            object probe = Blank(owner);
            if (!field.FieldType.IsValueType) return FindReference(probe, field);
            Mark mark = MarkOf(field.FieldType);
            field.SetValue(probe, mark.Box);
            return mark.FindIn(probe, 0);
        }

        // The field's type may have no instance, so this goes the other way round: it fills each slot in
        // turn until the field sees that. The slots before the field's are all inside the object.
        static int FindReference(object probe, FieldInfo field)
        {
            for (int offset = 0;; offset += sizeof(IntPtr))
            {
                Reference(probe, offset) = Marker;
                bool found = field.GetValue(probe) != null;
                Reference(probe, offset) = null;
                if (found) return offset;
            }
        }

        /// <summary>A value that is all zeros but for one byte or one reference.</summary>
        struct Mark
        {
            public object Box;
            public int Offset;
            public bool IsReference;

            /// <summary>Where the value starts in a holder that has only zeros from `from` up to it.</summary>
            public int FindIn(object holder, int from)
            {
                while (Byte(holder, from) == 0) from++;
                return (IsReference ? from - from % sizeof(IntPtr) : from) - Offset;
            }
        }

        static Mark MarkOf(Type type)
        {
            // A nullable is boxed as its value, and one of zeros sets only its flag.
            Type inner = Nullable.GetUnderlyingType(type);
            if (inner != null) return new Mark { Box = Blank(inner), Offset = PartsOfNullable(type).Flag };
            var mark = new Mark { Box = Blank(type) };
            FieldInfo[] fields = type.IsPrimitive || type.IsEnum ? new FieldInfo[0] : type.GetFields(Instance);
            FieldInfo first = Array.Find(fields, each => !each.FieldType.IsPointer);
            if (first != null)
            {
                Mark part = first.FieldType.IsValueType ? MarkOf(first.FieldType) : new Mark { IsReference = true };
                mark.Offset = OffsetOf(type, first) + part.Offset;
                mark.IsReference = part.IsReference;
            }
            if (mark.IsReference) Reference(mark.Box, mark.Offset) = Marker;
            else Byte(mark.Box, mark.Offset) = 1;
            return mark;
        }

        public static (int Flag, int Value) PartsOfNullable(Type type)
        {
            Type inner = Nullable.GetUnderlyingType(type);
            Array probe = Array.CreateInstance(type, 2);
            int start = new Elements(probe).Start;
            probe.SetValue(Blank(inner), 0);
            int flag = default(Mark).FindIn(probe, start);
            Mark mark = MarkOf(inner);
            probe.SetValue(mark.Box, 0);
            Byte(probe, flag) = 0;
            return (flag - start, mark.FindIn(probe, start) - start);
        }

        /// <summary>Where the elements lie in all arrays of one type.</summary>
        public readonly struct Elements
        {
            public readonly int Start, Stride;

            public Elements(Type element) : this(Array.CreateInstance(element, 2)) { }

            /// <param name="sample">It has at least two elements.</param>
            public Elements(Array sample)
            {
                fixed (byte* holder = &Of(sample).First)
                {
                    Start = (int)((byte*)Marshal.UnsafeAddrOfPinnedArrayElement(sample, 0) - holder);
                    Stride = (int)((byte*)Marshal.UnsafeAddrOfPinnedArrayElement(sample, 1) - holder) - Start;
                }
            }

            public int this[int index] => checked(Start + index * Stride);
        }
    }
}
