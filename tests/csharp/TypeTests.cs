// A game's own types, through transactions and batches.
using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using System.Numerics;
using System.Reflection;
using System.Runtime.InteropServices;
using SceneDb;

#pragma warning disable 67, 414, 649 // some members are only ever stored

static class TypeTests
{
    public enum Rank : byte { Novice = 1, Master = 200, Teacher = Master }
    public enum Wide : long { Low = -5, High = 7 }
    [Flags] public enum Traits : ulong { Brave = 1, Last = 1UL << 63 }

    struct Vector2Int { public int m_X, m_Y; }
    struct Color { public float r, g, b, a; }
    struct Vector3d { public double X, Y, Z; }
    struct Nothing { }

    [StructLayout(LayoutKind.Explicit)]
    struct Color32
    {
        [FieldOffset(0)] int rgba;
        [FieldOffset(0)] public byte r;
        [FieldOffset(1)] public byte g;
        [FieldOffset(2)] public byte b;
        [FieldOffset(3)] public byte a;
    }

    struct Slot
    {
        public byte Index;
        public string Label;
        public double? Weight;
    }

    class Item
    {
        public string Id;
        public int Count = 1;
    }

    class Named
    {
        readonly string secret;

        protected Named(string secret) { this.secret = secret; }
    }

    sealed class Hero : Named
    {
        public Hero(string secret) : base(secret) { }

        public string Name { get; set; }
        [Field("level")] public int Level { get; private set; } = 3;
        public bool Alive;
        public char Glyph;
        public Rank Rank;
        public Wide Wide;
        public Traits Traits;
        public Rank? Next;
        public int? Age;
        public Slot? Hand;
        public Entity? Maker;
        public Guid Guid;
        public DateTime Born, Local;
        public DateTimeOffset Seen;
        public TimeSpan Played;
        public decimal Gold;
        public Vector3 Position;
        public Matrix4x4 Pose;
        public Vector2Int Cell;
        public Vector3d Far;
        public Color Tint;
        public Color32 Hair;
        public Nothing Nothing;
        public Slot Slot;
        public ValueTuple<int, string> Pair;
        public Item Held;
        public byte[] Portrait;
        public string[] Titles;
        public Slot[] Slots;
        public float?[] Scores;
        public int[][] Jagged;
        public short[,] Tiles;
        public string[,,] Cube;
        public List<Item> Bag;
        public List<Nothing> Nothings;
        public IReadOnlyList<int> Fixed;
        public HashSet<string> Known;
        public HashSet<Rank> Ranks;
        public SortedSet<int> Sorted;
        public Queue<int> Queue;
        public Stack<string> Stack;
        public LinkedList<long> Linked;
        public Dictionary<string, List<Item>> Chests;
        public Dictionary<Rank, int> ByRank;
        public Dictionary<Guid, bool> ByGuid;
        public Dictionary<Vector2Int, Item> Ground;
        public SortedDictionary<int, string> Pages;
        public SortedList<string, int> Listed;
    }

