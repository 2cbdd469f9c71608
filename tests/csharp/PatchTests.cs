// Saves across a game's patches, and what release 0.1 stored.
using System;
using System.Collections.Generic;
using System.Linq;
using SceneDb;

#pragma warning disable 649 // some members are only ever read from the file

static class PatchTests
{
    static class Old
    {
        public enum Stage { Idle, Active, Done }

        public class Item { public string Id; public byte Amount; }

        public class Npc { public int Hp; public List<Item> Bag; public Stage Stage; }

        public struct Needs { public float hunger, thirst, sleep; }

        public struct Body { public Needs needs; public Stage stage; }
    }

    static class New
    {
        public enum Stage { Failed, [Field(FormerNames = new[] { "Done" })] Won, Active, Idle }

        [StoredType(FormerNames = new[] { "Item" })]
        public class Thing
        {
            [Field(FormerNames = new[] { "Amount" })] public int Count { get; set; }
            public string Id;
            public float Wear = 0.5f;
        }

        [Component(FormerNames = new[] { "Npc" })]
        public class Person
        {
            public Stage Stage;
            public Thing[] Bag;
            public List<string> Titles = new List<string> { "new" };
            [Field(FormerNames = new[] { "Hp" })] public long Life;
        }

        public struct Needs { public float sleep, hunger, fun, thirst; }

        public struct Body { public Needs needs; }

        [Component("Npc")] public struct Flat { public Stage Stage; }
    }

    static byte[] OldSave(Database db)
    {
        db.Record(batch => batch.Set(1, new Old.Npc { Hp = 7, Stage = Old.Stage.Done, Bag = new List<Old.Item> { new Old.Item { Id = "egg", Amount = 3 } } }));
        return db.ToBytes();
    }

    public static void EachBuildReadsTheOthersSave(Database db)
    {
        using (Database patched = Database.OpenFrom(OldSave(db)))
        {
            patched.Change(txn =>
            {
                New.Person person = txn.Get<New.Person>(1);
                Assert.Equal(new object[] { 7L, New.Stage.Won, "new", 3, 0.5f },
                    new object[] { person.Life, person.Stage, person.Titles.Single(), person.Bag[0].Count, person.Bag[0].Wear });
                person.Bag[0].Wear = 0.25f;
                person.Stage = New.Stage.Failed;
                txn.Set(1, person);
            });
            db.Restore(patched.ToBytes());
            db.Change(txn => txn.Set(1, txn.Get<Old.Npc>(1)));
            patched.Restore(db.ToBytes());
            patched.Change(txn => Assert.Equal(new object[] { 0.25f, New.Stage.Failed },
                new object[] { txn.Get<New.Person>(1).Bag[0].Wear, txn.Get<New.Person>(1).Stage }));
        }
    }

    public static void NewNamesWorkBeforeTheFileHasThem(Database db)
    {
        byte[] old = OldSave(db);
        var steps = new Action<Database>[]
        {
            patched => patched.Change(txn => Assert.True(txn.Remove<New.Person>(txn.FindKey(1)))),
            patched => patched.Record(batch => batch.Remove<New.Person>(batch.Key(1))),
            patched => patched.Execute("set [Person.Life = 7] Person.Life = 8; remove [Person.Life = 8] Person"),
        };
        foreach (Action<Database> remove in steps)
        {
            using (Database patched = Database.OpenFrom(old))
            {
                using (Transaction txn = patched.Read()) Assert.Equal(7L, txn.Each<New.Person>("[Person.Life < 10]").Single().Value.Life);
                using (Transaction txn = patched.Read()) Assert.Equal(1, txn.Find("[Person]").Count());
                Assert.Equal(7L, patched.Execute("find [Person] select Person.Life")[0]["Person.Life"]);
                remove(patched);
                Assert.Equal(0L, patched.Execute("count [Npc]")[0][0]);
            }
        }
        using (Database patched = Database.OpenFrom(old, new DatabaseOptions().WithComponent<New.Person>()))
            Assert.Equal(1L, patched.Execute("count [Person.Life = 7]")[0][0]);
    }

    [Component("Stats")] sealed class Plain { public int Hp { get; set; } public int mana, Luck; }

    [Component("Stats")]
    sealed class WrittenOut
    {
        int _hp, mana, m_Charm;

        public int Hp { get { return _hp; } set { _hp = Math.Max(value, 0); } }
        public int Mana => mana;
        [Field(FormerNames = new[] { "Luck" })] public int Charm => m_Charm;
    }

    sealed class Stray
    {
        int points;

        [Field("hp")] public int Hp => points;
    }

    public static void WritingOutAPropertyLosesNothing(Database db)
    {
        db.Change(txn =>
        {
            WrittenOut stats = txn.Get<WrittenOut>(txn.Set(1, new Plain { Hp = 1, mana = 2, Luck = 3 }));
            Assert.Equal(new[] { 1, 2, 3 }, new[] { stats.Hp, stats.Mana, stats.Charm });
            txn.Set(1, stats);
            Assert.Equal(new[] { "Hp", "Mana", "Charm" }, txn.GetSchema("Stats").Fields.Select(each => each.Name));
            Assert.Contains("Stray.Hp", Assert.Throws<NotSupportedException>(txn.Define<Stray>));
        });
    }

    public static void AComponentThatWasNeverSavedHasNoMatches(Database db) =>
        db.Change(txn => Assert.Equal(0, txn.Each<Old.Npc>("[Npc.Hp < 10]").Count()));

