// Undo, changesets, merging and the stored history.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using SceneDb;

static class HistoryTests
{
    sealed class Lamp
    {
        public int Fuel, Glow;
        public List<string> Notes = new List<string>();
    }

    static void Light(Database db, int fuel, int glow = 0, string origin = null, string label = null)
    {
        using (Transaction txn = db.Write(origin, label))
        {
            txn.Set("lamp", new Lamp { Fuel = fuel, Glow = glow });
            txn.Commit();
        }
    }

    static string Look(Database db)
    {
        using (Transaction txn = db.Read()) return string.Join(", ", txn.Each<Lamp>().Select(each => $"{each.Value.Fuel} {each.Value.Glow}"));
    }

    public static void TheManualsEditorUndoesADrag(Database db)
    {
        Light(db, 1);
        using (var undo = new UndoStack(db))
        using (Batch batch = db.CreateBatch())
        {
            Assert.True(!undo.CanUndo);
            var lamp = new Lamp();
            using (undo.BeginStep("Turn up the lamp"))
            {
                for (lamp.Glow = 1; lamp.Glow <= 3; lamp.Glow++)
                {
                    batch.Set("lamp", lamp);
                    batch.Submit();
                }
            }
            if (undo.CanUndo) undo.Undo();
            Assert.Equal("1 0", Look(db));
            Assert.Equal(new[] { "Turn up the lamp" }, undo.GetRedoLabels());
            undo.Redo();
            Assert.Equal("0 3", Look(db));

            batch.Destroy(batch.Key("lamp"));
            batch.Submit(label: "Delete");
            undo.Undo();
            Assert.Equal("0 3", Look(db));
            Assert.Equal(new[] { "Turn up the lamp", "Delete" }, undo.GetUndoLabels().Concat(undo.GetRedoLabels()));
            Assert.Fails(Status.NotFound, () => undo.Undo(2));
            undo.Clear();
            Assert.True(!undo.CanUndo && !undo.CanRedo);
        }
    }

    public static void AnUndoLeavesWhatOthersDid(Database db)
    {
        Light(db, 1);
        using (var undo = new UndoStack(db, "editor"))
        {
            Light(db, 2, 5, "editor");
            Light(db, 3, 5, "game");
            Assert.Contains("game", Assert.Fails(Status.Conflict, () => undo.Undo()));
            Assert.Equal("no", Assert.Throws<IOException>(() => undo.Undo(resolve: conflict => { throw new IOException("no"); })).Message);
            var met = new List<Conflict>();
            undo.Undo(resolve: conflict =>
            {
                GC.Collect();
                met.Add(conflict);
                return Resolution.Keep;
            });
            Conflict only = met.Single();
            Assert.Equal(new object[] { ConflictKind.Value, DifferenceKind.Field, "Lamp", "Fuel", 2L, 3L, 1L },
                new[] { only.Kind, only.Change, only.Subject, only.Field, only.Base, only.Ours, only.Theirs });
            Assert.Equal("3 0", Look(db));
        }
    }

    public static void AChangesetTravelsAsBytes(Database db)
    {
        Light(db, 1);
        byte[] start = db.ToBytes();
        var sent = new List<byte[]>();
        foreach (int fuel in new[] { 2, 3 })
        {
            db.Change(txn =>
            {
                Assert.True(txn.GetChangeset().IsEmpty);
                txn.Set("lamp", new Lamp { Fuel = fuel });
                sent.Add(txn.GetChangeset().ToBytes());
            });
        }
        using (Database replica = Database.OpenFrom(start))
        using (Changeset both = Changeset.Combine(sent.Select(each => Changeset.FromBytes(each)).ToArray()))
        {
            Difference only = both.GetDifferences().Single();
            Assert.Equal(new object[] { "Fuel", 1L, 3L }, new[] { only.Field, only.Old, only.New });
            db.Change(txn => Assert.Equal(both.ToBytes(), txn.GetChangesetSince(start).ToBytes()));
            replica.Change(txn => Assert.Fails(Status.Conflict, () => txn.Apply(Changeset.FromBytes(sent[1]))));
            replica.Change(txn => txn.Apply(both));
            Assert.Equal("3 0", Look(replica));
            replica.Change(txn => txn.Apply(both.Inverse()));
            Assert.Equal("1 0", Look(replica));
            both.Dispose();
            Assert.Throws<ObjectDisposedException>(() => Changeset.Combine(both));
        }
        Assert.Fails(Status.BadInput, () => Changeset.FromBytes(new byte[0]));
    }

    public static void TwoDevicesMerge(Database db)
    {
        Light(db, 1);
        byte[] lastSync = db.ToBytes(), phone;
        using (Database other = Database.OpenFrom(lastSync))
        {
            Light(other, 2, 7);
            other.Change(txn => txn.Set("torch", new Lamp { Fuel = 9 }));
            phone = other.ToBytes();
        }
        Light(db, 3);
        using (Transaction txn = db.Write())
        {
            Assert.Contains("Fuel", Assert.Fails(Status.Conflict, () => txn.Merge(phone, new MemoryStream(lastSync))));
            txn.Merge(phone, lastSync, conflict => conflict.Field == "Fuel" ? Resolution.Keep : Resolution.Replace);
            txn.Commit();
        }
        Assert.Equal("3 7, 9 0", Look(db));
        using (Database empty = Database.CreateInMemory())
        {
            empty.Change(txn => txn.Merge(phone, null));
            Assert.Equal("2 7, 9 0", Look(empty));
        }
    }

    public static void TheStoredHistoryGoesBack(Database db)
    {
        Light(db, 1);
        db.Change(txn =>
        {
            Assert.Equal(null, txn.GetHistoryInfo());
            txn.StartHistory(maxCommits: 10);
        });
        Light(db, 2, origin: "editor", label: "Refuel");
        db.Save(new SaveTarget("with history.scndb") { WithHistory = true });
        using (Database later = Database.Open("with history.scndb"))
        using (var undo = new UndoStack(later, "editor", resume: true))
        {
            undo.Undo();
            Assert.Equal("1 0", Look(later));
        }
        db.Change(txn =>
        {
            HistoryEntry entry = txn.GetHistoryEntry(3);
            Assert.Equal(new object[] { 10UL, 3UL, "editor", "Refuel", null },
                new object[] { txn.GetHistoryInfo().MaxCommits, entry.Revision, entry.Origin, entry.Label, txn.GetHistoryEntry(1) });
            Assert.Equal(new object[] { 2L, 2L, 2L },
                new[] { entry.Changeset.GetDifferences(), txn.GetChangesetSince(2).GetDifferences(), txn.Diff(2) }.Select(each => each.Single().New));
            txn.Revert(2);
        });
        Assert.Equal("1 0", Look(db));
        db.Change(txn => txn.StopHistory());
        db.Change(txn => Assert.Fails(Status.NotFound, () => txn.Revert(3)));
    }
}
