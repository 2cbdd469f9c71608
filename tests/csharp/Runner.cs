// Runs each public method of the *Tests classes on a new database, or one of the helper commands.
using System;
using System.Collections;
using System.Linq;
using System.Reflection;
using SceneDb;

static class Assert
{
    static string Show(object value) =>
        value is IEnumerable && !(value is string)
            ? "[" + string.Join(", ", ((IEnumerable)value).Cast<object>().Select(Show)) + "]"
            : $"{value}";

    static bool Same(object a, object b) =>
        a is IEnumerable && b is IEnumerable && !(a is string)
            ? ((IEnumerable)a).Cast<object>().Count() == ((IEnumerable)b).Cast<object>().Count() &&
              ((IEnumerable)a).Cast<object>().Zip(((IEnumerable)b).Cast<object>(), Same).All(same => same)
            : Equals(a, b);

    public static void Equal(object expected, object actual)
    {
        if (!Same(expected, actual)) throw new Exception($"expected {Show(expected)}, got {Show(actual)}");
    }

    public static void True(bool truth) => Equal(true, truth);

    public static T Throws<T>(Action action) where T : Exception
    {
        try
        {
            action();
        }
        catch (T thrown)
        {
            return thrown;
        }
        throw new Exception($"expected a {typeof(T).Name}");
    }

    public static void Contains(string part, Exception thrown)
    {
        if (!thrown.Message.Contains(part)) throw new Exception($"expected \"{part}\" in: {thrown.Message}");
    }

    /// <summary>The bytes that the action allocates the second time.</summary>
    public static long Garbage(Action action)
    {
        action();
        long before = GC.GetAllocatedBytesForCurrentThread();
        action();
        return GC.GetAllocatedBytesForCurrentThread() - before;
    }

    public static SceneDbException Fails(Status status, Action action)
    {
        SceneDbException thrown = Throws<SceneDbException>(action);
        Equal(status, thrown.Status);
        return thrown;
    }
}

static class Shortcuts
{
    public static void Change(this Database db, Action<Transaction> steps)
    {
        using (Transaction txn = db.Write())
        {
            steps(txn);
            txn.Commit();
        }
    }

    public static void Record(this Database db, Action<Batch> steps)
    {
        using (Batch batch = db.CreateBatch())
        {
            steps(batch);
            batch.Submit().Wait();
        }
    }
}

static class Runner
{
    public static string FrozenFolder;

    static bool Passes(MethodInfo test)
    {
        try
        {
            using (var db = Database.Create($"{test.DeclaringType}.{test.Name}.scndb")) test.Invoke(null, new object[] { db });
            return true;
        }
        catch (TargetInvocationException thrown)
        {
            Console.WriteLine($"{test.Name}: {thrown.InnerException}");
            return false;
        }
    }

    /// <summary>The C# part of the test in which three languages share a file.</summary>
    static void Heal(string path)
    {
        using (var db = Database.Open(path))
        using (Transaction txn = db.Write())
        {
            Entity goblin = txn.FindPath("/Goblin");
            txn.Set(goblin, new Health { hp = txn.Get<Health>(goblin).hp + 50 });
            txn.Commit();
        }
    }

    static Committer leftRunning;

    /// <summary>Exits with a batch queued, after a warning on the committer's thread.</summary>
    static void ExitEarly(string path)
    {
        leftRunning = new Committer(Database.Create(path, new DatabaseOptions { Warn = Console.WriteLine }));
        var batch = new Batch();
        batch.Create("Twin");
        batch.Create("Twin");
        leftRunning.Submit(batch).Wait();
        for (int count = 0; count < 10000; count++) batch.Create();
        leftRunning.Submit(batch);
    }

    static void PrintCount(string path)
    {
        using (var db = Database.Open(path)) Console.WriteLine(db.Execute("count //*")[0]["count"]);
    }

    static int Main(string[] arguments)
    {
        if (arguments.FirstOrDefault() == "declarations") Declarations.Print();
        if (arguments.FirstOrDefault() == "heal") Heal(arguments[1]);
        if (arguments.FirstOrDefault() == "exit") ExitEarly(arguments[1]);
        if (arguments.FirstOrDefault() == "count") PrintCount(arguments[1]);
        if (arguments.FirstOrDefault() == "names") PublicNames.Print();
        if (arguments.FirstOrDefault() != "all") return 0;
        FrozenFolder = arguments[1];
        bool[] results = typeof(Runner).Assembly.GetTypes().Where(type => type.Name.EndsWith("Tests"))
            .SelectMany(type => type.GetMethods(BindingFlags.Public | BindingFlags.Static)).Where(method => method.ReturnType == typeof(void))
            .Select(Passes).ToArray();
        Console.WriteLine($"{results.Count(passed => passed)} passed, {results.Count(passed => !passed)} failed");
        return results.Length > 0 && results.All(passed => passed) ? 0 : 1;
    }
}
