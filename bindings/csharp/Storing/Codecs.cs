// The codecs of values that have no members or elements of their own.
using System;
using System.Globalization;
using System.Runtime.CompilerServices;
using SceneDb.Native;

namespace SceneDb.Storing
{
    /// <summary>Moves one C# type between its place in a holder and a packed part.</summary>
    abstract class Codec
    {
        public Shape Shape { get; protected set; }

        public abstract void Write(Packer to, object holder, int offset);
        public abstract void Read(Packer from, object holder, int offset);
    }

    /// <summary>Numbers, vectors and the like, which lie in memory as they are stored.</summary>
    sealed unsafe class BlockCodec : Codec
    {
        readonly int size;

        public BlockCodec(Shape shape)
        {
            Shape = shape;
            size = shape.PlainSize;
        }

        public override void Write(Packer to, object holder, int offset)
        {
            fixed (byte* first = &Raw.Of(holder).First) Copy(first + offset, to.Extend(size), size);
        }

        public override void Read(Packer from, object holder, int offset)
        {
            fixed (byte* first = &Raw.Of(holder).First) Copy(from.Take(size), first + offset, size);
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        static void Copy(byte* from, byte* to, int size)
        {
            if (size == sizeof(int)) *(int*)to = *(int*)from;
            else Buffer.MemoryCopy(from, to, size, size);
        }
    }

    /// <summary>An enum that is not an int, which is what a stored enum's number is.</summary>
    sealed unsafe class EnumCodec : Codec
    {
        readonly Shape number;

        public EnumCodec(Shape shape, Shape number)
        {
            Shape = shape;
            this.number = number;
        }

        public override void Write(Packer to, object holder, int offset)
        {
            long value;
            fixed (byte* first = &Raw.Of(holder).First) value = Integers.Read(number, first + offset);
            if (value != (int)value) throw Errors.Make(Status.OutOfRange, $"{value} is no member of {Shape.Names.Present}");
            *(int*)to.Extend(sizeof(int)) = (int)value;
        }

        public override void Read(Packer from, object holder, int offset)
        {
            long value = *(int*)from.Take(sizeof(int));
            if (!Integers.Fits(number, value))
                throw Errors.Make(Status.OutOfRange, $"the file has more members of {Shape.Names.Present} than a {number} can tell apart");
            new Span<byte>(&value, number.PlainSize).CopyTo(Raw.Span(holder, offset, number.PlainSize));
        }
    }

    static unsafe class Integers
    {
        public static long Read(Shape type, byte* place)
        {
            long bits = 0;
            Buffer.MemoryCopy(place, &bits, sizeof(long), type.PlainSize);
            return Narrow(type, bits);
        }

        static long Narrow(Shape type, long bits)
        {
            int unused = 64 - 8 * type.PlainSize;
            return type.IsSigned || type.Type == scn_type.Enum ? bits << unused >> unused : (long)((ulong)bits << unused >> unused);
        }

        public static bool Fits(Shape type, long value) => Narrow(type, value) == value && (value >= 0 || type.Type != scn_type.U64);
    }

    sealed unsafe class NullableCodec : Codec
    {
        readonly Codec inner;
        readonly object blank;
        readonly int flag, value;

        /// <summary>A reference to an entity can be null as it is, and takes no `?`.</summary>
        readonly bool isEntity;

        public NullableCodec(Type type, Codec inner)
        {
            this.inner = inner;
            blank = Raw.Blank(Nullable.GetUnderlyingType(type));
            isEntity = inner.Shape.Type == scn_type.Entity;
            Shape = isEntity ? inner.Shape : inner.Shape.Optional();
            (int Flag, int Value) parts = Raw.PartsOfNullable(type);
            flag = parts.Flag;
            value = parts.Value;
        }

        public override void Write(Packer to, object holder, int offset)
        {
            int mark = to.BeginPart(Shape);
            if (isEntity || Raw.Byte(holder, offset + flag) != 0) inner.Write(to, holder, offset + value);
            to.EndPart(mark);
        }

        public override void Read(Packer from, object holder, int offset)
        {
            bool isPresent = isEntity ? Integers.Read(Shape, from.Next) != 0 : from.ReadSize() != 0;
            if (isEntity || isPresent) inner.Read(from, holder, offset + value);
            else if (Raw.Byte(holder, offset + flag) != 0) Clear(holder, offset + value);
            Raw.Byte(holder, offset + flag) = Arguments.Flag(isPresent);
        }

        /// <summary>GetValueOrDefault would give what the member's initialiser left.</summary>
        void Clear(object holder, int offset)
        {
            using (Packer zero = Packer.Rent(null))
            {
                inner.Write(zero, blank, 0);
                zero.Rewind();
                inner.Read(zero, holder, offset);
            }
        }
    }

    /// <summary>A reference can be null, so it is stored as optional.</summary>
    abstract class ReferenceCodec : Codec
    {
        protected abstract void WriteObject(Packer to, object value);

        /// <param name="initial">What the member's initialiser made, if anything.</param>
        protected abstract object ReadObject(Packer from, object initial);

