// Live queries, hooks, the world cache, and the calls that few games need.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Numerics;
using SceneDb;

static class FollowTests
{
    sealed class Sign
    {
        public List<string> Lines;
        public KeyRef Author;
        public Stage Stage;
    }

    sealed class Marker { }

    public static void ALiveQuerySeesEntitiesComeAndGo(Database db)
    {
        db.Change(txn => txn.Set(1, new Health { hp = 1 }));
        using (var live = new LiveQuery(db, new Query("[Health.hp < $low]").Bind("low", 10)))
        {
            Assert.True(!live.Wait());
            db.Record(batch => { batch.Set(1, new Health { hp = 50 }); batch.Set(2, new Health { hp = 2 }); });
            Assert.True(live.Wait(TimeSpan.FromSeconds(30)));
            using (Transaction txn = db.Read())
            {
                LiveStep step = live.Step(txn);
                Assert.Equal(new[] { new[] { txn.FindKey(2) }, new[] { txn.FindKey(1) }, new Entity[0] }, new[] { step.Entered, step.Left, step.Changed });
                Assert.Equal(step.Entered, live.GetMatches());
            }
        }
    }

    public static void HooksGetTheGamesObjects(Database db)
    {
        var heard = new List<string>();
        using (var runtime = new HookRuntime(db))
        {
            runtime.Register(new ComponentHooks<Sign>
            {
                Added = call => heard.Add($"added {call.Value.Lines[0]} by {call.Value.Author} {call.Value.Stage} {call.Transaction.GetKey(call.Entity)}"),
                BeginSimulation = call => heard.Add("begin"),
                Changed = call => heard.Add($"{call.OldValue.Lines[0]} to {call.Value.Lines?.Count}"),
                EndSimulation = call => heard.Add("end"),
                Removing = call => heard.Add("removing"),
                Receive = (call, message) => Equals(message, "read"),
            });
            runtime.Register(new ComponentHooks<Marker> { Added = call => heard.Add("marked") });
            runtime.Register(new ComponentHooks<Health> { Added = call => throw new IOException($"hp {call.Value.hp}") });
            GC.Collect();
            db.Change(txn => txn.Set(txn.Set("me", new Health { hp = 3 }), new Marker()));
            db.Change(txn => txn.Set(1, new Sign { Lines = new List<string> { "hi" }, Author = "me", Stage = Stage.active }));
            Assert.Equal("hp 3", Assert.Throws<IOException>(runtime.StartSimulation).Message);
            using (Transaction txn = db.Write())
            {
                Entity sign = txn.Set(1, new Sign());
                Assert.Equal(3UL, runtime.Commit(txn));
                Assert.True(runtime.TryGet(sign, out Sign seen) && seen.Lines == null && !runtime.TryGet(sign, out Health none));
                Assert.True(runtime.SendDown(Entity.Scene, "read") && !runtime.SendUp(sign, "burn") && runtime.IsSimulating);
            }
            runtime.Shutdown();
        }
        Assert.Equal(new[] { "marked", "added hi by me active 1", "begin", "hi to ", "end", "removing" }, heard);
    }

    public static void TheWorldCacheFollowsMoves(Database db)
    {
        using (var cache = new WorldCache())
        using (Transaction txn = db.Write())
        {
            Entity still = txn.Create(), cart = txn.Create(), load = txn.Create("Load", cart);
            txn.Set(load, Transform.At(Vector3.UnitY));
            txn.Commit();
            db.Change(cache.Update);
            db.Change(next => next.SetLocalMatrix(cart, Matrix4x4.CreateTranslation(5, 0, 0)));
            using (Transaction after = db.Read())
            {
                cache.Update(after);
                Assert.Equal(new[] { cart, load }, cache.GetMoved());
                Assert.Equal(new Vector3(5, 1, 0), cache.Get(load).Translation);
                Assert.Equal(new[] { load }, after.FindNear(new Vector3(5, 2, 0), 1));
                Assert.Equal(new[] { still }, after.FindInside(-Vector3.One, Vector3.One));
            }
        }
    }

