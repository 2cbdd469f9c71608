// Databases in memory, saves as bytes and streams, and files that have nested types.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Text;
using SceneDb;

/// <summary>Cannot seek, reads a few bytes at a time, and throws once it has moved Limit bytes.</summary>
sealed class Trickle : Stream
{
    public readonly MemoryStream Inner;
    public readonly Exception Failure = new TimeoutException("the line dropped");
    public long Limit = long.MaxValue;

    public Trickle(byte[] data = null) { Inner = data == null ? new MemoryStream() : new MemoryStream(data); }

    public override int Read(byte[] into, int at, int count) =>
        Inner.Position >= Limit ? throw Failure : Inner.Read(into, at, Math.Min(count, 1 + (int)Inner.Position % 7));

    public override void Write(byte[] data, int at, int count)
    {
        if (Inner.Position + count > Limit) throw Failure;
        GC.Collect();
        Inner.Write(data, at, count);
    }

    public override bool CanRead => true;
    public override bool CanWrite => true;
    public override bool CanSeek => false;
    public override long Length => throw new NotSupportedException();
    public override long Position { get => throw new NotSupportedException(); set => throw new NotSupportedException(); }
    public override long Seek(long offset, SeekOrigin origin) => throw new NotSupportedException();
    public override void SetLength(long value) => throw new NotSupportedException();
    public override void Flush() { }
}

enum Stage { done, idle, active }

static class SaveTests
{
    static readonly byte[] Secret = Enumerable.Range(0, 32).Select(each => (byte)each).ToArray();

    static object Count(Database db) => db.Execute("count //*")[0][0];

    static IEnumerable<Func<SaveSource>> Forms(byte[] data, byte[] key)
    {
        File.WriteAllBytes("given.save", data);
        yield return () => new SaveSource("given.save") { SealKey = key };
        yield return () => new SaveSource(data) { SealKey = key };
        yield return () => new SaveSource(new Trickle(data)) { SealKey = key };
    }

    public static void EveryReaderTakesEveryForm(Database db)
    {
        db.Change(txn =>
        {
            txn.SetKey(txn.Create("Boss"), "boss");
            txn.SetMeta("day", 3);
        });
        foreach (Func<SaveSource> source in Forms(db.ToBytes(), null).Concat(Forms(db.ToBytes(Secret), Secret)))
        {
            Assert.Equal(3L, Database.Peek(source()).Metadata["day"]);
            using (Database copy = Database.OpenFrom(source()))
            {
                Assert.Equal("", copy.Path);
                copy.Change(txn =>
                {
                    txn.SetName(txn.FindPath("/Boss"), "Chief");
                    Difference change = txn.Diff(source()).Single();
                    Assert.Equal(new object[] { DifferenceKind.Renamed, "Boss", "Chief" }, new[] { change.Kind, change.Old, change.New });
                    txn.Import(source(), new ImportOptions { KeyPrefix = "again/" });
                    Assert.Equal(txn.FindPath("/Boss"), txn.FindKey("again/boss"));
                });
                Assert.Equal(2L, Count(copy));
                copy.Restore(source());
                Assert.Equal(1L, Count(copy));
            }
            using (Database rescued = Database.CreateInMemory())
            {
                rescued.Change(txn => Assert.Equal(0, txn.Salvage(source()).Losses.Count));
                Assert.Equal(1L, Count(rescued));
            }
        }
        db.Change(txn => txn.Import(Encoding.UTF8.GetBytes("{\"asset\": {\"version\": \"2.0\"}, \"nodes\": [{}]}")));
        Assert.Equal(2L, Count(db));
    }

    public static void EveryTargetGetsTheSameBytes(Database db)
    {
        db.Execute("create /Hero");
        Trickle now = new Trickle(), snapshot = new Trickle(), background = new Trickle();
        db.Save(new SaveTarget("packed.save") { Packed = true });
        db.Save(now);
        using (Transaction txn = db.Read()) txn.Save(snapshot);
        using (var committer = new Committer(db)) committer.Submit(new Batch(), background).Dispose();
        foreach (Trickle each in new[] { now, snapshot, background }) Assert.Equal(db.ToBytes(), each.Inner.ToArray());
        Assert.Equal(db.ToBytes(), File.ReadAllBytes("packed.save"));
    }

