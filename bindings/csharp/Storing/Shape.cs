using System.Collections.Generic;
using System.Linq;
using SceneDb.Native;

namespace SceneDb.Storing
{
    /// <summary>A stored type.</summary>
    sealed class Shape
    {
        public static readonly Shape String = Simple(scn_type.String), Bytes = Simple(scn_type.Bytes);

        public scn_type Type;

        /// <summary>The size that all its values have, or 0.</summary>
        public int PlainSize;

        /// <summary>Of an array or a vector; 0 for a list.</summary>
        public int Count;

        public Shape Key, Element;

        /// <summary>These three are for a struct or an enum.</summary>
        public Names Names;
        public System.Type Owner;
        public readonly List<ShapeField> Fields = new List<ShapeField>();

        public static Shape Simple(scn_type type)
        {
            var shape = new Shape { Type = type };
            if (type != scn_type.String && type != scn_type.Bytes) shape.PlainSize = (int)C.scn_type_size(type);
            if (type < scn_type.Vec2 || type > scn_type.Mat4) return shape;
            shape.Element = Simple(scn_type.F32);
            shape.Count = shape.PlainSize / sizeof(float);
            return shape;
        }

        public Shape Array(int count) => new Shape { Type = scn_type.Array, Element = this, Count = count, PlainSize = count * PlainSize };
        public Shape List() => Array(0);
        public Shape Optional() => new Shape { Type = scn_type.Optional, Element = this };

        /// <summary>Call it once a struct has all its fields.</summary>
        public void Measure() => PlainSize = Fields.All(each => each.Shape.PlainSize != 0) ? Fields.Sum(each => each.Shape.PlainSize) : 0;

        public bool IsInteger => Type >= scn_type.I8 && Type <= scn_type.U64;
        public bool IsSigned => Type >= scn_type.I8 && Type <= scn_type.I64;
        public bool HoldsEnum => Type == scn_type.Enum || Key?.HoldsEnum == true || Element?.HoldsEnum == true;
        public bool CanBeKey => IsInteger || Type == scn_type.String || Type == scn_type.Enum || Type == scn_type.Entity;

        /// <summary>As the language spells it.</summary>
        public override string ToString()
        {
            switch (Type)
            {
                case scn_type.Array: return Count == 0 ? $"{Element}[]" : $"{Element}[{Count}]";
                case scn_type.Map: return $"map<{Key}, {Element}>";
                case scn_type.Optional: return $"{Element}?";
                case scn_type.Struct:
                case scn_type.Enum: return "`" + Names.Present.Replace("`", "``") + "`";
                default: return Text.Read(C.scn_type_name(Type));
            }
        }
    }

    /// <summary>A struct's field or an enum's member.</summary>
    sealed class ShapeField
    {
        public Names Names;
        public Shape Shape;
        public int Number;

        /// <summary>A packed part; null for the library's own default.</summary>
        public byte[] Default;
    }
}
