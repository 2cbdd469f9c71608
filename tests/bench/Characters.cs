// The world of characters.c as C# objects, beside System.Text.Json. It takes the C benchmark's options.
using System.Diagnostics;
using System.Numerics;
using System.Text.Json;
using System.Text.Json.Serialization;
using SceneDb;

enum Stage { Idle, Active, Done }

sealed class Item
{
    public string Id { get; set; }
    public int Count { get; set; }
}

struct Quest
{
    public Stage Stage { get; set; }
    public int Progress { get; set; }
}

/// <summary>Each side stores the two numbers in its own way: as numbers, or as a key and a reference.</summary>
sealed class Character
{
    [NonSerialized] public long Serial, TargetSerial;
    [JsonIgnore] public KeyRef Target;
    public Vector3 Position;
    public float Health;
    public string Name;
    public List<Item> Items;
    public Dictionary<string, Quest> Quests;
}

/// <summary>Generated code is the fastest way to use System.Text.Json.</summary>
[JsonSourceGenerationOptions(IncludeFields = true)]
[JsonSerializable(typeof(List<Character>))]
sealed partial class WorldJson : JsonSerializerContext;

static class Characters
{
    const int WarmUps = 6;

    static readonly Random Random = new(1);
    static readonly string[] Syllables = "al bran cor dun el fen gar hal is jor kel lin mor nor os wyn".Split();
    static readonly string[] Materials = "iron oak steel bone elven rusty gold fire frost cursed fine old".Split();
    static readonly string[] Things = "sword axe bow arrow shield helm boots ring key potion scroll dagger staff cloak lamp coin".Split();
    static readonly string[] Deeds = ["deliver", "find", "repair"];

    static string Any(string[] words) => words[Random.Next(words.Length)];

    static Character RandomCharacter(long serial, int count)
    {
        long target = 1 + Random.Next(count);
        return new Character
        {
            Serial = serial, TargetSerial = target, Target = target, Name = Any(Syllables) + Any(Syllables), Health = 100 * Random.NextSingle(),
            Position = 4000 * new Vector3(Random.NextSingle(), Random.NextSingle(), Random.NextSingle()),
            Items = Enumerable.Range(0, 10).Select(_ => new Item { Id = $"{Any(Materials)}_{Any(Things)}", Count = Random.Next(2) > 0 ? 1 : Random.Next(1, 100) }).ToList(),
            Quests = Deeds.ToDictionary(deed => $"{deed}_{Any(Things)}", _ => new Quest { Stage = (Stage)Random.Next(3), Progress = Random.Next(20) }),
        };
    }

    /// <summary>Everyone moves, and one in ten uses up an item.</summary>
    static void PlayOn(List<Character> world)
    {
        foreach (Character each in world)
        {
            each.Position.X += Random.NextSingle();
            if (Random.Next(10) == 0) each.Items[0].Count--;
        }
    }

    /// <summary>All that the game's thread does.</summary>
    static Ticket Save(List<Character> world, Batch batch, Entity[] entities, string slot)
    {
        for (int at = 0; at < world.Count; at++) entities[at] = batch.Set(world[at].Serial, world[at]);
        batch.KeepOrder(entities);
        batch.RemoveUntouched(entities);
        batch.DestroyUntouched("[Character]");
        return batch.Submit(slot);
    }

    /// <summary>From a closed file, with its check, to objects that the game owns.</summary>
    static List<Character> Load(string slot)
    {
        using Database db = Database.Open(slot, new DatabaseOptions { ReadOnly = true });
        using Transaction txn = db.Read();
        var world = new List<Character>();
        foreach (var (entity, character) in txn.Each<Character>(treeOrder: true))
        {
            character.Serial = txn.GetKey(entity).Value.Number;
            character.TargetSerial = character.Target.Key.Value.Number;
            world.Add(character);
        }
        return world;
    }

