using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Linq;
using SceneDb.Native;

namespace SceneDb.Storing
{
    /// <summary>Between packed parts and scn_value, so that the codecs also serve fields, defaults and parameters.</summary>
    static unsafe class PackedValues
    {
        static readonly ConcurrentDictionary<(Type, int), Codec> Codecs = new ConcurrentDictionary<(Type, int), Codec>();

        static Codec CodecOf(Type type) => Codecs.GetOrAdd((type, StoredTypes.Generation), key =>
        {
            var builder = new CodecBuilder();
            Codec codec = builder.For(key.Item1, "the value");
            builder.TakeDefaults();
            return codec;
        });

        // ---- To a value ----

        /// <summary>Whether it is a dictionary whose keys are values that no map can have, such as vectors.</summary>
        public static bool IsListOfPairs(Type type)
        {
            Type key = CollectionCodec.IsDictionary(type) ? type.GetGenericArguments()[0] : typeof(object);
            return key.IsValueType && !CodecOf(key).Shape.CanBeKey;
        }

        /// <param name="declared">The object's type, or one of its bases.</param>
        public static scn_value ToValue(object value, Type declared, Scratch scratch)
        {
            Codec codec = CodecOf(declared);
            using (Packer packer = Packer.Rent(scratch.Keys))
            {
                if (declared.IsValueType) codec.Write(packer, value, 0);
                else codec.Write(packer, new Holder<object> { Value = value }, 0);
                packer.Rewind();
                return Read(codec.Shape, packer, scratch);
            }
        }

        public static scn_value ToValue(Shape shape, byte[] part, Scratch scratch)
        {
            using (Packer packer = Packer.Rent(null))
            {
                packer.Append(part);
                packer.Rewind();
                return Read(shape, packer, scratch);
            }
        }

        static scn_value Read(Shape shape, Packer from, Scratch scratch)
        {
            int size = from.EnterPart(shape);
            if (shape.Type == scn_type.Optional) return size == 0 ? new scn_value() : Read(shape.Element, from, scratch);
            if (shape.Type != scn_type.Struct && shape.Element == null) return ReadLeaf(shape, from.Take(size), size, scratch);
            var parts = new List<scn_value>();
            foreach (ShapeField field in shape.Fields)
            {
                parts.Add(scratch.Value(field.Names.Present));
                parts.Add(Read(field.Shape, from, scratch));
            }
            for (byte* end = from.Next + size; shape.Element != null && from.Next < end;)
            {
                if (shape.Key != null) parts.Add(Read(shape.Key, from, scratch));
                parts.Add(Read(shape.Element, from, scratch));
            }
            return shape.Type == scn_type.Struct || shape.Key != null ? scratch.Map(parts) : scratch.Sized(scn_kind.List, parts.ToArray());
        }

        static scn_value ReadLeaf(Shape shape, byte* data, int size, Scratch scratch)
        {
            switch (shape.Type)
            {
                case scn_type.String: return scratch.Sized(scn_kind.String, new Span<byte>(data, size).ToArray());
                case scn_type.Bytes: return scratch.Sized(scn_kind.Bytes, new Span<byte>(data, size).ToArray());
                case scn_type.F32: return scratch.Value(BitConverter.ToSingle(new ReadOnlySpan<byte>(data, size)));
                case scn_type.F64: return scratch.Value(BitConverter.ToDouble(new ReadOnlySpan<byte>(data, size)));
            }
            long number = Integers.Read(shape, data);
            switch (shape.Type)
            {
                case scn_type.Bool: return scratch.Value(number != 0);
                case scn_type.U64: return scratch.Value((ulong)number);
                case scn_type.Entity: return number == 0 ? new scn_value() : scratch.Value(new Entity((ulong)number));
                case scn_type.Enum: return scratch.Value((object)shape.Fields.Find(each => each.Number == number)?.Names.Present ?? number);
                default: return scratch.Value(number);
            }
        }

        // ---- From a value ----

        /// <summary>Its one member lies at offset 0.</summary>
        sealed class Holder<T> { public T Value; }

        public static T FromValue<T>(scn_value value, IKeys keys, string label)
        {
            Codec codec = CodecOf(typeof(T));
            using (Packer packer = Packer.Rent(keys))
            {
                Write(codec.Shape, value, packer, label);
                packer.Rewind();
                var holder = new Holder<T>();
                codec.Read(packer, holder, 0);
                return holder.Value;
            }
        }

        static Exception Refuse(Status status, Shape shape, scn_value value, string label) =>
            Errors.Make(status, $"{label} holds {Values.Format(value)}, which does not convert to {shape}");

        static void Write(Shape shape, scn_value value, Packer to, string label)
        {
            int mark = to.BeginPart(shape);
            if (shape.Type == scn_type.Optional)
            {
                if (value.kind != scn_kind.Null) Write(shape.Element, value, to, label);
            }
            else if (shape.Type == scn_type.Struct) WriteStruct(shape, value, to, label);
            else if (shape.Element != null || (shape.Type == scn_type.Bytes && value.kind == scn_kind.List)) WriteElements(shape, value, to, label);
            else WriteLeaf(shape, value, to, label);
            to.EndPart(mark);
        }

