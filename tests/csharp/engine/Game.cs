// A script beside a stand-in for an engine that has its own Transform and vectors.
#if !SCENEDB_RENAME_TRANSFORM
using Transform = UnityEngine.Transform;
using SceneTransform = SceneDb.Transform;
#endif
using SceneDb;
using UnityEngine;

namespace UnityEngine
{
    public struct Vector3 { public float x, y, z; }
    public struct Quaternion { public float x, y, z, w; }
    public class Transform { public Vector3 localPosition; }
}

[Component("Transform")]
struct Placement
{
    public Vector3 position;
    public float scale;
    public Quaternion rotation;
}

static class Game
{
    static int Main()
    {
        var transform = new Transform { localPosition = new Vector3 { y = 2 } };
        using (Database db = Database.CreateInMemory())
        using (Transaction txn = db.Write())
        {
            txn.Set(1, new Placement { position = transform.localPosition, scale = 1, rotation = new Quaternion { w = 1 } });
            return txn.Get<SceneTransform>(1).Position.Y == 2 ? 0 : 1;
        }
    }
}
