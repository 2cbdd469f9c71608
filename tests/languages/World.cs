// C#'s turn at the world that each language saves and loads: World.exe save|load FILE
using System;
using System.Collections.Generic;
using System.Linq;
using System.Numerics;
using SceneDb;

enum Stage { active = 4, done = 0, idle = 9 }

sealed class Item
{
    public string id;
    public int count = 1;

    public override string ToString() => $"{count} {id}";
}

struct Quest
{
    public Stage stage;
    public int kills;
}

sealed class Npc
{
    public string name = "";
    public float hp = 100;
    public long gold;
    public bool alive;
    public Vector3 position;
    public List<Item> bag = new List<Item>();
    public SortedDictionary<string, Quest> quests = new SortedDictionary<string, Quest>();
    public Item held;
    public byte[] portrait = new byte[0];
    public KeyRef target;

    public override string ToString() =>
        $"{name} {hp} {gold} {alive} {position} [{string.Join(", ", bag)}] " +
        $"[{string.Join(", ", quests.Select(each => $"{each.Key} {each.Value.stage} {each.Value.kills}"))}] " +
        $"{held?.ToString() ?? "null"} {BitConverter.ToString(portrait)} {target}";
}

static class World
{
    static readonly Npc Hero = new Npc
    {
        name = "Zoë", hp = 72.5f, gold = 5000000000, alive = true, position = new Vector3(1, 2, 3),
        bag = { new Item { id = "sword" }, new Item { id = "arrow", count = 20 } },
        quests = { ["wolves"] = new Quest { stage = Stage.active, kills = 3 }, ["ale"] = new Quest { stage = Stage.done } },
        held = new Item { id = "torch" }, portrait = new byte[] { 0x00, 0xff, 0x10 }, target = "boss",
    };

    static readonly Npc Boss = new Npc { name = "竜", gold = -1 };

    static void Save(string path)
    {
        using (Database db = Database.Open(path, new DatabaseOptions { CreateIfMissing = true }))
        using (Batch batch = db.CreateBatch())
        {
            batch.AddTag(batch.Set(1, Hero), "hero");
            batch.Set("boss", Boss);
            batch.SetMeta("chapter", 3);
            batch.Submit().Wait();
        }
    }

    static void Load(string path)
    {
        using (Database db = Database.Open(path))
        using (Transaction txn = db.Read())
        {
            string expected = $"{Hero}; {Boss}; 1; 3";
            string found = $"{txn.Get<Npc>(1)}; {txn.Get<Npc>("boss")}; {txn.GetKey(txn.Find("#hero").Single())}; {txn.GetMeta("chapter")}";
            if (found != expected) throw new Exception($"expected {expected}\nbut found {found}");
        }
    }

    static void Main(string[] arguments)
    {
        if (arguments[0] == "save") Save(arguments[1]);
        else Load(arguments[1]);
    }
}
