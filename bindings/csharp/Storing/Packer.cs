using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text;
using SceneDb.Native;

namespace SceneDb.Storing
{
    /// <summary>What a KeyRef means: a batch's placeholder, or a transaction's entity.</summary>
    interface IKeys
    {
        Entity EntityOf(Key key);
        Key? KeyOf(Entity entity);
    }

    /// <summary>
    /// Values as encoded bytes, which "Values" in docs/format.md describes. Each thread reuses one, with its
    /// memory. What is read has been checked by the library, or was written here.
    /// </summary>
    sealed unsafe class Packer : IDisposable
    {
        const int FirstCapacity = 4096, LargestKept = 4 << 20, LongestShared = 32, SharedTexts = 2048;

        [ThreadStatic] static Packer idle;

        /// <summary>Null for a value that belongs to no file.</summary>
        public IKeys Keys;

        /// <summary>The next byte to write or to read.</summary>
        public byte* Next;

        public readonly Spares Spares = new Spares();

        byte* start, end;
        int depth;
        List<object> deepest;
        string[] sharedTexts;

        Packer() { }

        ~Packer() { Marshal.FreeHGlobal((IntPtr)start); }

        /// <summary>A game's constructor may use the database while it is being loaded, and then gets another.</summary>
        public static Packer Rent(IKeys keys)
        {
            Packer packer = idle ?? new Packer();
            idle = null;
            packer.Keys = keys;
            if (packer.start == null) packer.Grow(FirstCapacity);
            return packer;
        }

        public void Dispose()
        {
            if (end - start > LargestKept)
            {
                Marshal.FreeHGlobal((IntPtr)start);
                start = end = null;
            }
            Keys = null;
            deepest = null;
            depth = 0;
            Rewind();
            idle = this;
        }

        public ref byte First => ref *start;
        public Span<byte> Written => new Span<byte>(start, Size);
        public int Size => (int)(Next - start);

        /// <summary>Goes back, to read what was written.</summary>
        public void Rewind() => Next = start;

        // ---- Writing ----