    static Hero FullHero() => new Hero("ß")
    {
        Name = "Zoë 😀" + new string('x', 20000), Alive = true, Glyph = '\ud83d', Rank = Rank.Master, Wide = Wide.Low,
        Traits = Traits.Brave | Traits.Last, Next = Rank.Novice, Age = 0, Hand = new Slot { Label = "", Weight = 0 },
        Guid = Guid.Parse("01234567-89ab-cdef-0123-456789abcdef"), Born = new DateTime(638000000001234567, DateTimeKind.Utc),
        Local = new DateTime(2020, 1, 2, 3, 4, 5, DateTimeKind.Local), Seen = new DateTimeOffset(2020, 1, 2, 3, 4, 5, TimeSpan.FromHours(-3)),
        Played = TimeSpan.MinValue, Gold = -79228162514264.337593543950335m, Position = new Vector3(1, 2, 3), Pose = Matrix4x4.CreateTranslation(4, 5, 6),
        Cell = new Vector2Int { m_X = -1, m_Y = 2 }, Far = new Vector3d { Z = 0.1 }, Tint = new Color { g = 0.5f }, Hair = new Color32 { r = 1, a = 255 },
        Slot = new Slot { Index = 9, Label = "a\0b" }, Pair = new ValueTuple<int, string>(4, "four"), Held = new Item { Id = "torch" },
        Portrait = new byte[] { 0, 255 }, Titles = new[] { "", null, "sir" }, Slots = new[] { new Slot(), new Slot { Weight = 2 } },
        Scores = new float?[] { null, 1.5f }, Jagged = new[] { new int[0], null, new[] { 1, 2 } }, Tiles = new short[,] { { 1, 2, 3 }, { 4, 5, 6 } },
        Cube = new[,,] { { { "a" }, { "b" } }, { { null }, { "d" } } },
        Bag = Enumerable.Range(0, 100).Select(at => at == 5 ? null : new Item { Id = $"i{at % 7}", Count = at }).ToList(),
        Nothings = new List<Nothing> { new Nothing(), new Nothing() }, Fixed = new[] { 7, 8 }, Known = new HashSet<string> { "b", null, "a" },
        Ranks = new HashSet<Rank> { Rank.Novice }, Sorted = new SortedSet<int> { 3, 1 }, Queue = new Queue<int>(new[] { 1, 2, 3 }),
        Stack = new Stack<string>(new[] { "low", "top" }), Linked = new LinkedList<long>(new[] { 5L, 6 }),
        Chests = new Dictionary<string, List<Item>> { [""] = null, ["a"] = new List<Item>(), ["é"] = new List<Item> { new Item() } },
        ByRank = new Dictionary<Rank, int> { [Rank.Master] = 2 }, ByGuid = new Dictionary<Guid, bool> { [Guid.Empty] = true },
        Ground = new Dictionary<Vector2Int, Item> { [new Vector2Int { m_Y = 3 }] = new Item { Id = "coin" } },
        Pages = new SortedDictionary<int, string> { [2] = "two", [-1] = null }, Listed = new SortedList<string, int> { ["x"] = 1 },
    };

    /// <summary>All that a value holds, found by plain reflection.</summary>
    public static string Dump(object value)
    {
        if (value == null) return "null";
        if (value is DateTime || value is DateTimeOffset) return $"{value:O}";
        if (value is string || value is IFormattable || value.GetType().IsPrimitive) return $"{value.GetType().Name} '{value}'";
        if (value is IEnumerable items)
        {
            string lengths = value is Array array ? string.Join("x", Enumerable.Range(0, array.Rank).Select(array.GetLength)) : "";
            return $"{value.GetType().Name}{lengths}[{string.Join(", ", items.Cast<object>().Select(Dump))}]";
        }
        var fields = new List<FieldInfo>();
        for (Type type = value.GetType(); type != null; type = type.BaseType)
            fields.AddRange(type.GetFields(BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.DeclaredOnly));
        return $"{value.GetType().Name}{{{string.Join(", ", fields.Select(each => $"{each.Name}: {Dump(each.GetValue(value))}"))}}}";
    }

    /// <summary>Through a transaction and through a batch, and back in each way.</summary>
    public static T RoundTrip<T>(Database db, T value)
    {
        db.Change(txn => txn.Set("direct", value));
        db.Record(batch => batch.Set("batched", value));
        using (Transaction txn = db.Read())
        {
            foreach (T loaded in txn.Each<T>().Select(each => each.Value).Append(txn.Get<T>("direct"))) Assert.Equal(Dump(value), Dump(loaded));
            Assert.Equal(2, txn.Each<T>().Count());
            return txn.Get<T>("batched");
        }
    }

    public static void EveryKindOfMemberComesBack(Database db)
    {
        Hero hero = FullHero();
        RoundTrip(db, hero);
        Assert.True(hero.Known.Remove("b") && hero.Ranks.Remove(Rank.Novice));
        RoundTrip(db, hero);
        RoundTrip(db, new Hero(null));
        RoundTrip(db, new Slot { Label = "struct", Weight = -1 });
        db.Check();
    }

