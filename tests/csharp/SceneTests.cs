using System;
using System.Linq;
using System.Numerics;
using SceneDb;

#pragma warning disable 649 // some fields are only ever read from the file

struct Health { public int hp; }

enum Mood : byte { Calm, Angry = 200 }

struct EngineVector { public float x, y, z; }

unsafe struct Everything
{
    public static Everything Default => new Everything { Level = 3 };

    public bool awake;
    public Mood mood;
    public short small;
    public ulong huge;
    public double exact;
    public EngineVector heading;
    public Quaternion turn;
    public Entity target;
    public fixed int slots[3];
    [NonSerialized] public int cached;

    public int Level { get; set; }
}

[Component("Health")]
struct PatchedHealth
{
    public static readonly PatchedHealth Default = new PatchedHealth { armor = 0.5f };

    [Field(FormerNames = new[] { "hp" })] public long health;
    public float armor;
}

static class SceneTests
{
    public static void TheHierarchyKeepsItsOrder(Database db)
    {
        using (Transaction txn = db.Write())
        {
            Entity room = txn.Create("Rüm 😀");
            var doors = new Entity[100];
            txn.Create(doors, room, doors.Select((door, at) => $"Door ({at})").ToArray());
            txn.Attach(room, doors[99], position: 0);
            Assert.Equal(doors.Skip(99).Concat(doors.Take(99)), txn.GetChildren(room));
            Assert.Equal(doors[7], txn.FindPath("Door (7)", room));
            Assert.Equal("/\"Rüm 😀\"/\"Door (7)\"", txn.GetLocator(doors[7]));
            Assert.Equal(room, txn.GetParent(doors[0]));
            Assert.Equal(Entity.None, txn.GetParent(room));
            Assert.Equal(Entity.None, txn.FindPath("/Nowhere"));
            Assert.Fails(Status.Cycle, () => txn.Attach(doors[0], room));
            txn.SetName(room, new string('x', 500));
            Assert.Equal(501, txn.GetLocator(room).Length);
            txn.DestroyTree(room);
            Assert.Fails(Status.NotFound, () => txn.GetParent(room));
        }
    }

    public static void KeysTagsAndFlags(Database db)
    {
        using (Transaction txn = db.Write())
        {
            Entity boss = txn.Create(), door = txn.Create();
            txn.SetKey(boss, -7);
            txn.SetKey(door, "gate");
            Assert.Equal(new[] { boss, door, Entity.None }, new Key[] { -7, "gate", 8 }.Select(txn.FindKey));
            Assert.Equal("gate", txn.GetKey(door)?.Text);
            Assert.Equal(null, txn.GetKey(txn.Create()));
            txn.AddTag(boss, "enemy.boss");
            Assert.True(txn.HasTag(boss, "enemy") && !txn.HasTag(boss, "enemy", exact: true));
            Assert.Equal(new[] { "enemy.boss" }, txn.GetTags(boss));
            Assert.True(txn.RemoveTag(boss, "enemy") && !txn.RemoveTag(boss, "enemy"));
            txn.SetEnabled(boss, false);
            txn.SetStatic(door, true);
            Assert.True(!txn.IsEnabled(boss) && txn.IsEnabled(door) && txn.IsStatic(door) && !txn.IsStatic(boss));
        }
    }

    public static void AGroupIsDestroyedWholeOrNotAtAll(Database db)
    {
        using (Transaction txn = db.Write())
        {
            Entity turret = txn.Create("Turret");
            txn.Create("Barrel", turret);
            Entity copy = txn.Instantiate(txn.CreatePrefab(turret));
            Entity[] group = txn.GetGroup(copy);
            Assert.Equal(new[] { "Turret", "Barrel" }, group.Select(txn.GetName));
            Assert.True(Assert.Fails(Status.SplitsGroup, () => txn.DestroyMany(new[] { group[1] })).Message.Contains("Barrel"));
            Assert.Equal(2UL, txn.DestroyMany(new[] { copy }, DestroyOptions.WithGroups));
        }
    }

