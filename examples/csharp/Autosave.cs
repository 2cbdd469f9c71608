// A game that keeps its own state, autosaves it in the background and loads it back.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Security.Cryptography;
using System.Threading.Tasks;
using SceneDb;

struct Health
{
    public static readonly Health Default = new Health { Hp = 100 };

    [Field("hp")] public int Hp;
}

struct Hunting { [Field("prey")] public Entity Prey; }

/// <summary>The game's own object. It knows the others by their numbers.</summary>
sealed class Monster
{
    public long Number;
    public int Hp;
    public long? Prey;
}

static class Autosave
{
    static void Record(Batch batch, List<Monster> monsters)
    {
        Entity[] entities = monsters.Select(monster => batch.Key(monster.Number)).ToArray();
        for (int at = 0; at < entities.Length; at++)
        {
            Monster monster = monsters[at];
            batch.SetName(entities[at], $"Goblin{monster.Number}");
            batch.Set(entities[at], new Health { Hp = monster.Hp });
            if (monster.Prey is long prey) batch.Set(entities[at], new Hunting { Prey = batch.Ref(prey) });
        }
        batch.AddTag(entities, "enemy");
        batch.KeepOrder(entities);
        batch.RemoveUntouched(entities);
        batch.DestroyUntouched("#enemy");
    }

    static async Task Play(Database db, List<Monster> monsters)
    {
        using (var committer = new Committer(db))
        using (var batch = new Batch())
        {
            Record(batch, monsters);
            await committer.Submit(batch);

            monsters.RemoveAt(1); // it dies while the first still hunts it
            monsters[1].Prey = null;
            Record(batch, monsters);
            batch.SetMeta("play_time", 3600);
            ulong revision = await committer.Submit(batch, saveTo: "slot1.scndb");
            Console.WriteLine($"saved revision {revision}");
        }
    }

    static List<Monster> Load(Database db)
    {
        Console.WriteLine($"slot 1: {Database.Peek("slot1.scndb").Metadata["play_time"]} s");
        db.Restore("slot1.scndb");
        using (Transaction txn = db.Read())
        {
            foreach (Chunk<Health> chunk in txn.Find<Health>("#enemy[Health.hp < 10]"))
            {
                for (int at = 0; at < chunk.Count; at++)
                    Console.WriteLine($"{txn.GetName(chunk.Entities[at])} has {chunk.Values[at].Hp} hp");
            }
        }
        using (Transaction txn = db.Read())
            return txn.Find("#enemy", treeOrder: true).Select(entity => Read(txn, entity)).ToList();
    }

    static Monster Read(Transaction txn, Entity entity)
    {
        bool hunts = txn.TryGet(entity, out Hunting hunting) && hunting.Prey != Entity.None;
        return new Monster
        {
            Number = txn.GetKey(entity).Value.Number,
            Hp = txn.Get<Health>(entity).Hp,
            Prey = hunts ? txn.GetKey(hunting.Prey).Value.Number : (long?)null,
        };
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
        var monsters = new List<Monster>
        {
            new Monster { Number = 3, Hp = 4, Prey = 2 },
            new Monster { Number = 2, Hp = 8 },
            new Monster { Number = 1, Hp = 12, Prey = 3 },
        };
        using (Database db = Database.Open("game.scndb", new DatabaseOptions { CreateIfMissing = true }))
        {
            Play(db, monsters).Wait();
            List<Monster> loaded = Load(db);
            SaveSealed(db);
            bool same = loaded.Select(each => each.Number).SequenceEqual(monsters.Select(each => each.Number));
            return same && loaded.All(each => each.Prey == null) ? 0 : 1;
        }
    }
}
