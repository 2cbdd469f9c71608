// A brawl that autosaves after each turn. It then quickloads, plays the same turns again, and checks that
// they end in the same way. Afterwards, try: scenedb game.scndb 'find [Fighter] select key(), Fighter.Hp'
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Security.Cryptography;
using SceneDb;

enum Mood { Calm, Angry, Afraid }

class Item
{
    public string Name;
}

sealed class Weapon : Item
{
    public int Damage = 1;
}

sealed class Potion : Item
{
    [Field(FormerNames = new[] { "Strength" })] public int Heals = 5;
}

sealed class Fighter
{
    public int Hp = 20;
    public Mood Mood;
    public List<Item> Bag = new List<Item>();
    public Dictionary<string, int> Kills = new Dictionary<string, int>();
    public KeyRef Foe;
    [NonSerialized] public string Name;
}

sealed class Dungeon
{
    public List<Fighter> Fighters = new List<Fighter>();
    public int Turn;

    public static Dungeon NewGame()
    {
        string[] names = { "knight", "goblin", "rat", "ogre", "witch" };
        var dungeon = new Dungeon();
        for (int at = 0; at < names.Length; at++)
        {
            var fighter = new Fighter { Name = names[at], Foe = names[(at + 1) % names.Length] };
            fighter.Bag.Add(new Weapon { Name = $"{names[at]}'s club", Damage = 2 + at * 3 % 5 });
            fighter.Bag.Add(new Potion { Name = "tonic" });
            dungeon.Fighters.Add(fighter);
        }
        return dungeon;
    }

    public void PlayTurn()
    {
        Turn++;
        foreach (Fighter fighter in Fighters.Where(each => each.Hp > 0))
        {
            Potion potion = fighter.Bag.OfType<Potion>().FirstOrDefault();
            if (fighter.Hp < 8 && fighter.Bag.Remove(potion)) fighter.Hp += potion.Heals;
            else Attack(fighter);
            fighter.Mood = fighter.Hp < 8 ? Mood.Afraid : Mood.Angry;
        }
        Fighters.RemoveAll(each => each.Hp <= 0);
    }

    void Attack(Fighter fighter)
    {
        List<Fighter> others = Fighters.FindAll(each => each != fighter && each.Hp > 0);
        Fighter foe = others.Find(each => fighter.Foe == each.Name) ?? others.FirstOrDefault();
        if (foe == null) return;
        fighter.Foe = foe.Name;
        foe.Hp -= fighter.Bag.OfType<Weapon>().Max(each => each.Damage);
        if (foe.Hp > 0) return;
        fighter.Kills[foe.Name] = Turn;
        fighter.Bag.AddRange(foe.Bag);
    }

    public void Record(Batch batch)
    {
        Entity[] entities = Fighters.Select(fighter => batch.Set(fighter.Name, fighter)).ToArray();
        batch.Define<Fighter>();
        batch.KeepOrder(entities);
        batch.DestroyUntouched("[Fighter]");
        batch.SetMeta("turn", Turn);
    }

    public static Dungeon Load(Database db)
    {
        using (Transaction txn = db.Read())
        {
            var dungeon = new Dungeon { Turn = txn.GetMeta<int>("turn") };
            foreach (EntityValue<Fighter> each in txn.Each<Fighter>(treeOrder: true))
            {
                each.Value.Name = txn.GetKey(each.Entity).Value.Text;
                dungeon.Fighters.Add(each.Value);
            }
            return dungeon;
        }
    }

    public override string ToString() =>
        $"turn {Turn}: " + string.Join(", ", Fighters.Select(each => $"{each.Name} ({each.Hp} hp, {each.Bag.Count} items, {each.Kills.Count} kills)"));
}

static class Game
{
    const int QuicksaveTurn = 4;

    static string PlayToTheEnd(Dungeon dungeon, Database db)
    {
        using (Batch batch = db.CreateBatch())
        {
            Ticket saving = null;
            while (dungeon.Fighters.Count > 1)
            {
                dungeon.PlayTurn();
                Console.WriteLine(dungeon);
                // An autosave never waits for the last one.
                if (saving != null && !saving.IsDone && dungeon.Turn != QuicksaveTurn) continue;
                saving?.Wait();
                dungeon.Record(batch);
                saving = dungeon.Turn == QuicksaveTurn ? batch.Submit("slot1.scndb") : batch.Submit();
            }
            saving?.Wait();
        }
        return dungeon.ToString();
    }

    /// <summary>A game would keep its key, and hand the bytes to a console or a cloud.</summary>
    static void SaveSealed(Database db)
    {
        var key = new byte[32];
        RandomNumberGenerator.Create().GetBytes(key);

        byte[] bytes = db.ToBytes(key);
        using (Database copy = Database.OpenFrom(new SaveSource(bytes) { SealKey = key }))
        using (Stream stream = File.Create("slot2.save"))
            copy.Save(new SaveTarget(stream) { SealKey = key });
    }

    static int Main()
    {
        StoredTypes.Register<Weapon>();
        StoredTypes.Register<Potion>();
        using (Database db = Database.Open("game.scndb", new DatabaseOptions { CreateIfMissing = true }))
        {
            string ending = PlayToTheEnd(Dungeon.NewGame(), db);

            Console.WriteLine($"loading turn {Database.Peek("slot1.scndb").Metadata["turn"]}");
            db.Restore("slot1.scndb");
            bool isSame = PlayToTheEnd(Dungeon.Load(db), db) == ending;
            SaveSealed(db);
            return isSame ? 0 : 1;
        }
    }
}