    public static void SealsAndLimitsAreKept(Database db)
    {
        db.Execute("create /Hero");
        byte[] closed = db.ToBytes(Secret), open = db.ToBytes();
        Assert.Fails(Status.KeyNeeded, () => db.Restore(closed));
        Assert.Fails(Status.WrongKey, () => db.Restore(new SaveSource(closed) { SealKey = new byte[32] }));
        Assert.Fails(Status.NotSealed, () => db.Restore(new SaveSource(open) { SealKey = Secret }));
        Assert.Fails(Status.Limit, () => db.Restore(new SaveSource(open) { MaxSize = 100 }));
        Assert.Fails(Status.NotADatabase, () => db.Restore(new byte[0]));
        Assert.Throws<ArgumentException>(() => db.ToBytes(new byte[31]));
        db.Restore(new SaveSource(open) { SealKey = Secret, AllowUnsealed = true });
    }

    public static void AStreamsExceptionIsItself(Database db)
    {
        db.Execute("create /Hero");
        using (Database empty = Database.CreateInMemory())
        using (var committer = new Committer(db))
        {
            var calls = new Action<Stream>[]
            {
                stream => Database.Peek(stream),
                stream => Database.OpenFrom(stream),
                stream => db.Restore(stream),
                stream => db.Change(txn => txn.Import(stream)),
                stream => db.Change(txn => txn.Diff(stream)),
                stream => empty.Change(txn => txn.Salvage(stream)),
                stream => db.Save(stream),
                stream => committer.Submit(new Batch(), stream).Wait(),
                stream => committer.Submit(new Batch(), stream).GetAwaiter().GetResult(),
            };
            foreach (Action<Stream> call in calls)
            {
                var broken = new Trickle(db.ToBytes()) { Limit = 40 };
                Assert.Equal(broken.Failure, Assert.Throws<TimeoutException>(() => call(broken)));
            }
        }
    }

    public static void CompactingShrinksTheFile(Database db)
    {
        db.Change(txn =>
        {
            for (int count = 0; count < 30000; count++) txn.Create($"entity number {count}");
        });
        db.Execute("destroy //*");
        long before = new FileInfo(db.Path).Length;
        db.Compact();
        Assert.True(new FileInfo(db.Path).Length < before / 4);
    }

    public static void SalvageTellsWhatIsLost(Database db)
    {
        db.Change(txn =>
        {
            for (int count = 1; count <= 2000; count++) txn.Create($"entity {count}.");
        });
        db.Save("damaged.scndb");
        byte[] data = File.ReadAllBytes("damaged.scndb");
        data[new ReadOnlySpan<byte>(data).IndexOf(Encoding.UTF8.GetBytes("entity 1000."))] ^= 1;
        using (Database rescued = Database.CreateInMemory())
        using (Transaction txn = rescued.Write())
        {
            SalvageReport report = txn.Salvage(data);
            Loss loss = report.Losses.Single();
            Assert.Equal(new object[] { 2000UL, false, "name" }, new object[] { report.Entities, loss.IsStale, loss.What });
            Assert.True(loss.First.Id <= 1000 && 1000 <= loss.Last.Id && loss.Count > 0);
        }
    }

    public static void ANewerSaveIsNoticed(Database db)
    {
        var warnings = new List<string>();
        DatabaseOptions newer = new DatabaseOptions(), older = new DatabaseOptions { Warn = warnings.Add };
        newer.Migrations.Add(txn => { });
        newer.Migrations.Add(txn => { });
        byte[] data;
        using (Database made = Database.CreateInMemory(newer)) data = made.ToBytes();
        Database.OpenFrom(data, older).Dispose();
        Assert.Equal(0, warnings.Count);
        older.Migrations.Add(txn => { });
        Database.OpenFrom(data, older).Dispose();
        Assert.Equal(1, warnings.Count);
        older.RefuseNewer = true;
        Assert.Fails(Status.NewerFormat, () => Database.OpenFrom(data, older));
    }

    public static void MigrationsKnowTheComponents(Database db)
    {
        DatabaseOptions options = new DatabaseOptions().WithComponent<PatchedHealth>();
        options.Migrations.Add(txn => txn.Execute("set [Health] Health.health = Health.health * 2"));
        Database.OpenFrom(db.ToBytes(), options).Dispose();
        db.Change(txn => txn.Set(txn.Create("Prefab", Entity.Shelf), new Health { hp = 20 }));
        using (Database patched = Database.OpenFrom(db.ToBytes(), options))
        using (Transaction txn = patched.Read())
            Assert.Equal(40L, txn.Get<PatchedHealth>(txn.FindPath("~/Prefab")).health);
    }

