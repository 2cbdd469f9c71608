using System;
using System.Numerics;
using System.Runtime.InteropServices;
using SceneDb.Native;
using static SceneDb.Native.Arguments;

namespace SceneDb
{
    /// <summary>The world matrices of all entities, as of its last update. Between updates, many threads may read it.</summary>
    public sealed class WorldCache : IDisposable
    {
        readonly WorldHandle handle;

        /// <param name="threads">For a large update; by default, one for each processor.</param>
        public WorldCache(int threads = 0)
        {
            if (threads < 0) throw new ArgumentOutOfRangeException(nameof(threads));
            var options = new scn_world_options { struct_size = SizeOf<scn_world_options>(), threads = (uint)threads };
            Errors.Check(C.scn_world_create(ref options, out handle, out scn_error error), ref error);
        }

        /// <summary>Makes the cache equal to what the transaction sees, by recomputing the subtrees that moved.</summary>
        public void Update(Transaction txn) => txn.Check(C.scn_world_update(handle, txn.Handle));

        /// <summary>Makes the next update recompute everything.</summary>
        public void Invalidate() => C.scn_world_invalidate(handle);

        public Matrix4x4 Get(Entity entity)
        {
            var matrix = default(Matrix4x4);
            Get(MemoryMarshal.CreateSpan(ref entity, 1), MemoryMarshal.CreateSpan(ref matrix, 1));
            return matrix;
        }

        public void Get(ReadOnlySpan<Entity> entities, Span<Matrix4x4> matrices)
        {
            RequireOneEach(entities, matrices.Length);
            Errors.Check(C.scn_world_get(handle, ref First(entities), Length(entities), out First<Matrix4x4>(matrices), out scn_error error), ref error);
        }

        /// <summary>The entities whose matrices the last update computed, by id.</summary>
        public Entity[] GetMoved()
        {
            var error = new scn_error();
            Status status = ListAll((ref Entity list, UIntPtr capacity, out UIntPtr count) =>
                C.scn_world_moved(handle, out list, capacity, out count, out error), out Entity[] moved);
            Errors.Check(status, ref error);
            return moved;
        }

        public void Dispose() => handle.Dispose();
    }
}
