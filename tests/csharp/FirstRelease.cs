// The components in tests/frozen/0.2/csharp-0.1.scndb, which the binding of release 0.1 stored with this code.
using System.Numerics;
using SceneDb;

#pragma warning disable 649 // the members that are left out are stored as zeros

static class FirstRelease
{
    public enum Stage : byte { Idle, Active, Done }

    public struct Needs { public float hunger, thirst, sleep; }
    public struct Rect { public float x, y, width, height; }
    public struct Ground { public float x, z; }
    public struct Backwards { public float z, y, x; }
    public struct Quat { public float w, x, y, z; }
    public struct Tint { public float r, g, b, a; }
    public struct Weights { public float a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p; }

    public struct Body
    {
        public Needs needs;
        public Rect bounds;
        public Ground ground;
        public Backwards backwards;
        public Quat facing;
        public Tint tint;
        public Weights weights;
        public Vector3 position;
        public Stage stage;
        public int Level { get; set; }
    }

    public struct Poison { }
    public struct Timer<T> { public float left; }
    public struct Door { public struct State { public bool isOpen; } }

    public static readonly Body Hero = new Body
    {
        needs = { hunger = 1, thirst = 2, sleep = 3 }, bounds = { y = 4, height = 5 }, ground = { z = 6 }, backwards = { z = 7, x = 8 },
        facing = { w = 1 }, tint = { g = 0.5f }, weights = { b = 9, p = 10 }, position = new Vector3(11, 12, 13), stage = Stage.Done, Level = 14,
    };

    public static void Store(Transaction txn, Entity entity)
    {
        txn.Set(entity, Hero);
        txn.Set(entity, new Timer<Poison> { left = 15 });
        txn.Set(entity, new Door.State { isOpen = true });
    }
}
