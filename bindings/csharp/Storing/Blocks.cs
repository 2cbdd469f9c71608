using System;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using SceneDb.Native;

namespace SceneDb.Storing
{
    /// <summary>Knows the types that lie in memory as they are stored.</summary>
    static class Blocks
    {
        /// <summary>In the order of scn_type.</summary>
        static readonly Type[] Scalars =
        {
            typeof(bool), typeof(sbyte), typeof(short), typeof(int), typeof(long), typeof(byte),
            typeof(ushort), typeof(uint), typeof(ulong), typeof(float), typeof(double),
        };

        static readonly string[] Axes = { "xy", "xyz", "xyzw", "rgb", "rgba" };

        /// <summary>Null for any other type. An enum is its number here.</summary>
        public static Shape Of(Type type)
        {
            if (type == typeof(Entity)) return Shape.Simple(scn_type.Entity);
            if (type == typeof(TimeSpan)) return Shape.Simple(scn_type.I64);
            return Scalar(type) ?? (type.IsValueType && !type.IsPrimitive && !type.IsGenericType ? Vector(type) : null);
        }

        public static Shape OfFixedBuffer(FieldInfo field)
        {
            var buffer = field.GetCustomAttribute<FixedBufferAttribute>();
            return buffer == null ? null : Scalar(buffer.ElementType).Array(buffer.Length);
        }

        static Shape Scalar(Type type)
        {
            if (type == typeof(char)) return Shape.Simple(scn_type.U16);
            int index = Array.IndexOf(Scalars, type.IsEnum ? Enum.GetUnderlyingType(type) : type);
            return index < 0 ? null : Shape.Simple(scn_type.Bool + index);
        }

        /// <summary>Both m_X and X are the axis x.</summary>
        static string Axis(FieldInfo field) => Names.InSource(field).Split('_').Last().ToLowerInvariant();

        /// <summary>
        /// Vectors are known by the names of their fields, so that any engine's work. Other fields may overlap
        /// those, as the one that packs a Color32 does.
        /// </summary>
        static Shape Vector(Type type)
        {
            FieldInfo[] all = type.GetFields(Raw.Instance);
            if (all.Length < 2 || !all.All(each => each.FieldType.IsPrimitive && Scalar(each.FieldType) != null)) return null;
            if (all.Length == 16 && all.All(each => each.FieldType == typeof(float) && IsCell(Axis(each)))) return Shape.Simple(scn_type.Mat4);
            FieldInfo[] axes = all.Where(each => Axis(each).Length == 1).OrderBy(each => Raw.OffsetOf(type, each)).ToArray();
            if (!Axes.Contains(string.Concat(axes.Select(Axis))) || axes.Any(each => each.FieldType != axes[0].FieldType)) return null;
            Shape array = Scalar(axes[0].FieldType).Array(axes.Length);
            if (array.PlainSize != new Raw.Elements(type).Stride || axes.Any(each => each.IsNotSerialized)) return null;
            if (axes[0].FieldType != typeof(float)) return array;
            bool isRotation = axes.Length == 4 && type.Name.StartsWith("Quat", StringComparison.OrdinalIgnoreCase);
            return Shape.Simple(isRotation ? scn_type.Quat : scn_type.Vec2 + (axes.Length - 2));
        }

        static bool IsCell(string name) => name.Length == 3 && name[0] == 'm' && char.IsDigit(name[1]) && char.IsDigit(name[2]);

        /// <summary>Whether release 0.1 took the struct as a component. It stored the enums of those as numbers.</summary>
        public static bool IsFirstKindOfComponent(Type type) =>
            type.IsValueType && type.GetFields(Raw.Instance).All(field =>
                field.FieldType.IsValueType &&
                (field.IsNotSerialized || OfFixedBuffer(field) != null || field.FieldType == typeof(Entity) ||
                 (Scalar(field.FieldType) != null && field.FieldType != typeof(char)) || IsFloats(field.FieldType)));

        static bool IsFloats(Type type)
        {
            FieldInfo[] parts = type.GetFields(Raw.Instance);
            return new[] { 2, 3, 4, 16 }.Contains(parts.Length) && parts.All(each => each.FieldType == typeof(float));
        }
    }
}
