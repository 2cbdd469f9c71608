// A game that keeps its own state, autosaves it in the background and loads it back.
using System;
using System.Numerics;
using System.Threading.Tasks;
using SceneDb;

struct Health
{
    public static readonly Health Default = new Health { Hp = 100 };

    [Field("hp")] public int Hp;
}

static class Autosave
{
    static async Task Play(Database db)
    {
        using (var committer = new Committer(db))
        using (var batch = new Batch())
        {
            for (int monster = 1; monster <= 3; monster++)
            {
                Entity entity = batch.Key(monster);
                batch.SetName(entity, $"Goblin{monster}");
                batch.AddTag(entity, "enemy");
                batch.Set(entity, new Health { Hp = 4 * monster });
                batch.Set(entity, Transform.At(new Vector3(monster, 0, 0)));
            }
            batch.DestroyUntouched("#enemy");
            batch.SetMeta("play_time", 3600);
            ulong revision = await committer.Submit(batch, saveTo: "slot1.scndb");
            Console.WriteLine($"saved revision {revision}");
        }
    }

    static void Load(Database db)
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
    }

    static void Main()
    {
        const string path = "game.scndb";
        using (Database db = Database.Open(path, new DatabaseOptions { CreateIfMissing = true }))
        {
            Play(db).Wait();
            Load(db);
        }
    }
}
