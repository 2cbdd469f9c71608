using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using SceneDb.Native;

namespace SceneDb.Storing
{
    /// <summary>Makes the codecs of one type and of all that it holds. A label names a member in messages.</summary>
    sealed unsafe class CodecBuilder
    {
        const int DeepestType = 200;

        readonly Dictionary<Type, Record> records = new Dictionary<Type, Record>();
        readonly Dictionary<(Type, Type), Record> subclassRecords = new Dictionary<(Type, Type), Record>();
        readonly Dictionary<Type, Shape> enums = new Dictionary<Type, Shape>();
        readonly List<Record> all = new List<Record>();
        int depth;

        /// <summary>The structs and enums that were met.</summary>
        public readonly List<Shape> Named = new List<Shape>();

        public Codec For(Type type, string label)
        {
            if (type.IsEnum && Enums.HasNames(type)) return ForEnum(type);
            if (type == typeof(string)) return new StringCodec(label, isOptional: true);
            if (type == typeof(KeyRef)) return new KeyRefCodec();
            Type inner = Nullable.GetUnderlyingType(type);
            if (inner != null) return new NullableCodec(type, For(inner, label));
            if (type.IsArray) return new ArrayCodec(type.GetElementType(), type.GetArrayRank(), For(type.GetElementType(), label), label);
            if (CollectionCodec.Handles(type)) return new CollectionCodec(type, ForElement(type, label), label);
            Shape block = Blocks.Of(type);
            if (block != null) return new BlockCodec(block);
            return TextCodecs.For(type, label) ?? ForRecord(type, label);
        }

        Codec ForEnum(Type type)
        {
            if (!enums.TryGetValue(type, out Shape shape)) AddNamed(enums[type] = shape = Enums.ShapeOf(type));
            Shape number = Blocks.Of(type);
            return number.Type == scn_type.I32 ? new BlockCodec(shape) : (Codec)new EnumCodec(shape, number);
        }

        /// <summary>A dictionary whose keys no map can have, such as vectors, is a list of pairs.</summary>
        Codec ForElement(Type collection, string label)
        {
            Type element = CollectionCodec.ElementOf(collection);
            if (!CollectionCodec.IsDictionary(collection)) return For(element, label);
            Type[] parts = element.GetGenericArguments();
            Codec key = parts[0] == typeof(string) ? new StringCodec(label, isOptional: false) : For(parts[0], label);
            return key.Shape.CanBeKey ? new EntryCodec(element, key, For(parts[1], label)) : For(element, label);
        }

        Codec ForRecord(Type type, string label)
        {
            if (!records.TryGetValue(type, out Record record))
            {
                RequireStorable(type, label);
                records[type] = record = new Record(type, Names.OfType(type));
                AddNamed(record.Shape);
                Fill(record, null);
            }
            return type.IsValueType ? new StructCodec(record) : (Codec)new ClassCodec(record, label);
        }

        /// <param name="keepsNumber">Says which members that are enums are stored as numbers.</param>
        public Record ForComponent(Type type, Names names, Predicate<FieldInfo> keepsNumber)
        {
            if (!Blocks.IsFirstKindOfComponent(type)) RequireStorable(type, "a component");
            var record = new Record(type, names);
            Fill(record, keepsNumber);
            return record;
        }

        void AddNamed(Shape shape)
        {
            Shape namesake = Named.Find(each => each.Names.Present == shape.Names.Present);
            if (namesake != null) throw Claims.Clash("type " + shape.Names.Present, namesake.Owner, shape.Owner, Claims.TypeAdvice);
            Named.Add(shape);
        }

        static bool IsFramework(Type type) => $"{type.Namespace}.".StartsWith("System.", StringComparison.Ordinal);

        /// <summary>The private fields of .NET's own types differ from one runtime to the next.</summary>
        static string FaultOf(Type type)
        {
            if (type == typeof(Key)) return "use a KeyRef, or a number or a string";
            if (type.IsPointer || type.IsPrimitive) return "mark it [NonSerialized]";
            if (type.CustomAttributes.Any(each => each.AttributeType.Name == "InlineArrayAttribute")) return "use an array or a fixed buffer";
            if (type.IsGenericType && type.GetGenericTypeDefinition() == typeof(KeyValuePair<,>)) return null;
            bool isOpen = type.IsValueType && type.GetFields(Raw.Instance).All(each => each.IsPublic);
            if ((IsFramework(type) || type.IsArray) && !isOpen)
                return "use a type of your own, with a List or a Dictionary for a collection, or mark it [NonSerialized]";
            Type known = type.IsValueType ? null : type.BaseType;
            while (known != null && !IsFramework(known)) known = known.BaseType;
            return known == null || known == typeof(object) ? null : $"give it a member of the type {Names.InFull(known)} instead of that base";
        }

        static void RequireStorable(Type type, string label)
        {
            string fault = FaultOf(type);
            if (fault != null) throw new NotSupportedException($"{label} is a {Names.InFull(type)}, which cannot be stored; {fault}");
        }