        public sealed override void Write(Packer to, object holder, int offset)
        {
            object value = Raw.Reference(holder, offset);
            int mark = to.BeginSized();
            if (value != null) WriteObject(to, value);
            to.EndSized(mark);
        }

        public sealed override void Read(Packer from, object holder, int offset)
        {
            ref object place = ref Raw.Reference(holder, offset);
            place = from.ReadSize() == 0 ? null : ReadObject(from, place);
        }
    }

    sealed class StringCodec : Codec
    {
        readonly string label;
        readonly bool isOptional;

        /// <param name="isOptional">False for a dictionary's key.</param>
        public StringCodec(string label, bool isOptional)
        {
            this.label = label;
            this.isOptional = isOptional;
            Shape = isOptional ? Shape.String.Optional() : Shape.String;
        }

        public override void Write(Packer to, object holder, int offset)
        {
            var text = (string)Raw.Reference(holder, offset);
            int mark = isOptional ? to.BeginSized() : 0;
            if (text != null) to.WriteText(text.AsSpan(), label);
            to.EndPart(mark);
        }

        public override void Read(Packer from, object holder, int offset) =>
            Raw.Reference(holder, offset) = isOptional && from.ReadSize() == 0 ? null : from.ReadText();
    }

    /// <summary>A value that is stored as text, which people and other languages can read.</summary>
    sealed unsafe class TextCodec<T> : Codec where T : struct
    {
        const int Longest = 64;

        public delegate int Formatter(T value, Span<char> into);

        readonly string label;
        readonly Formatter format;
        readonly Func<string, T> parse;

        public TextCodec(string label, Formatter format, Func<string, T> parse)
        {
            this.label = label;
            this.format = format;
            this.parse = parse;
            Shape = Shape.String;
        }

        public override void Write(Packer to, object holder, int offset)
        {
            char* room = stackalloc char[Longest];
            to.WriteText(new ReadOnlySpan<char>(room, format(Raw.Value<T>(holder, offset), new Span<char>(room, Longest))), label);
        }

        public override void Read(Packer from, object holder, int offset)
        {
            string text = from.ReadText();
            try
            {
                Raw.Value<T>(holder, offset) = text == "" ? default(T) : parse(text);
            }
            catch (Exception thrown) when (thrown is FormatException || thrown is OverflowException)
            {
                throw Errors.Make(Status.WrongType, $"{label} is stored as \"{text}\", which is no {typeof(T).Name}");
            }
        }
    }

    static class TextCodecs
    {
        static readonly CultureInfo Invariant = CultureInfo.InvariantCulture;

        /// <summary>Null if the type is not stored as text.</summary>
        public static Codec For(Type type, string label)
        {
            if (type == typeof(Guid))
                return new TextCodec<Guid>(label, (value, into) => value.TryFormat(into, out int size) ? size : 0, Guid.Parse);
            if (type == typeof(decimal))
            {
                return new TextCodec<decimal>(label, (value, into) => value.TryFormat(into, out int size, "G".AsSpan(), Invariant) ? size : 0,
                    text => decimal.Parse(text, Invariant));
            }
            if (type == typeof(DateTime))
            {
                return new TextCodec<DateTime>(label, (value, into) => value.TryFormat(into, out int size, "O".AsSpan(), Invariant) ? size : 0,
                    text => DateTime.Parse(text, Invariant, DateTimeStyles.RoundtripKind));
            }
            if (type != typeof(DateTimeOffset)) return null;
            return new TextCodec<DateTimeOffset>(label, (value, into) => value.TryFormat(into, out int size, "O".AsSpan(), Invariant) ? size : 0,
                text => DateTimeOffset.Parse(text, Invariant));
        }
    }

    sealed unsafe class KeyRefCodec : Codec
    {
        static readonly int TextAt = OffsetOf("text"), NumberAt = OffsetOf("number"), IsSetAt = OffsetOf("isSet");

        public KeyRefCodec() { Shape = Shape.Simple(scn_type.Entity); }

        static int OffsetOf(string field) => Raw.OffsetOf(typeof(KeyRef), typeof(KeyRef).GetField(field, Raw.Instance));

        public override void Write(Packer to, object holder, int offset)
        {
            Entity entity = Entity.None;
            if (Raw.Byte(holder, offset + IsSetAt) != 0 && to.Keys != null)
                entity = to.Keys.EntityOf(new Key(Raw.Value<long>(holder, offset + NumberAt), (string)Raw.Reference(holder, offset + TextAt)));
            to.Append(new ReadOnlySpan<byte>(&entity, sizeof(Entity)));
        }

        public override void Read(Packer from, object holder, int offset)
        {
            var entity = new Entity((ulong)Integers.Read(Shape, from.Take(sizeof(Entity))));
            Key? key = entity == Entity.None ? null : from.Keys?.KeyOf(entity);
            Raw.Byte(holder, offset + IsSetAt) = Arguments.Flag(key.HasValue);
            Raw.Value<long>(holder, offset + NumberAt) = key?.Number ?? 0;
            Raw.Reference(holder, offset + TextAt) = key?.Text;
        }
    }
}
