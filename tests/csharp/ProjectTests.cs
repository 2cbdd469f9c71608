// Importing an engine's project, and exporting a part of a scene.
using System.IO;
using System.Linq;
using System.Text;
using SceneDb;

static class ProjectTests
{
    const string Start = "[gd_scene format=3]\n[ext_resource type=\"PackedScene\" path=\"res://lamp.tscn\" id=\"1\"]\n" +
                         "[node name=\"Level\" type=\"Node3D\"]\n";

    static string Lamp(string name) => $"[node name=\"{name}\" parent=\".\" instance=ExtResource(\"1\")]\n";

    static void MakeProject(string folder)
    {
        Directory.CreateDirectory(folder);
        File.WriteAllText($"{folder}/project.godot", "config_version=5\n");
        File.WriteAllText($"{folder}/lamp.tscn",
            "[gd_scene format=3]\n[node name=\"Lamp\" type=\"Node3D\"]\n[node name=\"Bulb\" type=\"OmniLight3D\" parent=\".\"]\nlight_energy = 2.5\n");
        File.WriteAllText($"{folder}/level.tscn", Start + Lamp("Left") + Lamp("Right"));
    }

    public static void AProjectImportsAndUpdates(Database db)
    {
        MakeProject("game");
        db.Change(txn =>
        {
            ImportReport first = txn.Import("game", new ImportOptions { Tag = "imported" });
            Assert.Equal(new object[] { "folder", 0UL }, new object[] { first.Format, first.Destroyed });
            Assert.True(first.Files >= 2 && txn.Find("//Level//Bulb[#imported]").Count() == 2);
            File.WriteAllText("game/level.tscn", Start + Lamp("Left"));
            ImportReport second = txn.Import("game", new ImportOptions { Update = true });
            Assert.Equal(new[] { 0UL, 2UL }, new[] { second.Entities, second.Destroyed });
        });
    }

    public static void BytesStandForAFileOfAProject(Database db)
    {
        MakeProject("other");
        byte[] older = Encoding.UTF8.GetBytes(Start + Lamp("Old"));
        db.Change(txn =>
        {
            ImportReport report = txn.Import(older, new ImportOptions { Full = true, Project = "other", PathInProject = "level.tscn" });
            Entity bulb = txn.Find("//Old/Bulb").Single();
            Assert.Equal(new object[] { "Godot", 2.5 }, new object[] { report.Format, txn.GetField<double>(bulb, "Light3D", "light_energy") });
            Assert.True(txn.GetKey(bulb).ToString().Contains("level.tscn"));
            File.WriteAllBytes("older.tscn", older);
            Assert.True(txn.Diff("older.tscn", project: "other").Count == 0 && txn.Diff("older.tscn").Count > 0);
        });
    }

    public static void ASubtreeExportsAlone(Database db)
    {
        db.Execute("create /Camp/Tent; create /Cave");
        db.Change(txn =>
        {
            txn.Export("camp.jsonl", new[] { txn.FindPath("/Camp") });
            ImportReport report = txn.Import("camp.jsonl", new ImportOptions { Parent = txn.FindPath("/Cave") });
            Assert.Equal(new[] { 2UL, 1UL }, new[] { report.Entities, report.Roots });
            Assert.True(txn.FindPath("/Cave/Camp/Tent") != Entity.None);
        });
    }
}
