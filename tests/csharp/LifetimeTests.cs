using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;
using SceneDb;

static class LifetimeTests
{
    static object Count(Database db) => db.Execute("count //*")[0]["count"];

    static void OnAnotherThread(Action action)
    {
        var thread = new Thread(() => action());
        thread.Start();
        thread.Join();
    }

    public static void DisposingRollsBack(Database db)
    {
        using (Transaction txn = db.Write()) txn.Create();
        using (Transaction txn = db.Write())
        {
            txn.Create("Kept");
            Assert.Throws<IOException>(() => txn.Atomically(() => { txn.Create(); throw new IOException(); }));
            Assert.Equal(1UL, txn.Commit());
            Assert.Throws<ObjectDisposedException>(() => txn.Create());
        }
        Assert.Equal(1L, Count(db));
    }

    public static void HandlesEndInAnyOrder(Database db)
    {
        db.Execute("create /A");
        Transaction txn = db.Read();
        IEnumerator<Entity> loop = txn.Find("//*").GetEnumerator();
        db.Dispose();
        Assert.True(loop.MoveNext());
        Assert.Throws<ObjectDisposedException>(() => db.Read());
        txn.Dispose();
        Assert.Throws<ObjectDisposedException>(() => loop.MoveNext());
    }

    public static void AFinalizerFreesAForgottenWriter(Database db)
    {
        OnAnotherThread(() => db.Write().Create());
        GC.Collect();
        GC.WaitForPendingFinalizers();
        using (Transaction txn = db.Write()) Assert.Equal(0, txn.GetChildren(Entity.Scene).Length);
    }

    /// <summary>More than the write buffer holds.</summary>
    static Transaction WriteMuch(Database db)
    {
        Transaction txn = db.Write();
        txn.Execute("component Blob { data: bytes }");
        for (int count = 0; count < 5; count++)
        {
            using (var create = new Query("create /Large Blob { data: $data }"))
            {
                create.Bind("data", new byte[16 << 20]);
                txn.Execute(create);
            }
        }
        return txn;
    }

    public static void AnyThreadMayDisposeOfALargeWrite(Database db)
    {
        OnAnotherThread(WriteMuch(db).Dispose);
        Transaction left = null;
        OnAnotherThread(() => left = WriteMuch(db));
        left.Dispose();
        db.Execute("create /After");
        Assert.Equal(1L, Count(db));
    }

    public static void StatsNameTheOldestReader(Database db)
    {
        db.Execute("create /A");
        using (Transaction old = db.Read())
        {
            Assert.Equal(null, old.GetStats().OldestReaderProcess);
            db.Execute("create /B");
            using (Transaction txn = db.Read())
            {
                Assert.Equal(1UL, txn.GetStats().OldestReaderRevision);
                Assert.Equal((ulong)System.Diagnostics.Process.GetCurrentProcess().Id, txn.GetStats().OldestReaderProcess);
            }
        }
    }

    public static void MistakesAreExceptions(Database db)
    {
        Assert.Fails(Status.NoFile, () => Database.Open("missing.scndb"));
        Assert.Fails(Status.Conflict, () => db.Write(expectedRevision: 9));
        using (Transaction txn = db.Read()) Assert.Fails(Status.ReadOnly, () => txn.Create());
        using (Transaction txn = db.Write())
        {
            Assert.Throws<ArgumentException>(() => txn.Create("a\0b"));
            Assert.Throws<ArgumentException>(() => txn.Set<Health>(new Entity[2], new Health[1]));
            Assert.Fails(Status.Misuse, () => txn.AddTag(txn.Create(), null));
            Status elsewhere = Status.Ok;
            OnAnotherThread(() => elsewhere = Assert.Throws<SceneDbException>(() => txn.Commit()).Status);
            Assert.Equal(Status.Misuse, elsewhere);
            txn.Commit();
        }
    }

    public static void OpenCanCreateAMissingFile(Database db)
    {
        var options = new DatabaseOptions { CreateIfMissing = true };
        using (var made = Database.Open("new.scndb", options)) made.Execute("create /A");
        using (var found = Database.Open("new.scndb", options)) Assert.Equal(1L, Count(found));
    }