    public static void MembersAreStoredSoThatAShellCanReadThem(Database db)
    {
        RoundTrip(db, FullHero());
        using (Transaction txn = db.Read())
        {
            Dictionary<string, string> types = txn.GetSchema("Hero").Fields.ToDictionary(each => each.Name, each => each.Type);
            Assert.Equal(
                new[] { "i32", "Rank", "u64", "string", "i64", "vec3", "mat4", "i32[2]", "f64[3]", "vec4", "u8[4]", "bytes?", "Item?[]?", "map<Rank, i32>?" },
                "level Rank Traits Guid Played Position Pose Cell Far Tint Hair Portrait Bag ByRank".Split(' ').Select(name => types[name]));
            Row row = txn.Execute("find [Hero.Held.Id = \"torch\" and Hero.Rank = \"Teacher\"] select Hero.Bag[9].Id, len(Hero.Bag), Hero.Born")[0];
            Assert.Equal(new object[] { "i2", 100L, "2022-09-28T22:13:20.1234567Z" }, new[] { row[0], row[1], row[2] });
        }
        Assert.Equal("Zoë", db.Execute("sql select substr(Name, 1, 3) from c_Hero")[0][0]);
    }

    public static void FieldsTakeAndGiveTheSameTypes(Database db)
    {
        Hero hero = FullHero();
        db.Change(txn =>
        {
            Entity entity = txn.Set(1, new Hero(null));
            foreach (FieldInfo field in typeof(Hero).GetFields())
            {
                txn.SetField(entity, "Hero", field.Name, field.GetValue(hero));
                MethodInfo get = typeof(Transaction).GetMethods().Single(each => each.Name == "GetField" && each.IsGenericMethod);
                object got = get.MakeGenericMethod(field.FieldType).Invoke(txn, new object[] { entity, "Hero", field.Name, new object[0] });
                Assert.Equal(Dump(field.GetValue(hero)), Dump(got));
                Assert.Equal(Dump(field.GetValue(hero)), Dump(field.GetValue(txn.Get<Hero>(entity))));
            }
            txn.SetFieldAt(entity, "Hero", "Bag", new object[] { 1, "Count" }, 50);
            txn.RemoveFieldAt(entity, "Hero", "Bag", 0);
            Assert.Equal(50, txn.GetField<Item>(entity, "Hero", "Bag", 0).Count);
            Assert.Equal(new[] { 1.0, 2, 3 }, txn.GetField<double[]>(entity, "Hero", "Position"));
            Assert.Fails(Status.OutOfRange, () => txn.GetField<uint[]>(entity, "Hero", "Cell"));
            Assert.Fails(Status.WrongType, () => txn.GetField<Vector2>(entity, "Hero", "Position"));
            txn.SetMeta("held", hero.Held);
            Assert.Equal("torch", txn.GetMeta<Item>("held").Id);
        });
    }

    public static void BytesFitAListOfBytesAndComeBackUnboxed(Database db)
    {
        db.Execute("component Map { tiles: u8[], tint: u8[2], heights: f32[] }");
        db.Record(batch => batch.SetField(batch.Key(1), "Map", "tint", new byte[] { 3, 4 }));
        db.Change(txn =>
        {
            Entity map = txn.FindKey(1);
            txn.SetField(map, "Map", "tiles", new byte[] { 1, 2 });
            txn.SetField(map, "Map", "heights", new float[100000]);
            Assert.Fails(Status.WrongType, () => txn.SetField(map, "Map", "tint", new byte[3]));
            Assert.Equal(new byte[] { 1, 2, 3, 4 }, txn.GetField<byte[]>(map, "Map", "tiles").Concat(txn.GetField<byte[]>(map, "Map", "tint")));
            Assert.True(Assert.Garbage(() => txn.GetField<float[]>(map, "Map", "heights")) < 450000);
        });
    }

    sealed class Cached
    {
        [NonSerialized] public List<int> Cache = new List<int> { 1 };
        [NonSerialized] public IntPtr Handle;
        public Dictionary<string, int> Words = new Dictionary<string, int>(StringComparer.OrdinalIgnoreCase);
        public Slot? Slot = new Slot { Label = "initial" };

