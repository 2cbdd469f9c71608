// The codecs of a game's own structs and classes.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;

namespace SceneDb.Storing
{
    readonly struct Member
    {
        public readonly Codec Codec;
        public readonly int Offset;

        public Member(Codec codec, int offset)
        {
            Codec = codec;
            Offset = offset;
        }
    }

    /// <summary>
    /// A struct's or a class's members, stored as a struct. That has one more field for each registered
    /// subclass, which is null in all but that subclass's objects and holds the members that it adds. So the
    /// file chooses only among the game's own types, and adding a subclass is like adding a field.
    /// </summary>
    sealed unsafe class Record
    {
        public readonly Type Type;
        public readonly Shape Shape;
        public Member[] Members;
        public Record[] Subclasses = new Record[0];

        readonly bool hasConstructor;

        public Record(Type type, Names names)
        {
            Type = type;
            Shape = new Shape { Type = Native.scn_type.Struct, Names = names, Owner = type };
            hasConstructor = !type.IsAbstract && type.GetConstructor(Raw.Instance, null, Type.EmptyTypes, null) != null;
        }

        public void WriteMembers(Packer to, object holder, int offset)
        {
            foreach (Member each in Members) each.Codec.Write(to, holder, offset + each.Offset);
        }

        public void ReadMembers(Packer from, object holder, int offset)
        {
            foreach (Member each in Members) each.Codec.Read(from, holder, offset + each.Offset);
        }

        public void WriteObject(Packer to, object value, string label)
        {
            Record subclass = value.GetType() == Type ? null : SubclassOf(value.GetType(), label);
            to.Enter(value, label);
            WriteMembers(to, value, 0);
            foreach (Record each in Subclasses)
            {
                int optional = to.BeginSized();
                if (each == subclass)
                {
                    int part = to.BeginPart(each.Shape);
                    each.WriteMembers(to, value, 0);
                    to.EndPart(part);
                }
                to.EndSized(optional);
            }
            to.Leave();
        }

        Record SubclassOf(Type actual, string label)
        {
            foreach (Record each in Subclasses)
            {
                if (each.Type == actual) return each;
            }
            string name = Names.InFull(actual);
            throw new NotSupportedException(
                $"{label} holds a {name} in place of a {Names.InFull(Type)}; call StoredTypes.Register<{name}>() first");
        }

        public object ReadObject(Packer from, string label)
        {
            Record subclass = Subclasses.Length == 0 ? null : PeekSubclass(from);
            if (subclass == null && Type.IsAbstract)
                throw Errors.Make(Status.WrongType, $"{label} is stored as a kind of {Names.InFull(Type)} that is not registered");
            object value = (subclass ?? this).Create();
            ReadMembers(from, value, 0);
            foreach (Record each in Subclasses)
            {
                int size = from.ReadSize();
                if (each != subclass)
                {
                    from.Take(size);
                    continue;
                }
                from.EnterPart(each.Shape);
                each.ReadMembers(from, value, 0);
            }
            return value;
        }

        Record PeekSubclass(Packer from)
        {
            byte* start = from.Next;
            foreach (Member each in Members) from.SkipPart(each.Codec.Shape);
            int at = 0;
            while (at < Subclasses.Length && from.ReadSize() == 0) at++;
            from.Next = start;
            return at < Subclasses.Length ? Subclasses[at] : null;
        }

        /// <summary>The constructor gives the members that are not stored their values.</summary>
        object Create() => hasConstructor ? Activator.CreateInstance(Type, true) : System.Runtime.CompilerServices.RuntimeHelpers.GetUninitializedObject(Type);

        /// <summary>An instance whose members are the defaults, or null if the type says nothing about them.</summary>
        public object Prototype()
        {
            const BindingFlags Static = BindingFlags.Static | BindingFlags.Public | BindingFlags.NonPublic;
            if (Type.IsAbstract) return Subclasses.FirstOrDefault()?.Prototype();
            object given = Type.GetField("Default", Static)?.GetValue(null) ?? Type.GetProperty("Default", Static)?.GetValue(null);
            if (Type.IsInstanceOfType(given)) return given;
            return hasConstructor ? Create() : FromPrimaryConstructor();
        }

        /// <summary>A positional record has a Deconstruct with the parameters of that constructor.</summary>
        object FromPrimaryConstructor()
        {
            if (Type.GetMethod("PrintMembers", Raw.Instance) == null) return null;
            ConstructorInfo primary = Type.GetMethods(Raw.Instance | BindingFlags.DeclaredOnly).Where(each => each.Name == "Deconstruct")
                .Select(each => Type.GetConstructor(each.GetParameters().Select(part => part.ParameterType.GetElementType()).ToArray()))
                .FirstOrDefault(each => each != null);
            try
            {
                return primary?.Invoke(primary.GetParameters().Select(each => each.HasDefaultValue ? Type.Missing : null).ToArray());
            }
            catch (TargetInvocationException)
            {
                return null; // it refuses the zeros that it was given
            }
        }

        /// <summary>The fields that are stored, of `type` and its bases below `until`, the bases' first.</summary>
        public static IEnumerable<FieldInfo> FieldsOf(Type type, Type until = null)
        {
            if (type == null || type == until) return new FieldInfo[0];
            Names.RequireFieldsForProperties(type);
            return FieldsOf(type.BaseType, until).Concat(type.GetFields(Raw.Instance | BindingFlags.DeclaredOnly)
                .Where(each => !each.IsNotSerialized && !typeof(Delegate).IsAssignableFrom(each.FieldType)));
        }
    }

    sealed class StructCodec : Codec
    {
        readonly Record record;

        public StructCodec(Record record)
        {
            this.record = record;
            Shape = record.Shape;
        }

        public override void Write(Packer to, object holder, int offset)
        {
            int mark = to.BeginPart(Shape);
            record.WriteMembers(to, holder, offset);
            to.EndPart(mark);
        }

        public override void Read(Packer from, object holder, int offset)
        {
            from.EnterPart(Shape);
            record.ReadMembers(from, holder, offset);
        }
    }

    sealed class ClassCodec : ReferenceCodec
    {
        readonly Record record;
        readonly string label;

        public ClassCodec(Record record, string label)
        {
            this.record = record;
            this.label = label;
            Shape = record.Shape.Optional();
        }

        protected override void WriteObject(Packer to, object value)
        {
            int mark = to.BeginPart(record.Shape);
            record.WriteObject(to, value, label);
            to.EndPart(mark);
        }

        protected override object ReadObject(Packer from, object initial)
        {
            from.EnterPart(record.Shape);
            return record.ReadObject(from, label);
        }
    }
}
