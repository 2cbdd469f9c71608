using System;
using System.Buffers;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using SceneDb.Native;

namespace SceneDb.Storing
{
    /// <summary>
    /// A type as a component. Its layouts are kept for good. What release 0.1 stored in another way than
    /// this one would is read and written through a variant, which the file's schema chooses.
    /// </summary>
    sealed unsafe class Component
    {
        public readonly Type Type;
        public readonly Names Names;
        public readonly Record Record;
        public readonly IReadOnlyList<Shape> NamedShapes;
        public readonly IntPtr Layout;

        /// <summary>The library copies such structs itself. Any other type goes as encoded bytes.</summary>
        public readonly bool IsFlat;

        /// <summary>Where the values lie in an array of the type.</summary>
        public readonly Raw.Elements Places;

        /// <summary>Release 0.1 gave all instances of a generic struct one name, such as Timer`1. Else null.</summary>
        public readonly string OldName;

        public readonly bool TakesOldName;

        /// <summary>The members that are enums, and are stored as numbers.</summary>
        public readonly List<Names> Numbered = new List<Names>();

        public readonly int Generation = StoredTypes.Generation;

        readonly Dictionary<string, Component> variants = new Dictionary<string, Component>();
        IntPtr presence;

        /// <param name="namedEnums">Members that the file stores as enums.</param>
        public Component(Type type, bool takesOldName = false, ICollection<string> namedEnums = null)
        {
            bool isFirstKind = Blocks.IsFirstKindOfComponent(type);
            Type = type;
            Names = Names.OfComponent(type);
            OldName = isFirstKind && type.IsGenericType && Names.AttributeOf(type)?.Name == null ? type.Name : null;
            TakesOldName = takesOldName;
            if (takesOldName) Names = Names.AlsoFormerly(new[] { OldName });
            var builder = new CodecBuilder();
            Record = builder.ForComponent(type, Names, field => isFirstKind && KeepsNumber(field, namedEnums));
            builder.TakeDefaults();
            NamedShapes = builder.Named;
            Places = new Raw.Elements(type);
            IsFlat = isFirstKind && builder.Named.Count == 0;
            Layout = Layouts.Create(this);
        }

        bool KeepsNumber(FieldInfo field, ICollection<string> namedEnums)
        {
            Names names = Names.OfField(field);
            if (Enums.AlwaysHasNames(field.FieldType) || namedEnums?.Contains(names.Present) == true) return false;
            if (Enums.HasNames(field.FieldType)) Numbered.Add(names);
            return true;
        }

        /// <summary>A layout without fields, for a cursor that only asks who has the component.</summary>
        public IntPtr Presence => presence != IntPtr.Zero ? presence : presence = Layouts.CreateEmpty(Names);

        public bool HasVariants => OldName != null || Numbered.Count > 0;

        public bool IsRenamed => Names.Former.Length > 0;

        /// <summary>The variant that suits a file.</summary>
        public Component For(Transaction txn)
        {
            if (!HasVariants) return this;
            ComponentInfo stored = txn.FindComponent(Names);
            bool takesOldName = stored == null && OldName != null && (stored = txn.GetSchema(OldName))?.Name == OldName;
            string[] namedEnums = Numbered.Where(each => stored?.HoldsNames(each) == true).Select(each => each.Present).ToArray();
            if (!takesOldName && namedEnums.Length == 0) return this;
            string key = takesOldName + string.Join("\0", namedEnums);
            lock (variants)
                return variants.TryGetValue(key, out Component known) ? known : variants[key] = new Component(Type, takesOldName, namedEnums);
        }

        /// <param name="holder">An array of the type.</param>
        public void Write(Packer to, Array holder, int index)
        {
            if (Type.IsValueType) Record.WriteMembers(to, holder, Places[index]);
            else WriteObject(to, Raw.Reference(holder, Places[index]));
        }

        public void WriteObject(Packer to, object value) =>
            Record.WriteObject(to, value ?? throw new ArgumentNullException(nameof(value), $"a {Names.Present} to store is null"), Names.Present);

        public void Read(Packer from, Array holder, int index)
        {
            if (Type.IsValueType) Record.ReadMembers(from, holder, Places[index]);
            else Raw.Reference(holder, Places[index]) = Record.ReadObject(from, Names.Present);
        }
    }

    /// <summary>Takes values in the form that a component's layout has: structs, or encoded bytes.</summary>
    interface IComponentSink : IKeys
    {
        void Take(Component component, ReadOnlySpan<Entity> entities, ref byte values, int size);
    }

    static class Component<T>
    {
        static readonly bool IsClass = !typeof(T).IsValueType;
        static Component known;

        public static Component Current
        {
            get
            {
                Component component = known;
                bool isCurrent = component != null && (component.IsFlat || component.Generation == StoredTypes.Generation);
                return isCurrent ? component : known = new Component(typeof(T));
            }
        }

