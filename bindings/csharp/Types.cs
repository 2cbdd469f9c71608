using System;
using System.Numerics;
#if SCENEDB_RENAME_TRANSFORM
using Transform = SceneDb.SceneTransform;
#endif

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
    public readonly struct Key : IEquatable<Key>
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

        public bool Equals(Key other) => Number == other.Number && Text == other.Text;
        public override bool Equals(object other) => other is Key && Equals((Key)other);
        public override int GetHashCode() => Text?.GetHashCode() ?? Number.GetHashCode();
        public override string ToString() => Text ?? Number.ToString();
    }

    /// <summary>
    /// A member that refers to another of the game's objects by its key. It is stored as a reference to that
    /// key's entity, and comes back as None if that has been destroyed, or if a batch found none.
    /// </summary>
    public readonly struct KeyRef : IEquatable<KeyRef>
    {
        public static readonly KeyRef None = default(KeyRef);

        readonly string text;
        readonly long number;
        readonly bool isSet;

        public KeyRef(Key key)
        {
            text = key.Text;
            number = key.Number;
            isSet = true;
        }

        /// <summary>Null for None.</summary>
        public Key? Key => isSet ? new Key(number, text) : (Key?)null;

        public static implicit operator KeyRef(Key key) => new KeyRef(key);
        public static implicit operator KeyRef(long number) => new KeyRef(number);
        public static implicit operator KeyRef(string text) => text == null ? None : new KeyRef(text);

        public bool Equals(KeyRef other) => isSet == other.isSet && number == other.number && text == other.text;
        public override bool Equals(object other) => other is KeyRef && Equals((KeyRef)other);
        public override int GetHashCode() => Key.GetHashCode();
        public override string ToString() => Key?.ToString() ?? "none";
        public static bool operator ==(KeyRef a, KeyRef b) => a.Equals(b);
        public static bool operator !=(KeyRef a, KeyRef b) => !a.Equals(b);
    }

    /// <summary>The built-in local transform: scale, then rotate, then move.</summary>
#if SCENEDB_RENAME_TRANSFORM // for an engine that has a Transform of its own
    [Component("Transform")]
    public struct SceneTransform
#else
    public struct Transform
#endif
    {
        public static readonly Transform Default = At(Vector3.Zero);

        [Field("position")] public Vector3 Position;
        [Field("scale")] public float Scale;
        [Field("rotation")] public Quaternion Rotation;

        public static Transform At(Vector3 position) =>
            new Transform { Position = position, Scale = 1, Rotation = Quaternion.Identity };
    }

    /// <summary>Hears how far a long call has come, and returns false to cancel it. `total` is 0 if it is not known.</summary>
    public delegate bool ProgressReport(ulong done, ulong total);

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
