using System;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using SceneDb.Native;

namespace SceneDb
{
    /// <summary>The name that a struct or a field is stored under, if it is not its own.</summary>
    public abstract class StoredNameAttribute : Attribute
    {
        internal StoredNameAttribute(string name) { Name = name; }

        public string Name { get; }

        /// <summary>What earlier versions of the game called it.</summary>
        public string[] FormerNames { get; set; }
    }

    [AttributeUsage(AttributeTargets.Struct)]
    public sealed class ComponentAttribute : StoredNameAttribute
    {
        public ComponentAttribute(string name = null) : base(name) { }
    }

    [AttributeUsage(AttributeTargets.Field)]
    public sealed class FieldAttribute : StoredNameAttribute
    {
        public FieldAttribute(string name = null) : base(name) { }
    }

    /// <summary>A struct's scn_layout, made at first use and kept for good.</summary>
    static class Layout<T> where T : struct
    {
        static readonly Lazy<IntPtr> layout = new Lazy<IntPtr>(Create);

        public static IntPtr Pointer => layout.Value;

        public static string Name => typeof(T).GetCustomAttribute<ComponentAttribute>()?.Name ?? typeof(T).Name;

        static byte[] BytesOf(T value) => MemoryMarshal.AsBytes(new Span<T>(new[] { value })).ToArray();

        // Marshal.OffsetOf describes a copy in which a bool takes four bytes. This finds the field in
        // the struct itself, by seeing which byte changes when it is set.
        static int OffsetOf(FieldInfo field)
        {
            object probe = default(T);
            field.SetValue(probe, Members.WithFirstByteSet(field.FieldType));
            return Array.FindIndex(BytesOf((T)probe), value => value != 0);
        }

        static scn_field Describe(FieldInfo field, Scratch scratch)
        {
            var stored = field.GetCustomAttribute<FieldAttribute>();
            var array = field.GetCustomAttribute<FixedBufferAttribute>();
            return new scn_field
            {
                name = scratch.Name(stored?.Name ?? Members.NameOf(field)),
                type = Members.TypeOf(array?.ElementType ?? field.FieldType, field),
                count = (uint)(array?.Length ?? 0),
                offset = (UIntPtr)OffsetOf(field),
                former_names = scratch.Names(stored?.FormerNames),
            };
        }

        static byte[] Defaults()
        {
            const BindingFlags Static = BindingFlags.Static | BindingFlags.Public | BindingFlags.NonPublic;
            object value = typeof(T).GetField("Default", Static)?.GetValue(null) ??
                           typeof(T).GetProperty("Default", Static)?.GetValue(null);
            return value is T ? BytesOf((T)value) : null;
        }

        static IntPtr Create()
        {
            FieldInfo[] fields = Members.Of(typeof(T));
            foreach (FieldInfo field in fields.Where(each => !each.FieldType.IsValueType))
                throw Members.Unsupported(field);
            using (var scratch = new Scratch())
            {
                scn_field[] stored = fields.Where(each => !each.IsNotSerialized)
                    .Select(each => Describe(each, scratch)).ToArray();
                var desc = new scn_layout_desc
                {
                    struct_size = Arguments.SizeOf<scn_layout_desc>(),
                    name = scratch.Name(Name),
                    size = (UIntPtr)BytesOf(default(T)).Length,
                    fields = scratch.Copy(stored),
                    field_count = (UIntPtr)stored.Length,
                    defaults = scratch.Copy(Defaults()),
                    former_names = scratch.Names(typeof(T).GetCustomAttribute<ComponentAttribute>()?.FormerNames),
                };
                Errors.Check(C.scn_layout_create(ref desc, out IntPtr made, out scn_error error), ref error);
                return made;
            }
        }
    }

    static class Members
    {
        /// <summary>In the order of scn_type.</summary>
        static readonly Type[] Scalars =
        {
            typeof(bool), typeof(sbyte), typeof(short), typeof(int), typeof(long), typeof(byte),
            typeof(ushort), typeof(uint), typeof(ulong), typeof(float), typeof(double),
        };

        public static FieldInfo[] Of(Type type) =>
            type.GetFields(BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic)
                .OrderBy(field => field.MetadataToken).ToArray();

        /// <summary>An automatic property's field has the property's name in angle brackets.</summary>
        public static string NameOf(FieldInfo field) =>
            field.Name[0] == '<' ? field.Name.Substring(1, field.Name.IndexOf('>') - 1) : field.Name;

        public static Exception Unsupported(FieldInfo field) =>
            new NotSupportedException(
                $"{field.DeclaringType.Name}.{NameOf(field)} is a {field.FieldType.Name}. A component struct " +
                "holds numbers, vectors and entities; use GetField and SetField for strings and lists.");

        /// <summary>Vectors are known by their shape, so Unity's and Godot's own types work.</summary>
        public static scn_type TypeOf(Type type, FieldInfo field)
        {
            int scalar = Array.IndexOf(Scalars, type.IsEnum ? Enum.GetUnderlyingType(type) : type);
            if (scalar >= 0) return scn_type.Bool + scalar;
            if (type == typeof(Entity)) return scn_type.Entity;
            FieldInfo[] parts = Of(type);
            switch (parts.All(part => part.FieldType == typeof(float)) ? parts.Length : 0)
            {
                case 2: return scn_type.Vec2;
                case 3: return scn_type.Vec3;
                case 4: return type.Name.StartsWith("Quat", StringComparison.OrdinalIgnoreCase) ? scn_type.Quat : scn_type.Vec4;
                case 16: return scn_type.Mat4;
                default: throw Unsupported(field);
            }
        }

        public static object WithFirstByteSet(Type type)
        {
            if (type == typeof(float)) return BitConverter.Int32BitsToSingle(0x3F800001);
            if (type == typeof(double)) return BitConverter.Int64BitsToDouble(0x3FF0000000000001);
            if (type.IsEnum) return Enum.ToObject(type, 1);
            if (type.IsPrimitive) return Convert.ChangeType(1, type);
            object value = Activator.CreateInstance(type);
            foreach (FieldInfo part in Of(type)) part.SetValue(value, WithFirstByteSet(part.FieldType));
            return value;
        }
    }
}
