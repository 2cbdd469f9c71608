using System;
using System.Numerics;

namespace SceneDb
{
    /// <summary>An entity's id. It is never reused, so it may be kept and stored.</summary>
    public readonly struct Entity : IEquatable<Entity>
    {
        public static readonly Entity None = new Entity(0);

        /// <summary>The two forests, which stand wherever a parent does.</summary>
        public static readonly Entity Scene = new Entity(1UL << 53), Shelf = new Entity((1UL << 53) + 1);

        public readonly ulong Id;

        public Entity(ulong id) { Id = id; }

        public bool Equals(Entity other) => Id == other.Id;
        public override bool Equals(object other) => other is Entity && Equals((Entity)other);
        public override int GetHashCode() => Id.GetHashCode();
        public override string ToString() => "@" + Id;
        public static bool operator ==(Entity a, Entity b) => a.Id == b.Id;
        public static bool operator !=(Entity a, Entity b) => a.Id != b.Id;
    }

    /// <summary>A game's own identifier for an entity: a number or a string.</summary>
    public readonly struct Key
    {
        public readonly long Number;

        /// <summary>Null for a number.</summary>
        public readonly string Text;

        internal Key(long number, string text)
        {
            Number = number;
            Text = text;
        }

        public static implicit operator Key(long number) => new Key(number, null);

        public static implicit operator Key(string text) =>
            new Key(0, text ?? throw new ArgumentNullException(nameof(text)));

        public override string ToString() => Text ?? Number.ToString();
    }

    /// <summary>The built-in local transform: scale, then rotate, then move.</summary>
    public struct Transform
    {
        public static readonly Transform Default = At(Vector3.Zero);

        [Field("position")] public Vector3 Position;
        [Field("scale")] public float Scale;
        [Field("rotation")] public Quaternion Rotation;

        public static Transform At(Vector3 position) =>
            new Transform { Position = position, Scale = 1, Rotation = Quaternion.Identity };
    }

    /// <summary>What a destroy may do beyond its matches.</summary>
    [Flags]
    public enum DestroyOptions : uint
    {
        None = 0,
        Tree = 1,
        WithGroups = 2,
        Unlink = 4,
        KeepChildren = 8,
    }
}
