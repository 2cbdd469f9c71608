// What Mono's compiler is too old for. `./dev dotnet` runs it with the other tests.
#nullable enable
using System.Runtime.CompilerServices;
using SceneDb;

static class RecordTests
{
    record Item(string Id, int Count = 1, [property: Field("worth")] float? Price = 2.5f)
    {
        public int Wear { get; init; } = 100;
        [field: NonSerialized] public object? View { get; set; }
    }

    record Sword(string Id, int Damage) : Item(Id);

    readonly record struct Cell(int Row, int Column, string? Note = "none");

    record Checked(string Id)
    {
        public int Length { get; } = Id.Length;
    }

    class Chest(int size)
    {
        public required IReadOnlyList<Item> Items { get; init; }
        public Dictionary<Cell, (Checked, Cell?)> Grid { get; } = [];
        public int Size => size;
    }

    struct Tuned()
    {
        public float Gain = 3;
    }

    [InlineArray(4)] struct Four { int first; }

    record HoldsFour(Four Four);

    public static void RecordsComeBackEqual(Database db)
    {
        StoredTypes.Register<Sword>();
        var chest = new Chest(7) { Items = new Item[] { new("ale", 2, null), new Sword("oak", 4) { Wear = 1 } } };
        chest.Grid[new Cell(1, 2)] = (new Checked("abc"), new Cell());
        Assert.Equal(chest.Items, TypeTests.RoundTrip(db, chest).Items);
        Assert.Equal(new Cell(3, 4, null), TypeTests.RoundTrip(db, new Cell(3, 4, null)));
        Assert.Equal(new Sword("elm", 1), TypeTests.RoundTrip<Item>(db, new Sword("elm", 1)));
        db.Change(txn => Assert.Throws<NotSupportedException>(txn.Define<HoldsFour>));
    }

    public static void ParametersAndInitialisersAreTheDefaults(Database db)
    {
        db.Execute("component Item { Id: string }; component Cell {}; component Tuned {}; create /Old Item { Id: \"egg\" } Cell Tuned");
        using Transaction txn = db.Read();
        var (entity, item) = txn.Each<Item>().Single();
        Assert.Equal(new object[] { new Item("egg"), new Cell(0, 0), 3f }, new object[] { item, txn.Get<Cell>(entity), txn.Get<Tuned>(entity).Gain });
    }
}