    /// <summary>Into memory that it reuses, as a game would before it hands the bytes to another thread.</summary>
    static MemoryStream SaveJson(List<Character> world, MemoryStream memory)
    {
        memory.SetLength(0);
        JsonSerializer.Serialize(memory, world, WorldJson.Default.ListCharacter);
        return memory;
    }

    static List<Character> LoadJson(string slot) => JsonSerializer.Deserialize(File.ReadAllBytes(slot), WorldJson.Default.ListCharacter);

    static readonly Dictionary<string, List<double>> Samples = [];

    static void Note(string name, double sample) => (Samples.GetValueOrDefault(name) ?? (Samples[name] = [])).Add(sample);

    static T Measure<T>(string name, Func<T> work)
    {
        GC.Collect();
        long garbage = GC.GetAllocatedBytesForCurrentThread(), start = Stopwatch.GetTimestamp();
        T result = work();
        double elapsed = Stopwatch.GetElapsedTime(start).TotalMilliseconds;
        garbage = GC.GetAllocatedBytesForCurrentThread() - garbage;
        Note(name, elapsed);
        Note(name + " garbage", garbage);
        return result;
    }

    static void Play(int count, int runs, string folder)
    {
        List<Character> world = Enumerable.Range(1, count).Select(serial => RandomCharacter(serial, count)).ToList();
        string slot = Path.Combine(folder, "slot.scndb"), jsonSlot = Path.Combine(folder, "slot.json");
        using Database db = Database.Create(Path.Combine(folder, "game.scndb"));
        using Batch batch = db.CreateBatch();
        var entities = new Entity[count];
        var memory = new MemoryStream();
        for (int run = 0; run < WarmUps + runs; run++)
        {
            PlayOn(world);
            Measure("save", () => Save(world, batch, entities, slot)).Wait();
            byte[] expected = Measure("save json", () => SaveJson(world, memory)).ToArray();
            File.WriteAllBytes(jsonSlot, expected);
            foreach (var (name, load) in new (string, Func<List<Character>>)[] { ("load", () => Load(slot)), ("load json", () => LoadJson(jsonSlot)) })
            {
                if (!SaveJson(Measure(name, load), memory).ToArray().AsSpan().SequenceEqual(expected)) throw new Exception($"{name} gave another world");
            }
        }
    }

    static double Median(string name) => Samples[name].Skip(WarmUps).Order().ElementAt((Samples[name].Count - WarmUps) / 2);

    static void Main(string[] arguments)
    {
        int count = arguments.Contains("--quick") ? 200 : 20_000, runsAt = Array.IndexOf(arguments, "--runs");
        DirectoryInfo folder = Directory.CreateDirectory(Path.Combine(Environment.GetEnvironmentVariable("TMPDIR") ?? "/var/tmp", Path.GetRandomFileName()));
        try
        {
            Play(count, runsAt < 0 ? 11 : int.Parse(arguments[runsAt + 1]), folder.FullName);
        }
        finally
        {
            folder.Delete(recursive: true);
        }
        bool asJson = arguments.Contains("--json");
        if (!asJson) Console.WriteLine($"\nC# on .NET {Environment.Version}, beside System.Text.Json");
        foreach (var (name, target) in new[] { ("save", 3), ("load", 1.5) })
        {
            double own = Median(name), json = Median(name + " json");
            Console.WriteLine(asJson
                ? JsonSerializer.Serialize(new { workload = "csharp_" + name, entities = count, scenedb_ms = own, baseline = "System.Text.Json", baseline_ms = json })
                : $"{"csharp_" + name,-24} {own,10:F2} ms {json,10:F2} ms {json / own,7:F2}x faster, at least {target}x: {Verdict(json / own >= target)}");
        }
        double most = Samples["save garbage"].Skip(1).Max();
        Console.WriteLine(asJson
            ? JsonSerializer.Serialize(new { workload = "csharp_garbage", entities = count, scenedb_bytes = most })
            : $"{"csharp_garbage",-24} {most,10} bytes at most in a save after the first, under 64 KB: {Verdict(most < 64_000)}");
    }

    static string Verdict(bool met) => met ? "met" : "MISSED";
}