        static bool IsKeyed(scn_value value) => value.kind == scn_kind.Map || value.kind == scn_kind.Struct;

        /// <summary>Its fields are found by name, and those that it lacks take their defaults.</summary>
        public static void WriteStruct(Shape shape, scn_value value, Packer to, string label)
        {
            var parts = (scn_value*)value.data;
            bool byPosition = value.kind == scn_kind.List; // a vector, as release 0.1 stored a struct of floats
            if (!IsKeyed(value) && !byPosition) throw Refuse(Status.WrongType, shape, value, label);
            var names = new object[(int)value.size];
            for (int at = 0; at < names.Length; at++)
                names[at] = byPosition ? shape.Fields.ElementAtOrDefault(at)?.Names.Present : Values.Read(parts[2 * at]);
            foreach (ShapeField field in shape.Fields)
            {
                int at = field.Names.All.Select(name => Array.IndexOf(names, name)).Where(found => found >= 0).DefaultIfEmpty(-1).First();
                if (at >= 0) Write(field.Shape, parts[byPosition ? at : 2 * at + 1], to, label);
                else WriteDefault(field, to);
            }
        }

        static void WriteDefault(ShapeField field, Packer to)
        {
            if (field.Default != null)
            {
                to.Append(field.Default);
                return;
            }
            int mark = to.BeginPart(field.Shape);
            if (field.Shape.Type != scn_type.Struct) to.Append(new byte[field.Shape.PlainSize]);
            else foreach (ShapeField inner in field.Shape.Fields) WriteDefault(inner, to);
            to.EndPart(mark);
        }

        static void WriteElements(Shape shape, scn_value value, Packer to, string label)
        {
            bool isBytes = value.kind == scn_kind.Bytes;
            bool fits = shape.Key != null ? IsKeyed(value) : (isBytes || value.kind == scn_kind.List) && (shape.Count == 0 || shape.Count == (int)value.size);
            if (!fits) throw Refuse(Status.WrongType, shape, value, label);
            Shape element = shape.Element ?? Shape.Simple(scn_type.U8);
            var next = (scn_value*)value.data;
            for (int at = 0; at < (int)value.size; at++)
            {
                if (shape.Key != null) Write(shape.Key, *next++, to, label);
                Write(element, isBytes ? new scn_value { kind = scn_kind.Int, integer = ((byte*)value.data)[at] } : *next++, to, label);
            }
        }

        static void WriteLeaf(Shape shape, scn_value value, Packer to, string label)
        {
            bool isWhole = value.kind == scn_kind.Int || value.kind == scn_kind.Uint, isText = value.kind == scn_kind.String;
            bool isReal = value.kind == scn_kind.Float || value.kind == scn_kind.Float32;
            if (shape.Type == scn_type.F32 || shape.Type == scn_type.F64)
            {
                if (!isWhole && !isReal) throw Refuse(Status.WrongType, shape, value, label);
                double real = isReal ? value.real : value.kind == scn_kind.Uint ? (double)(ulong)value.integer : value.integer;
                float narrow = (float)real;
                to.Append(new ReadOnlySpan<byte>(shape.Type == scn_type.F32 ? (void*)&narrow : &real, shape.PlainSize));
            }
            else if ((shape.Type == scn_type.String && isText) || (shape.Type == scn_type.Bytes && (isText || value.kind == scn_kind.Bytes)))
            {
                to.Append(new ReadOnlySpan<byte>((void*)value.data, (int)value.size));
            }
            else
            {
                long number = ToInteger(shape, value, isWhole, label);
                to.Append(new ReadOnlySpan<byte>(&number, shape.PlainSize));
            }
        }

        static long ToInteger(Shape shape, scn_value value, bool isWhole, string label)
        {
            if (shape.Type == scn_type.Entity && value.kind == scn_kind.Null) return 0;
            if (shape.Type == scn_type.Entity && value.kind == scn_kind.Entity) return value.integer;
            if (shape.Type == scn_type.Bool && value.kind == scn_kind.Bool) return value.integer;
            if (shape.Type == scn_type.Enum && value.kind == scn_kind.String)
            {
                var name = (string)Values.Read(value);
                ShapeField member = shape.Fields.Find(each => each.Names.Present == name) ?? shape.Fields.Find(each => each.Names.Former.Contains(name));
                return member?.Number ?? throw Refuse(Status.OutOfRange, shape, value, label);
            }
            if (!isWhole || !(shape.IsInteger || shape.Type == scn_type.Enum)) throw Refuse(Status.WrongType, shape, value, label);
            bool fits = value.kind == scn_kind.Uint && value.integer < 0 ? shape.Type == scn_type.U64 : Integers.Fits(shape, value.integer);
            return fits ? value.integer : throw Refuse(Status.OutOfRange, shape, value, label);
        }
    }
}
