using System;
using System.Collections.Generic;
using System.Linq;
using SceneDb.Native;
using SceneDb.Storing;

namespace SceneDb
{
    /// <summary>Copies each batch into arrays that it reuses, so no span points at the library's memory.</summary>
    sealed unsafe class Cursor : IDisposable
    {
        readonly Transaction txn;
        readonly Component[] components;
        CursorHandle handle;
        scn_matches matches;
        Entity[] entities = new Entity[0];

        public Cursor(Transaction txn, Query selector, bool treeOrder, params Component[] components)
        {
            this.txn = txn;
            this.components = components;
            using (var scratch = new Scratch())
            {
                var options = new scn_cursor_options
                {
                    struct_size = Arguments.SizeOf<scn_cursor_options>(),
                    fetch = scratch.Copy(components.Select(each => new scn_fetch { layout = each.IsFlat ? each.Layout : each.Presence }).ToArray()),
                    fetch_count = (UIntPtr)components.Length,
                    tree_order = Arguments.Flag(treeOrder),
                };
                Statement statement = selector.Selector;
                Status status = txn.Run(statement, () => C.scn_cursor_open(txn.Handle, statement.Handle, ref options, out handle));
                if (status == Status.Ok) return;
                SceneDbException refusal = txn.Refusal(status);
                handle = null;
                // A game's first run asks for components that were never saved.
                if (status != Status.NotFound || components.All(each => txn.FindComponent(each.Names) != null)) throw refusal;
            }
        }

        public int Count => (int)matches.count;
        public Entity[] Entities => entities;

        public bool Next()
        {
            Status status = handle == null ? Status.Done : C.scn_cursor_next(handle, out matches);
            if (status == Status.Done) return false;
            txn.Check(status);
            if (entities.Length < Count) entities = new Entity[2 * Count];
            new Span<Entity>((void*)matches.ids, Count).CopyTo(entities);
            GC.KeepAlive(this);
            return true;
        }

        public void Fetch<T>(int index, ref T[] values)
        {
            Component component = components[index];
            if (values == null || values.Length < Count) values = new T[2 * Count];
            if (!component.IsFlat)
            {
                Array.Clear(values, 0, Count);
                txn.Read(component, new Span<Entity>(entities, 0, Count), values, null);
                return;
            }
            Span<byte> target = Raw.Span(values, component.Places.Start, Count * component.Places.Stride);
            new Span<byte>(((void**)matches.components)[index], target.Length).CopyTo(target);
            GC.KeepAlive(this);
        }

        public void Dispose() => handle?.Dispose();
    }

    /// <summary>Some matches with their components, until the loop's next step. The values are copies: change them and Set them.</summary>
    public sealed class Chunk<T>
    {
        internal Cursor Cursor;
        internal T[] Items;

        public int Count => Cursor.Count;
        public ReadOnlySpan<Entity> Entities => new ReadOnlySpan<Entity>(Cursor.Entities, 0, Count);
        public Span<T> Values => new Span<T>(Items, 0, Count);
    }

    /// <summary>The same with two components.</summary>
    public sealed class Chunk<T1, T2>
    {
        internal Chunk<T1> Head;
        internal T2[] Items;

        public int Count => Head.Count;
        public ReadOnlySpan<Entity> Entities => Head.Entities;
        public Span<T1> First => Head.Values;
        public Span<T2> Second => new Span<T2>(Items, 0, Count);
    }

    /// <summary>One match with its component.</summary>
    public readonly struct EntityValue<T>
    {
        internal EntityValue(Entity entity, T value)
        {
            Entity = entity;
            Value = value;
        }

        public Entity Entity { get; }
        public T Value { get; }

        public void Deconstruct(out Entity entity, out T value)
        {
            entity = Entity;
            value = Value;
        }
    }

    static class Chunks
    {
        public static IEnumerable<Chunk<T>> Of<T>(Transaction txn, Query selector, bool treeOrder, Component second)
        {
            using (var cursor = new Cursor(txn, selector, treeOrder, second == null ? new[] { txn.Use<T>() } : new[] { txn.Use<T>(), second }))
            {
                var chunk = new Chunk<T> { Cursor = cursor };
                while (cursor.Next())
                {
                    cursor.Fetch(0, ref chunk.Items);
                    yield return chunk;
                }
            }
        }

        public static IEnumerable<Chunk<T1, T2>> Of<T1, T2>(Transaction txn, Query selector)
        {
            var chunk = new Chunk<T1, T2>();
            foreach (Chunk<T1> head in Of<T1>(txn, selector, false, txn.Use<T2>()))
            {
                chunk.Head = head;
                head.Cursor.Fetch(1, ref chunk.Items);
                yield return chunk;
            }
        }
    }
}