    public static void ATicketCanBeAwaited(Database db)
    {
        using (var committer = new Committer(db))
        using (var batch = new Batch())
        {
            Entity hero = batch.Key("hero");
            batch.Set(batch.Create("Sword", hero), new Health { hp = 3 });
            batch.SetMeta("play_time", 12.5);
            Ticket ticket = committer.Submit(batch, saveTo: "slot.scndb");
            Func<Task<ulong>> awaiting = async () => await ticket;
            Assert.Equal(1UL, awaiting().Result);
            using (Transaction txn = db.Read()) Assert.Equal(txn.FindKey("hero"), ticket.Resolve(hero));

            batch.SetName(new Entity(99), "Nobody");
            Assert.Fails(Status.NotFound, () => committer.Submit(batch).GetAwaiter().GetResult());
        }
        SaveInfo slot = Database.Peek("slot.scndb");
        Assert.Equal(new object[] { 2UL, 12.5 }, new[] { slot.Entities, slot.Metadata["play_time"] });
        db.Execute("destroy tree /*");
        db.Restore("slot.scndb");
        db.Check();
        Assert.Equal(2L, Count(db));
    }

    public static void AFullQueueIsAnException(Database db)
    {
        using (var committer = new Committer(db, queueLimit: 1))
        using (var batch = new Batch())
        {
            Ticket waiting;
            using (db.Write())
            {
                batch.Create();
                waiting = committer.Submit(batch);
                batch.Create();
                Assert.Fails(Status.QueueFull, () => committer.Submit(batch));
                Assert.Fails(Status.Timeout, () => waiting.Wait(TimeSpan.Zero));
            }
            committer.Flush();
            Assert.True(waiting.IsDone);
        }
    }

    public static void CallbacksComeBackFromC(Database db)
    {
        db.Execute("create /Old");
        var warnings = new List<string>();
        var options = new DatabaseOptions { Warn = warnings.Add };
        options.Migrations.Add(txn => txn.Create("Old"));
        options.Migrations.Add(txn => throw new IOException("no"));
        Assert.Equal("no", Assert.Fails(Status.Cancelled, () => Database.Open(db.Path, options)).InnerException.Message);
        Assert.Equal(1L, Count(db));
        Assert.True(warnings.Single().Contains("\"Old\""));
        options.Migrations[1] = txn => txn.SetMeta("from", txn.UserVersion);
        using (var patched = Database.Open(db.Path, options))
        using (Transaction txn = patched.Read())
            Assert.Equal(new object[] { 2UL, 1L }, new[] { txn.UserVersion, txn.GetMeta("from") });
    }

    public static void ACommittersWarningsArrive(Database db)
    {
        var warnings = new List<string>();
        using (var warned = Database.Open(db.Path, new DatabaseOptions { Warn = warnings.Add }))
        using (var committer = new Committer(warned))
        using (var batch = new Batch())
        {
            batch.Create("Twin");
            batch.Create("Twin");
            committer.Submit(batch).Wait();
        }
        Assert.True(warnings.Single().Contains("\"Twin\""));
        using (Transaction txn = db.Read()) Assert.Equal(2UL, txn.GetStats().Entities);
    }

    public static void ASubscriptionSkipsItsOwnOrigin(Database db)
    {
        using (var subscription = new Subscription(db, skipOrigin: "editor"))
        {
            foreach (string origin in new[] { "editor", "game" })
            {
                using (Transaction txn = db.Write(origin, "spawn"))
                {
                    txn.AddTag(txn.Create(), "enemy");
                    txn.Commit();
                }
            }
            Commit commit = subscription.Next(TimeSpan.FromSeconds(30));
            Assert.Equal(new object[] { 2UL, "game", "spawn" }, new object[] { commit.Revision, commit.Origin, commit.Label });
            Assert.Equal(new[] { "Created  @2", "Tag enemy @2" }, commit.Changes.Select(each => $"{each.Kind} {each.Name} {each.Entities.Single()}"));
            Assert.Equal(null, subscription.Next());
        }
    }

    public static void ADumpGoesOutAndComesBack(Database db)
    {
        db.Execute("create /A/B");
        using (Transaction txn = db.Write())
        {
            txn.Export("scene.jsonl");
            txn.Import("scene.jsonl", txn.FindPath("/A/B"), "copy");
            Assert.Equal(new[] { "/A/B/A", "/A/B/A/B" }, txn.Find("#copy", treeOrder: true).Select(txn.GetLocator));
        }
    }
}