    public static void WhatTheFirstReleaseStoredLoadsAndTakesWrites(Database db)
    {
        db.Restore(System.IO.Path.Combine(Runner.FrozenFolder, "csharp-0.1.scndb"));
        for (int turn = 0; turn < 2; turn++)
        {
            db.Change(txn =>
            {
                Entity hero = txn.FindPath("/Hero");
                Assert.Equal(TypeTests.Dump(FirstRelease.Hero), TypeTests.Dump(txn.Get<FirstRelease.Body>(hero)));
                Assert.True(txn.Get<FirstRelease.Timer<FirstRelease.Poison>>(hero).left == 15 && txn.Get<FirstRelease.Door.State>(hero).isOpen);
                FirstRelease.Store(txn, txn.Create());
                Assert.Equal(3, txn.GetComponents(hero).Length);
            });
        }
        Assert.Equal(3L, db.Execute("count [Body.needs.thirst = 2 and Body.Level = 14 and `Timer<Poison>`.left = 15]")[0][0]);
    }

    public static void AStructOfFloatsGoesByItsNames(Database db)
    {
        // As release 0.1 stored Old.Body.
        db.Execute("component Body { needs: vec3, stage: i32 }; create /Old Body { needs: [1, 2, 3], stage: 2 }");
        db.Record(batch => batch.Set(1, new Old.Body { needs = new Old.Needs { sleep = 6 }, stage = (Old.Stage)9 }));
        db.Change(txn => Assert.Equal(new object[] { 2f, 2L }, new[] { txn.Get<Old.Body>(txn.FindPath("/Old")).needs.thirst, txn.GetField(txn.FindPath("/Old"), "Body", "stage") }));
        using (Database patched = Database.OpenFrom(db.ToBytes()))
        using (Transaction txn = patched.Read())
        {
            Assert.Equal(new[] { new New.Needs { hunger = 1, thirst = 2, sleep = 3 }, new New.Needs { sleep = 6 } },
                txn.Each<New.Body>().Select(each => each.Value.needs));
        }
    }

    public static void AnEnumMeetsAStoredEnumByName(Database db)
    {
        using (Database patched = Database.OpenFrom(OldSave(db)))
        {
            Func<object> stored = () => patched.Execute("find [Npc] select Npc.Stage")[0][0];
            patched.Change(txn => Assert.Equal(New.Stage.Won, txn.Get<New.Flat>(1).Stage));
            patched.Record(batch => batch.Set(1, new New.Flat { Stage = New.Stage.Idle }));
            Assert.Equal("Idle", stored());
            patched.Record(batch => batch.SetField(batch.Key(1), "Npc", "Stage", New.Stage.Active));
            Assert.Equal("Active", stored());
            patched.Execute(new Query("set [Npc.Stage = $from] Npc.Stage = $to").Bind("from", New.Stage.Active).Bind("to", New.Stage.Failed));
            Assert.Equal("Failed", stored());
            patched.Execute("component Count { n: i32 }; create /C Count { n: 2 }");
            Assert.Equal(1L, patched.Execute(new Query("count [Count.n = $n]").Bind("n", New.Stage.Active))[0][0]);

            using (var committer = new Committer(patched))
            using (var blind = new Batch())
            {
                blind.Set(1, new New.Flat());
                Assert.Contains("CreateBatch", Assert.Fails(Status.WrongType, () => committer.Submit(blind)));
                blind.Clear();
                blind.SetField(blind.Key(1), "Npc", "Stage", New.Stage.Idle);
                patched.Change(txn => Assert.Fails(Status.WrongType, () => txn.Apply(blind)));
            }
        }
    }

    struct Poison { }
    struct Regen { }
    struct Timer<T> { public float left; }
    struct Player { public struct State { public int value; } public enum Mode { Walk } }
    struct Door { public struct State { public int value; } public enum Mode { Shut } }
    sealed class Modes { public Player.Mode Player; public Door.Mode Door; }

    public static void TwoTypesNeverShareAComponent(Database db)
    {
        db.Change(txn =>
        {
            txn.Set(1, new Timer<Poison> { left = 1 });
            txn.Set(1, new Timer<Regen> { left = 2 });
            txn.Set(1, new Player.State());
            txn.Set(1, new Modes());
            Assert.Equal(new[] { "Timer<Poison>", "Timer<Regen>", "State", "Modes" }, txn.GetComponents(txn.FindKey(1)));
            Assert.Equal(1f, txn.Get<Timer<Poison>>(1).left);
            Assert.Contains("PatchTests.Player.State and PatchTests.Door.State", Assert.Fails(Status.Exists, () => txn.Get<Door.State>(1)));
        });
        using (var committer = new Committer(db))
        using (var batch = new Batch())
        {
            batch.Set(1, new Door.State());
            Assert.Fails(Status.Exists, () => committer.Submit(batch));
        }
    }

    public static void AGenericStructOfTheFirstReleaseLoads(Database db)
    {
        db.Execute("component `Timer``1` { left: f32 }; create /Old `Timer``1` { left: 4 }");
        byte[] old = db.ToBytes();
        db.Change(txn =>
        {
            Assert.Equal(4f, txn.Each<Timer<Poison>>().Single().Value.left);
            Assert.Contains("Timer`1", Assert.Fails(Status.Exists, () => txn.Each<Timer<Regen>>().Count()));
        });
        foreach (bool isBlind in new[] { false, true })
        {
            using (Database patched = Database.OpenFrom(old))
            using (var committer = new Committer(patched))
            using (Batch batch = isBlind ? new Batch() : patched.CreateBatch())
            {
                batch.Set(1, new Timer<Poison> { left = 5 });
                committer.Submit(batch).Wait();
                patched.Change(txn =>
                {
                    txn.Set(1, new Timer<Regen> { left = 6 });
                    Assert.Equal(new[] { 4f, 5f }, txn.Each<Timer<Poison>>().Select(each => each.Value.left));
                    Assert.Equal(6f, txn.Each<Timer<Regen>>().Single().Value.left);
                });
            }
        }
    }
}