        public event Action Changed;
    }

    struct WithView
    {
        public int Hp;
        [NonSerialized] public object View;
    }

    public static void TheConstructorSetsWhatIsNotStored(Database db)
    {
        var cached = new Cached { Cache = null, Slot = null };
        cached.Words["Ale"] = 1;
        cached.Changed += () => { };
        db.Change(txn =>
        {
            Entity entity = txn.Set(1, cached);
            txn.Set(entity, new WithView { Hp = 2, View = db });
            Cached loaded = txn.Get<Cached>(entity);
            Assert.Equal(new[] { 1, 1, 2 }, new[] { loaded.Cache.Single(), loaded.Words["ALE"], txn.Get<WithView>(entity).Hp });
            Assert.Equal(null, loaded.Slot.GetValueOrDefault().Label);
            Assert.Equal(new[] { "Words", "Slot" }, txn.GetSchema("Cached").Fields.Select(each => each.Name));
            Assert.True(!txn.TryGet(txn.Create(), out loaded) && loaded == null && txn.Has<Cached>(entity) && !txn.Has<Item>(entity));
        });
    }

    sealed class Node
    {
        public List<Node> Children = new List<Node>();
        public Node Parent;
    }

    sealed class Holding<T> { public T Value; }

    sealed class Inventory : List<Item> { }

    public static void WhatCannotBeStoredIsNamed(Database db)
    {
        var root = new Node { Children = { new Node { Children = { new Node() } } } };
        RoundTrip(db, root);
        using (Batch batch = db.CreateBatch())
        {
            root.Children[0].Parent = root;
            Assert.Contains("cycle", Assert.Fails(Status.Cycle, () => batch.Set(1, root)));
            var chain = new Node();
            for (int count = 0; count < 100000; count++) chain = new Node { Parent = chain };
            Assert.Contains("Node.", Assert.Fails(Status.Limit, () => batch.Set(1, chain)));
            Assert.Contains("Item.Id", Assert.Fails(Status.Invalid, () => batch.Set(1, new Item { Id = "\ude00x" })));
            Assert.Contains(">.Value is a System.Object", Assert.Throws<NotSupportedException>(batch.Define<Holding<object>>));
            Assert.Contains("System.IntPtr", Assert.Throws<NotSupportedException>(batch.Define<Holding<IntPtr>>));
            Assert.Contains("System.Random", Assert.Throws<NotSupportedException>(batch.Define<Holding<Random>>));
            Assert.Contains("List<", Assert.Throws<NotSupportedException>(batch.Define<Holding<Inventory>>));
            Assert.Contains("KeyRef", Assert.Throws<NotSupportedException>(batch.Define<Holding<Key>>));
            Assert.Throws<NotSupportedException>(batch.Define<List<Item>>);
            Assert.Throws<ArgumentNullException>(() => batch.Set<Item>(1, null));
            batch.Clear();
            batch.Set(1, new Item { Id = "cut \ud83d" });
            batch.Submit().Wait();
        }
        db.Change(txn => Assert.Equal("cut ", txn.Get<Item>(1).Id));
    }

    interface IEffect { }
    sealed class Burn : IEffect { public float Heat; }
    sealed class Stun : IEffect { }

    abstract class Gear { public string Id = "gear"; }
    class Weapon : Gear { public int Damage; }
    sealed class Wand : Weapon { public IEffect Effect; public List<Gear> Attached; }
    sealed class Cloak : Gear { }