    public static void ExecuteTakesSeveralStatements(Database db)
    {
        Rows made = db.Execute(new Query("component A { n: i32 }\ncreate /X A { n: $x }; create /Y A { n: $y } -- done").Bind("x", 1).Bind("y", 2));
        db.Change(txn =>
        {
            Assert.Equal(new[] { txn.FindPath("/Y") }, made.Created);
            Assert.Equal(24, Assert.Fails(Status.NotFound, () => txn.Execute("set /X A.n = 5; count [ Nope]")).Offset);
            Assert.Equal(3L, txn.Execute("count /*; find /* select sum(A.n)")[0][0]);
        });
        Assert.Fails(Status.Syntax, () => db.Execute("destroy /X; find ["));
        Assert.Fails(Status.Syntax, () => db.Execute(" "));
        Assert.Fails(Status.NotFound, () => db.Execute(new Query("destroy /X; count /*").Bind("typo", 1)));
        Assert.Fails(Status.NotFound, () => db.Execute("begin; destroy /X; count [Nope]; commit"));
        Assert.Fails(Status.Invalid, () => db.Execute("begin; destroy /X"));
        Assert.Equal(1L, db.Execute("begin; destroy /Y; commit; count /*")[0][0]);
    }

    public static void TagsGroupsAndTheLog(Database db)
    {
        using (var batch = new Batch())
        using (Transaction txn = db.Write(label: "first"))
        {
            Entity planned = batch.Create("Room"), door = batch.Create("Door", planned), lost = batch.Create("Lost", planned);
            batch.SetKey(door, "door");
            batch.SetStatic(door, true);
            batch.Link(planned, door, lost);
            batch.Unlink(planned, lost);
            batch.Detach(lost);
            batch.AddTag(door, "old");
            batch.RemoveTagsExcept(door, new[] { "lit" });
            Entity room = txn.Apply(batch).Resolve(planned);
            door = txn.FindChild(room, "Door");
            ulong first = txn.AddKeyedTag(door, "lit"), second = txn.AddKeyedTag(door, "lit");
            Assert.True(txn.RemoveKeyedTag(door, first) && !txn.RemoveKeyedTag(door, first) && !txn.RemoveTagsExcept(door, new[] { "lit" }));
            Assert.Equal(second, txn.GetTagInstances(door).Single().Key);
            Assert.Equal(1UL, txn.ListTags().Single().Value);
            Assert.Equal(new[] { room }, txn.GetGroupOwners(door));
            Assert.Equal(new object[] { "/Room/Door", 1, door }, new object[] { txn.GetPath(door), txn.GetIndex(txn.FindPath("/Lost")), txn.FindKey("door") });
            Assert.True(txn.IsAncestor(room, door) && txn.IsStatic(door) && !txn.IsShelved(door));
            txn.Detach(door);
            txn.RemoveKey(door);
            Assert.Equal(new object[] { Entity.None, null }, new object[] { txn.GetParent(door), txn.GetKey(door) });
            txn.UserVersion = 6;
            txn.Commit();
        }
        byte[] saved = db.ToBytes();
        db.Record(batch => { batch.DestroyTree(batch.FindPath("/Room")); batch.Destroy(batch.FindPath("/Lost")); });
        db.Change(txn =>
        {
            Assert.Equal(new object[] { "first", null, 0UL }, new object[] { txn.GetCommit(1).Label, txn.GetCommit(9), txn.GetStats().Entities });
            txn.Restore(saved);
            Assert.Equal(new[] { 3UL, 6UL }, new[] { txn.GetStats().Entities, txn.UserVersion });
        });
        db.SaveAsSqlite("scene.sqlite");
        Assert.True(File.ReadAllText("scene.sqlite").StartsWith("SQLite format 3"));
    }

    public static void AnUnsyncedFileIsMarkedUntilItCloses(Database db)
    {
        Func<string> mark = () =>
        {
            var bytes = new byte[520];
            using (var file = new FileStream("frames.scndb", FileMode.Open, FileAccess.Read, FileShare.ReadWrite)) file.Read(bytes, 0, bytes.Length);
            return System.Text.Encoding.ASCII.GetString(bytes, 512, 8).Trim('\0');
        };
        using (Database frames = Database.Create("frames.scndb", new DatabaseOptions { Unsynced = true }))
        {
            frames.Change(txn => txn.Create("Ball"));
            Assert.Equal("unsynced", mark());
        }
        Assert.Equal("", mark());
    }

    public static void ALongCallCanBeCancelled(Database db)
    {
        db.Change(txn => txn.Create(new Entity[100000]));
        Assert.Fails(Status.Cancelled, () => db.Save("never.scndb", (done, total) => false));
        Assert.Equal("stop", Assert.Fails(Status.Cancelled, () => db.Check((done, total) => { throw new IOException("stop"); })).InnerException.Message);
        using (Transaction txn = db.Read())
        {
            txn.SetProgress((done, total) => false);
            Assert.Fails(Status.Cancelled, () => txn.Export("never.jsonl"));
            txn.SetProgress(null);
            txn.Export("scene.jsonl");
        }
    }
}