        // Only in an array can a struct of any type be seen as bytes.
        public static T[] Borrow(ReadOnlySpan<T> values)
        {
            T[] array = ArrayPool<T>.Shared.Rent(Math.Max(values.Length, 1));
            values.CopyTo(array);
            return array;
        }

        public static void Return(T[] array, int used)
        {
            if (RuntimeHelpers.IsReferenceOrContainsReferences<T>()) Array.Clear(array, 0, used);
            ArrayPool<T>.Shared.Return(array);
        }

        public static void Write(IComponentSink sink, Component component, Entity entity, T value)
        {
            if (!IsClass)
            {
                Write(sink, component, MemoryMarshal.CreateSpan(ref entity, 1), MemoryMarshal.CreateSpan(ref value, 1));
                return;
            }
            using (Packer packer = Packer.Rent(sink))
            {
                component.WriteObject(packer, value);
                sink.Take(component, MemoryMarshal.CreateSpan(ref entity, 1), ref packer.First, packer.Size);
            }
        }

        public static void Write(IComponentSink sink, Component component, ReadOnlySpan<Entity> entities, ReadOnlySpan<T> values)
        {
            Arguments.RequireOneEach(entities, values.Length);
            T[] array = Borrow(values);
            try
            {
                if (component.IsFlat)
                {
                    sink.Take(component, entities, ref Raw.Byte(array, component.Places.Start), 0);
                    return;
                }
                using (Packer packer = Packer.Rent(sink))
                {
                    for (int at = 0; at < values.Length; at++) component.Write(packer, array, at);
                    sink.Take(component, entities, ref packer.First, packer.Size);
                }
            }
            finally
            {
                Return(array, values.Length);
            }
        }
    }

    /// <summary>Describes shapes to the library.</summary>
    static class Layouts
    {
        public static IntPtr Create(Component component)
        {
            using (var scratch = new Scratch())
            {
                scn_member[] members = Members(component.Record.Shape, scratch);
                for (int at = 0; component.IsFlat && at < members.Length; at++) members[at].offset = (UIntPtr)component.Record.Members[at].Offset;
                scn_struct_desc[] structs = component.NamedShapes.Where(each => each.Type == scn_type.Struct).Select(each => Struct(each, scratch)).ToArray();
                scn_enum_desc[] enums = component.NamedShapes.Where(each => each.Type == scn_type.Enum).Select(each => Enum(each, scratch)).ToArray();
                return Create(component.Names, scratch, new scn_layout_desc
                {
                    size = (UIntPtr)(component.IsFlat ? component.Places.Stride : 0),
                    members = scratch.Copy(members),
                    member_count = (UIntPtr)members.Length,
                    types = scratch.One(new scn_types
                    {
                        structs = scratch.Copy(structs),
                        struct_count = (UIntPtr)structs.Length,
                        enums = scratch.Copy(enums),
                        enum_count = (UIntPtr)enums.Length,
                    }),
                });
            }
        }

        public static IntPtr CreateEmpty(Names names)
        {
            using (var scratch = new Scratch()) return Create(names, scratch, new scn_layout_desc());
        }

        static IntPtr Create(Names names, Scratch scratch, scn_layout_desc desc)
        {
            desc.struct_size = Arguments.SizeOf<scn_layout_desc>();
            desc.name = scratch.Name(names.Present);
            desc.former_names = scratch.Names(names.Former);
            Errors.Check(C.scn_layout_create(ref desc, out IntPtr layout, out scn_error error), ref error);
            return layout;
        }

        static scn_member[] Members(Shape shape, Scratch scratch) =>
            shape.Fields.Select(field => new scn_member
            {
                name = scratch.Name(field.Names.Present),
                type = scratch.Name(field.Shape.ToString()),
                former_names = scratch.Names(field.Names.Former),
                default_value = field.Default == null ? IntPtr.Zero : scratch.One(PackedValues.ToValue(field.Shape, field.Default, scratch)),
            }).ToArray();

        static scn_struct_desc Struct(Shape shape, Scratch scratch) => new scn_struct_desc
        {
            name = scratch.Name(shape.Names.Present),
            former_names = scratch.Names(shape.Names.Former),
            members = scratch.Copy(Members(shape, scratch)),
            member_count = (UIntPtr)shape.Fields.Count,
        };

        static scn_enum_desc Enum(Shape shape, Scratch scratch) => new scn_enum_desc
        {
            name = scratch.Name(shape.Names.Present),
            former_names = scratch.Names(shape.Names.Former),
            enumerators = scratch.Copy(shape.Fields.Select(each => new scn_enumerator
            {
                name = scratch.Name(each.Names.Present),
                value = each.Number,
                former_names = scratch.Names(each.Names.Former),
            }).ToArray()),
            enumerator_count = (UIntPtr)shape.Fields.Count,
        };
    }
}