    public static void ABatchSavesAWholeWorld(Database db)
    {
        db.Execute("create ~/Goblin/Sword");
        using (var committer = new Committer(db))
        using (var batch = new Batch())
        {
            foreach (long[] keys in new[] { new long[] { 1, 2, 3 }, new long[] { 3, 2 } })
            {
                Entity[] listed = keys.Select(key => batch.InstantiateKeyed(batch.FindPath("~/Goblin"), key)).ToArray();
                batch.Set(batch.FindPath("Sword", listed[0]), new Everything { target = batch.Ref(keys.Length == 3 ? 2 : 1) });
                batch.Set(listed[0], new Everything { target = batch.Ref(2) });
                if (keys.Length == 3) batch.Set(listed[1], new Health { hp = 1 });
                batch.AddTag(listed, "goblin");
                batch.RemoveKeyedTag(listed[0], batch.AddKeyedTag(listed[0], "fast"));
                ulong slow = batch.AddKeyedTag(listed[0], "slow");
                batch.Define<PatchedHealth>();
                batch.KeepOrder(listed);
                batch.RemoveUntouched(listed);
                batch.DestroyUntouched("#goblin", DestroyOptions.Tree | DestroyOptions.WithGroups);
                batch.SetUserVersion(4);
                Ticket ticket = committer.Submit(batch);
                ticket.Wait();
                Assert.True(ticket.ResolveTag(slow) > 0 && ticket.ResolveTag(slow) != slow);
            }
        }
        using (Transaction txn = db.Read())
        {
            Entity first = txn.FindKey(3), second = txn.FindKey(2);
            Assert.Equal(new[] { first, second }, txn.Find("/*", treeOrder: true));
            Assert.Equal(second, txn.Get<Everything>(first).target);
            Assert.Equal(new[] { Entity.None }, txn.Find("//Sword[Everything]").Select(sword => txn.Get<Everything>(sword).target));
            Assert.Equal(new[] { first }, txn.Find("#slow"));
            Assert.Equal(new Entity[0], txn.Find("#fast").Concat(txn.Find("[Health]")));
            Assert.Equal(4UL, txn.UserVersion);
        }
    }

    static object At(object value, params object[] path) =>
        path.Aggregate(value, (part, step) => step is int ? ((object[])part)[(int)step] : ((Dictionary<object, object>)part)[step]);

    public static void MapsAndStructsAreDictionaries(Database db)
    {
        db.Execute("enum Stage { idle, active, done }");
        db.Execute("struct Quest { stage: Stage, giver: entity, step: i32 = 7 }");
        db.Execute("component Health { hp: i32, quests: map<string, Quest>, main: Quest?, stage: Stage, rank: i32, extra: any }");
        using (Transaction txn = db.Write())
        {
            Entity hero = txn.Create("Hero");
            var quest = new Dictionary<string, object> { ["stage"] = Stage.done, ["giver"] = hero };
            txn.SetField(hero, "Health", "quests", new Dictionary<string, object> { ["rats"] = quest });
            txn.SetField(hero, "Health", "stage", Stage.done);
            txn.SetField(hero, "Health", "rank", Stage.active);
            txn.SetField(hero, "Health", "extra", new Dictionary<object, int[]> { [5] = new[] { 1 }, [hero] = new[] { 2 } });
            txn.SetMeta("quest", quest);
            txn.Execute(new Query("set /Hero Health.main = $quest").Bind("quest", quest));
            txn.Set(hero, new Health { hp = 4 });

            Row row = txn.Execute("find /Hero select Health.quests as quests, Health.stage as stage, Health.rank as rank")[0];
            Assert.Equal(new object[] { "done", hero, 7L }, new[] { "stage", "giver", "step" }.Select(name => At(row["quests"], "rats", name)));
            Assert.Equal(new object[] { "done", 2L }, new[] { row["stage"], row["rank"] });
            Assert.Equal(7L, At(txn.GetField(hero, "Health", "main"), "step"));
            Assert.Equal(1L, At(txn.GetField(hero, "Health", "extra"), 5L, 0));
            Assert.Equal(2L, At(txn.GetField(hero, "Health", "extra"), hero, 0));
            Assert.Equal("done", At(txn.GetMeta("quest"), "stage"));
            Assert.Equal(4, txn.Get<Health>(hero).hp);
            quest["self"] = quest;
            Assert.Throws<ArgumentException>(() => txn.SetMeta("quest", quest));
        }
    }
}