    public static void ASubclassComesBackIfItIsRegistered(Database db)
    {
        StoredTypes.Register<Weapon>();
        var gear = new Holding<List<Gear>> { Value = new List<Gear> { new Weapon { Damage = 4 }, null } };
        RoundTrip(db, gear);
        gear.Value.Add(new Wand { Id = "oak", Damage = 2, Effect = new Burn { Heat = 3 }, Attached = new List<Gear> { new Wand { Effect = new Stun() } } });
        Assert.Contains("Register<TypeTests.Wand>", Assert.Throws<NotSupportedException>(() => RoundTrip(db, gear)));
        foreach (Type each in new[] { typeof(Wand), typeof(Burn), typeof(Stun) }) StoredTypes.Register(each);
        RoundTrip(db, gear);
        RoundTrip(db, gear.Value[2]);
        Assert.Equal(3f, db.Execute("find [Gear.Id = \"oak\"] select Gear.AsWand.Effect.AsBurn.Heat")[0][0]);

        // The file names a class that exists, but the game has not registered it.
        db.Execute("struct `Cloak as Gear` { x: i32 }; component Gear { AsCloak: `Cloak as Gear`? }");
        db.Execute("set [Gear] Gear.AsWand = null, Gear.AsCloak = {}");
        db.Change(txn => Assert.Contains("not registered", Assert.Fails(Status.WrongType, () => txn.Get<Gear>("direct"))));
    }

    sealed class Hunter
    {
        public KeyRef Prey;
        public Dictionary<KeyRef, int> Grudges = new Dictionary<KeyRef, int>();
    }

    public static void AKeyRefFollowsItsKey(Database db)
    {
        db.Record(batch =>
        {
            batch.Set(1, new Hunter { Prey = "boss", Grudges = { ["dead"] = 1, ["gone"] = 1, [0] = 2 } });
            batch.Set("boss", new Hunter { Prey = 0 });
            batch.Set(0, new Hunter());
        });
        db.Change(txn =>
        {
            Assert.Equal(new KeyRef[] { "boss", 0, KeyRef.None }, txn.Each<Hunter>().Select(each => each.Value.Prey));
            Assert.Equal(new KeyRef[] { KeyRef.None, 0 }, txn.Get<Hunter>(1).Grudges.Keys);
            Assert.Equal("Prey", txn.GetReferrers(txn.FindKey("boss")).Single().Field);
            txn.Set(2, new Hunter { Prey = "boss" });
            Assert.Equal(2, txn.Each<Hunter>(new Query("[Hunter.Prey = $prey]").Bind("prey", (KeyRef)"boss")).Count());
            txn.Destroy(txn.FindKey("boss"));
            Assert.Equal(KeyRef.None, txn.Get<Hunter>(1).Prey);
            Assert.Contains("key later", Assert.Fails(Status.NotFound, () => txn.Set(3, new Hunter { Prey = "later" })));
            Assert.Equal(Entity.None, txn.FindKey(3));
        });
    }

    sealed class Character
    {
        public List<Item> Bag = new List<Item> { new Item { Id = "épée" }, new Item() };
        public Dictionary<string, Slot> Slots = new Dictionary<string, Slot> { ["hand"] = new Slot() };
        public HashSet<string> Known = new HashSet<string> { "ale" };
        public HashSet<Rank> Ranks = new HashSet<Rank> { Rank.Novice, Rank.Master };
        public KeyRef Friend = "npc1";
        public Guid Guid;
    }

    public static void AnAutosaveMakesNoGarbageAndSurvivesCollections(Database db)
    {
        Dictionary<string, Character> world = Enumerable.Range(0, 5000).ToDictionary(at => $"npc{at}", at => new Character());
        using (Batch batch = db.CreateBatch())
        {
            Action save = () =>
            {
                foreach (KeyValuePair<string, Character> each in world) batch.AddTag(batch.Set(each.Key, each.Value), "npc");
                batch.Submit().Wait();
            };
            long garbage = Assert.Garbage(save);
            // Mono's reflection and formatting allocate by themselves.
            if (Type.GetType("Mono.Runtime") == null) Assert.True(garbage < 16384);
            var stop = new System.Threading.ManualResetEventSlim();
            var collector = System.Threading.Tasks.Task.Run(() => { while (!stop.Wait(1)) GC.Collect(0); });
            save();
            using (Transaction txn = db.Read())
                Assert.Equal(new[] { Dump(new Character()) }, txn.Each<Character>().ToList().Select(each => Dump(each.Value)).Distinct());
            stop.Set();
            collector.Wait();
        }
    }
}