        void Fill(Record record, Predicate<FieldInfo> keepsNumber)
        {
            Type type = record.Type;
            if (++depth > DeepestType) throw new NotSupportedException($"{type.Name} holds ever more types, which cannot be stored");
            Type[] subclasses = type.IsValueType ? new Type[0] : StoredTypes.SubclassesOf(type);
            // An abstract class without subclasses has only null references, and no members to find.
            Type concrete = type.IsAbstract ? subclasses.FirstOrDefault() : type;
            AddMembers(record, concrete, concrete == null ? new FieldInfo[0] : Record.FieldsOf(type), keepsNumber);
            record.Subclasses = subclasses.Select(each => ForSubclass(record, each)).ToArray();
            record.Shape.Measure();
            depth--;
        }

        Record ForSubclass(Record parent, Type type)
        {
            if (!subclassRecords.TryGetValue((parent.Type, type), out Record record))
            {
                RequireStorable(type, "a subclass of " + parent.Type.Name);
                string[] names = Names.OfType(type).All.SelectMany(own => Names.OfType(parent.Type).All.Select(other => $"{other} as {own}")).ToArray();
                subclassRecords[(parent.Type, type)] = record = new Record(type, new Names(names[0], names.Skip(1)) { IsChosen = true });
                AddNamed(record.Shape);
                AddMembers(record, type, Record.FieldsOf(type, until: parent.Type), null);
                record.Shape.Measure();
            }
            Names field = Names.OfComponent(type);
            parent.Shape.Fields.Add(new ShapeField
            {
                Names = new Names("As" + field.Present, field.Former.Select(each => "As" + each)),
                Shape = record.Shape.Optional(),
            });
            return record;
        }

        void AddMembers(Record record, Type concrete, IEnumerable<FieldInfo> fields, Predicate<FieldInfo> keepsNumber)
        {
            var members = fields.Select(field => new { Field = field, Codec = ForField(field, keepsNumber), Offset = Raw.OffsetOf(concrete, field) }).ToArray();
            // Reflection promises no order, but such a struct lies in memory as it was declared.
            if (Blocks.IsFirstKindOfComponent(record.Type)) members = members.OrderBy(each => each.Offset).ToArray();
            record.Members = members.Select(each => new Member(each.Codec, each.Offset)).ToArray();
            record.Shape.Fields.AddRange(members.Select(each => new ShapeField { Names = Names.OfField(each.Field), Shape = each.Codec.Shape }));
            all.Add(record);
        }

        Codec ForField(FieldInfo field, Predicate<FieldInfo> keepsNumber)
        {
            Shape block = field.FieldType.IsEnum && keepsNumber != null && keepsNumber(field) ? Blocks.Of(field.FieldType) : Blocks.OfFixedBuffer(field);
            return block != null ? new BlockCodec(block) : For(field.FieldType, $"{Names.OfComponent(field.DeclaringType).Present}.{Names.InSource(field)}");
        }

        /// <summary>Call it last, when every codec works.</summary>
        public void TakeDefaults()
        {
            foreach (Record record in all)
            {
                object prototype = record.Prototype();
                for (int at = 0; prototype != null && at < record.Members.Length; at++)
                {
                    using (Packer packer = Packer.Rent(null))
                    {
                        record.Members[at].Codec.Write(packer, prototype, record.Members[at].Offset);
                        record.Shape.Fields[at].Default = packer.Written.ToArray();
                    }
                }
            }
        }
    }

    static class Enums
    {
        static FieldInfo[] MembersOf(Type type) => type.GetFields(BindingFlags.Static | BindingFlags.Public);

        static decimal NumberOf(FieldInfo member) => Convert.ToDecimal(member.GetRawConstantValue());

        /// <summary>False for one that can only be stored as a number.</summary>
        public static bool HasNames(Type type)
        {
            FieldInfo[] members = MembersOf(type);
            return !type.IsDefined(typeof(FlagsAttribute), false) && members.Length > 0 && members.Length < C.SCN_MAX_ENUMERATORS &&
                   members.All(each => NumberOf(each) >= int.MinValue && NumberOf(each) <= int.MaxValue);
        }

        public static bool AlwaysHasNames(Type type) => Names.AttributeOf(type) != null && HasNames(type);

        /// <summary>
        /// Zero comes first, which makes it the default, and is named "0" if it is no member. Members that
        /// share a number are one, under several names.
        /// </summary>
        public static Shape ShapeOf(Type type)
        {
            var shape = new Shape { Type = scn_type.Enum, PlainSize = sizeof(int), Names = Names.OfType(type), Owner = type };
            foreach (IGrouping<int, Names> same in MembersOf(type).GroupBy(each => (int)NumberOf(each), Names.OfField).OrderBy(each => each.Key != 0))
                shape.Fields.Add(new ShapeField { Number = same.Key, Names = same.First().AlsoFormerly(same.Skip(1).SelectMany(each => each.All)) });
            if (shape.Fields[0].Number != 0) shape.Fields.Insert(0, new ShapeField { Names = new Names("0") });
            return shape;
        }

        /// <summary>A value's stored name, or null if it has none.</summary>
        public static string NameOf(Enum value)
        {
            string name = Enum.GetName(value.GetType(), value);
            return name == null ? null : Names.OfField(value.GetType().GetField(name)).Present;
        }
    }
}
