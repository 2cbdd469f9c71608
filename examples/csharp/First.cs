using SceneDb;

var npcs = new Dictionary<long, Npc> { [1] = new() { Hp = 5, Bag = [new("sword")], Target = 2 }, [2] = new() };

using var db = Database.Open("game.scndb", new() { CreateIfMissing = true });
using var batch = db.CreateBatch();
foreach (var (id, npc) in npcs) batch.Set(id, npc);
await batch.Submit("slot1.scndb"); // a game polls the ticket instead

using var txn = db.Read();
foreach (var (entity, npc) in txn.Each<Npc>("[Npc.Hp < 10]")) Console.WriteLine($"{txn.GetKey(entity)} has {npc.Bag[0]}");

record Item(string Id, int Count = 1);
class Npc { public float Hp = 100; public List<Item> Bag = []; public Dictionary<string, int> Quests = []; public KeyRef Target; }
