using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.InteropServices;
using SceneDb.Native;

namespace SceneDb
{
    /// <summary>Copies each batch into arrays that it reuses, so no span points at the library's memory.</summary>
    sealed unsafe class Cursor : IDisposable
    {
        readonly Transaction txn;
        readonly CursorHandle handle;
        scn_matches matches;
        Entity[] entities = new Entity[0];

        public Cursor(Transaction txn, Query selector, bool treeOrder, params IntPtr[] layouts)
        {
            this.txn = txn;
            using (var scratch = new Scratch())
            {
                var options = new scn_cursor_options
                {
                    struct_size = Arguments.SizeOf<scn_cursor_options>(),
                    fetch = scratch.Copy(layouts.Select(each => new scn_fetch { layout = each }).ToArray()),
                    fetch_count = (UIntPtr)layouts.Length,
                    tree_order = Arguments.Flag(treeOrder),
                };
                txn.Check(C.scn_cursor_open(txn.Handle, selector.Selector, ref options, out handle));
            }
        }

        public int Count => (int)matches.count;
        public Entity[] Entities => entities;

        public bool Next()
        {
            Status status = C.scn_cursor_next(handle, out matches);
            if (status == Status.Done) return false;
            txn.Check(status);
            Copy(matches.ids, ref entities);
            return true;
        }

        public void Fetch<T>(int component, ref T[] values) where T : struct =>
            Copy(((IntPtr*)matches.components)[component], ref values);

        void Copy<T>(IntPtr source, ref T[] values) where T : struct
        {
            if (values == null || values.Length < Count) values = new T[2 * Count];
            Span<byte> target = MemoryMarshal.AsBytes(new Span<T>(values, 0, Count));
            new Span<byte>((void*)source, target.Length).CopyTo(target);
            GC.KeepAlive(this);
        }

        public void Dispose() => handle.Dispose();
    }

    /// <summary>Some matches with their components, until the loop's next step. The values are copies: change them and Set them.</summary>
    public sealed class Chunk<T> where T : struct
    {
        internal Cursor Cursor;
        internal T[] Items;

        public int Count => Cursor.Count;
        public ReadOnlySpan<Entity> Entities => new ReadOnlySpan<Entity>(Cursor.Entities, 0, Count);
        public Span<T> Values => new Span<T>(Items, 0, Count);
    }

    /// <summary>The same with two components.</summary>
    public sealed class Chunk<T1, T2> where T1 : struct where T2 : struct
    {
        internal Chunk<T1> Head;
        internal T2[] Items;

        public int Count => Head.Count;
        public ReadOnlySpan<Entity> Entities => Head.Entities;
        public Span<T1> First => Head.Values;
        public Span<T2> Second => new Span<T2>(Items, 0, Count);
    }

    static class Chunks
    {
        public static IEnumerable<Chunk<T>> Of<T>(Transaction txn, Query selector, params IntPtr[] layouts) where T : struct
        {
            using (var cursor = new Cursor(txn, selector, false, layouts))
            {
                var chunk = new Chunk<T> { Cursor = cursor };
                while (cursor.Next())
                {
                    cursor.Fetch(0, ref chunk.Items);
                    yield return chunk;
                }
            }
        }

        public static IEnumerable<Chunk<T1, T2>> Of<T1, T2>(Transaction txn, Query selector) where T1 : struct where T2 : struct
        {
            var chunk = new Chunk<T1, T2>();
            foreach (Chunk<T1> head in Of<T1>(txn, selector, Layout<T1>.Pointer, Layout<T2>.Pointer))
            {
                chunk.Head = head;
                head.Cursor.Fetch(1, ref chunk.Items);
                yield return chunk;
            }
        }
    }
}