        void Grow(long more)
        {
            int size = Size;
            long capacity = Math.Min(2 * (size + more), int.MaxValue);
            if (size + more > capacity) throw Errors.Make(Status.Limit, "one call's values are over the limit of 2 GiB");
            start = (byte*)(start == null ? Marshal.AllocHGlobal((IntPtr)capacity) : Marshal.ReAllocHGlobal((IntPtr)start, (IntPtr)capacity));
            end = start + capacity;
            Next = start + size;
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public byte* Extend(int size)
        {
            if (end - Next < size) Grow(size);
            byte* place = Next;
            Next = place + size;
            return place;
        }

        public void Append(ReadOnlySpan<byte> bytes) => bytes.CopyTo(new Span<byte>(Extend(bytes.Length), bytes.Length));

        /// <summary>Starts bytes that follow their size, and gives a mark for EndSized.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public int BeginSized()
        {
            Extend(1);
            return Size;
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public void EndSized(int mark)
        {
            int size = Size - mark;
            if (size < 0x80) start[mark - 1] = (byte)size;
            else EndLong(mark, size);
        }

        void EndLong(int mark, int size)
        {
            int more = 0;
            for (int rest = size >> 7; rest > 0; rest >>= 7) more++;
            Extend(more);
            Buffer.MemoryCopy(start + mark, start + mark + more, size, size);
            byte* next = start + mark - 1;
            for (; size >= 0x80; size >>= 7) *next++ = (byte)(size | 0x80);
            *next = (byte)size;
        }

        /// <summary>These two go round a part, which has a size before it unless its type is plain.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public int BeginPart(Shape shape) => shape.PlainSize == 0 ? BeginSized() : 0;

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public void EndPart(int mark)
        {
            if (mark != 0) EndSized(mark);
        }

        /// <summary>Like the library, it drops half a character at the end, which is what cutting text leaves.</summary>
        public void WriteText(ReadOnlySpan<char> text, string label)
        {
            if (text.Length < 0x80 && WriteAscii(text)) return;
            if (char.IsHighSurrogate(text[text.Length - 1])) text = text.Slice(0, text.Length - 1);
            try
            {
                int mark = BeginSized(), size = Text.Utf8.GetByteCount(text);
                if (size > 0) Text.Utf8.GetBytes(text, new Span<byte>(Extend(size), size));
                EndSized(mark);
            }
            catch (EncoderFallbackException)
            {
                throw Errors.Make(Status.Invalid, $"{label} holds half a surrogate pair, which is not text");
            }
        }

        bool WriteAscii(ReadOnlySpan<char> text)
        {
            byte* place = Extend(text.Length + 1);
            int all = 0;
            place[0] = (byte)text.Length;
            for (int at = 0; at < text.Length; at++)
            {
                all |= text[at];
                place[at + 1] = (byte)text[at];
            }
            if (all >= 0x80) Next = place;
            return all < 0x80;
        }

        /// <summary>Goes round an object. Only past the depth that can be stored does it look for a cycle.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public void Enter(object value, string label)
        {
            if (++depth > C.SCN_MAX_VALUE_DEPTH) EnterTooDeep(value, label);
        }

        public void Leave()
        {
            if (depth-- > C.SCN_MAX_VALUE_DEPTH) deepest.RemoveAt(deepest.Count - 1);
        }

        void EnterTooDeep(object value, string label)
        {
            deepest = deepest ?? new List<object>();
            if (deepest.Exists(each => ReferenceEquals(each, value)))
            {
                throw Errors.Make(Status.Cycle, $"{label} is part of a cycle of objects, which cannot be stored; " +
                                                "mark the way back [NonSerialized], or make it a KeyRef");
            }
            if (deepest.Count == 3 * C.SCN_MAX_VALUE_DEPTH)
                throw Errors.Make(Status.Limit, $"{label} is part of a long cycle, or nests past the limit of {C.SCN_MAX_VALUE_DEPTH} levels");
            deepest.Add(value);
        }

        // ---- Reading ----

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public byte* Take(int size)
        {
            byte* place = Next;
            Next = place + size;
            return place;
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public int ReadSize()
        {
            int size = 0;
            for (int shift = 0;; shift += 7)
            {
                byte next = *Next++;
                size |= (next & 0x7F) << shift;
                if (next < 0x80) return size;
            }
        }

        /// <summary>Steps over a part's size, if it has one, and gives it.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public int EnterPart(Shape shape) => shape.PlainSize == 0 ? ReadSize() : shape.PlainSize;

        public void SkipPart(Shape shape) => Take(EnterPart(shape));

        /// <summary>How many elements or entries the next `size` bytes of a list or a map have.</summary>
        public int CountElements(Shape whole, int size)
        {
            if (whole.Key == null && whole.Element.PlainSize != 0) return size / whole.Element.PlainSize;
            byte* first = Next;
            int count = 0;
            for (; Next < first + size; count++)
            {
                if (whole.Key != null) SkipPart(whole.Key);
                SkipPart(whole.Element);
            }
            Next = first;
            return count;
        }

        /// <summary>A world names a few items many times, so short texts that repeat share one string.</summary>
        public string ReadText()
        {
            int size = ReadSize();
            byte* text = Take(size);
            if (size > LongestShared) return Text.Read((IntPtr)text, size);
            uint hash = 0;
            for (int at = 0; at < size; at++) hash = hash * 31 + text[at];
            sharedTexts = sharedTexts ?? new string[SharedTexts];
            ref string shared = ref sharedTexts[(hash * 2654435761u >> 16) % SharedTexts];
            if (shared == null || !IsAscii(shared, text, size)) shared = Text.Read((IntPtr)text, size);
            return shared;
        }

        static bool IsAscii(string known, byte* text, int size)
        {
            if (known.Length != size) return false;
            for (int at = 0; at < known.Length; at++)
            {
                if (known[at] != text[at] || text[at] >= 0x80) return false;
            }
            return true;
        }
    }

    /// <summary>Empty arrays that collections pass their elements through, so that a save makes no garbage.</summary>
    sealed class Spares
    {
        /// <summary>Up to here an array has the length asked for. Past it, a power of two.</summary>
        public const int LongestExact = 32;

        static readonly Dictionary<Type, int> Numbers = new Dictionary<Type, int>();

        Stack<Array>[][] piles = new Stack<Array>[0][];

        public static int NumberOf(Type element)
        {
            lock (Numbers) return Numbers.TryGetValue(element, out int number) ? number : Numbers[element] = Numbers.Count;
        }

        Stack<Array> Pile(int number, ref int length)
        {
            int index = length;
            if (length > LongestExact)
            {
                int wanted = length;
                for (index = length = LongestExact; length < wanted; index++) length = checked(2 * length);
            }
            if (number >= piles.Length) Array.Resize(ref piles, 2 * number + 1);
            Stack<Array>[] ofType = piles[number] ?? (piles[number] = new Stack<Array>[LongestExact + 32]);
            return ofType[index] ?? (ofType[index] = new Stack<Array>());
        }

        public Array Take(int number, Type element, int length)
        {
            Stack<Array> pile = Pile(number, ref length);
            return pile.Count > 0 ? pile.Pop() : Array.CreateInstance(element, length);
        }

        public void Return(int number, Array spare, int used)
        {
            Array.Clear(spare, 0, used);
            Pile(number, ref used).Push(spare);
        }
    }
}