    public static unsafe void EveryKindOfMemberComesBack(Database db)
    {
        using (Transaction txn = db.Write())
        {
            Entity entity = txn.Create();
            Assert.True(!txn.TryGet(entity, out Everything absent) && absent.Level == 3);
            var sent = new Everything
            {
                awake = true, mood = Mood.Angry, small = -2, huge = ulong.MaxValue, exact = 0.1,
                heading = new EngineVector { z = 4 }, turn = Quaternion.Identity, target = entity, cached = 9, Level = 5,
            };
            sent.slots[2] = 6;
            txn.Set(entity, sent);
            Everything got = txn.Get<Everything>(entity);
            Assert.True(got.awake && got.huge == ulong.MaxValue && got.slots[2] == 6 && got.cached == 0);
            string[] fields = { "awake", "mood", "small", "huge", "exact", "heading", "turn", "target", "slots", "Level" };
            Assert.Equal(
                new object[] { true, 200L, -2L, ulong.MaxValue, 0.1, new[] { 0f, 0, 4 }, new[] { 0f, 0, 0, 1 }, entity, new[] { 0L, 0, 6 }, 5L },
                fields.Select(field => txn.GetField(entity, "Everything", field)));
            Assert.True(txn.Remove<Everything>(entity) && !txn.Remove<Everything>(entity));
        }
    }

    public static void AnOldSaveLoadsAfterAPatch(Database db)
    {
        using (Transaction txn = db.Write())
        {
            Entity hero = txn.Create();
            txn.Set(hero, new Health { hp = 40 });
            PatchedHealth patched = txn.Get<PatchedHealth>(hero);
            Assert.True(patched.health == 40 && patched.armor == 0.5f);
            txn.Set(hero, new PatchedHealth { health = 41, armor = 2 });
            txn.Set(hero, new Health { hp = txn.Get<Health>(hero).hp + 1 });
            Assert.Equal(new PatchedHealth { health = 42, armor = 2 }, txn.Get<PatchedHealth>(hero));
        }
    }

    public static void WorldTransformsCompose(Database db)
    {
        using (Transaction txn = db.Write())
        {
            Entity parent = txn.Create(), child = txn.Create(parent: parent);
            txn.Set(parent, new Transform { Position = new Vector3(1, 0, 0), Scale = 2, Rotation = Quaternion.Identity });
            txn.Set(child, Transform.At(new Vector3(0, 3, 0)));
            Assert.Equal(new Vector3(1, 6, 0), txn.GetWorld(child).Translation);
            txn.Attach(Entity.Scene, child, keepWorld: true);
            Assert.Equal(new Vector3(1, 6, 0), txn.Get<Transform>(child).Position);
        }
    }

    public static void StatementsBindTheirParameters(Database db)
    {
        const string awkward = "\"; destroy //* --";
        db.Execute("component Note { text: string, data: bytes, marks: i32[] }");
        Assert.Equal(1UL, db.Execute(new Query("create /A Note { text: $t, data: $d, marks: $m }")
            .Bind("t", awkward).Bind("d", new byte[] { 0, 255 }).Bind("m", new[] { 1, 2 })).Changed);
        Row row = db.Execute("find /A select Note.text as text, Note.data, Note.marks").Single();
        Assert.Equal(new object[] { awkward, new byte[] { 0, 255 }, new[] { 1L, 2 } }, new[] { row["text"], row[1], row[2] });
        Assert.Equal("A", db.Execute("sql select name from entities")[0]["name"]);
        Assert.Equal(6, Assert.Fails(Status.NotFound, () => db.Execute("find [Nope]")).Offset);
    }

    public static void LoopsAllocateNothingForEachEntity(Database db)
    {
        var entities = new Entity[100000];
        using (Transaction txn = db.Write())
        {
            txn.Create(entities);
            txn.Set<Health>(entities, entities.Select(entity => new Health { hp = (int)entity.Id }).ToArray());
            txn.Set<Transform>(entities, entities.Select(entity => Transform.Default).ToArray());
            long before = GC.GetAllocatedBytesForCurrentThread(), sum = 0;
            foreach (Chunk<Health, Transform> chunk in txn.Find<Health, Transform>("[Health.hp > 10]"))
            {
                for (int at = 0; at < chunk.Count; at++) chunk.First[at].hp = (int)chunk.Second[at].Scale;
                txn.Set<Health>(chunk.Entities, chunk.First);
            }
            foreach (Entity entity in txn.Find("//*")) sum += txn.Get<Health>(entity).hp;
            Assert.True(GC.GetAllocatedBytesForCurrentThread() - before < 8 * entities.Length);
            Assert.Equal(55L + entities.Length - 10, sum);
        }
    }
}
