using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.InteropServices;
using SceneDb.Native;
using SceneDb.Storing;
using static SceneDb.Native.Arguments;

namespace SceneDb
{
    // A component is any of the game's classes, structs and records.
    public sealed unsafe partial class Transaction : IComponentSink
    {
        Dictionary<Component, Component> variants;
        Component lastUsed, lastVariant;

        /// <summary>The variant of a component that suits this file.</summary>
        internal Component Use(Component component)
        {
            if (component == lastUsed) return lastVariant;
            Component variant = component;
            if (component.HasVariants)
            {
                variants = variants ?? new Dictionary<Component, Component>();
                if (!variants.TryGetValue(component, out variant)) variants[component] = variant = component.For(this);
            }
            Claims.Add(variant);
            lastUsed = component;
            return lastVariant = variant;
        }

        internal Component Use<T>() => Use(Component<T>.Current);

        void ForgetSchema()
        {
            variants = null;
            lastUsed = null;
        }

        /// <summary>Lets queries use the component's names on a file that still has its former ones.</summary>
        internal Status Introduce(Component component) =>
            C.scn_component_get(Handle, component.Layout, ref Null<Entity>(), UIntPtr.Zero, out Null<byte>(), out Null<byte>());

        /// <summary>A transaction cannot wait for a key that is set later, as a batch does, and None would lose it in silence.</summary>
        Entity IKeys.EntityOf(Key key) =>
            Found(FindKey(key, out Entity entity)) ? entity
                : throw Errors.Make(Status.NotFound, $"a KeyRef has the key {key}, which no entity has; store that entity first, or use a batch");

        Key? IKeys.KeyOf(Entity entity) => Found(C.scn_entity_get_key(Handle, entity.Id, out scn_key key)) ? Copy(key) : (Key?)null;

        void IComponentSink.Take(Component component, ReadOnlySpan<Entity> entities, ref byte values, int size) =>
            Check(component.IsFlat
                ? C.scn_component_set(Handle, component.Layout, ref First(entities), Length(entities), ref values)
                : C.scn_component_set_encoded(Handle, component.Layout, ref First(entities), Length(entities), ref values, (UIntPtr)size));

        /// <param name="found">Null, or the flag of one entity, which then need not have the component.</param>
        internal void Read(Component component, ReadOnlySpan<Entity> entities, Array values, byte* found)
        {
            if (component.IsFlat)
            {
                Check(C.scn_component_get(Handle, component.Layout, ref First(entities), Length(entities),
                    out Raw.Byte(values, component.Places.Start), out *found));
                return;
            }
            Check(C.scn_component_get_encoded(Handle, component.Layout, ref First(entities), Length(entities), out scn_slice packed, out *found));
            if (found != null && *found == 0 && !component.Type.IsValueType) return;
            using (Packer packer = Packer.Rent(this))
            {
                // The bytes are borrowed, and a constructor could use the transaction.
                packer.Append(new ReadOnlySpan<byte>((void*)packed.data, checked((int)packed.count)));
                packer.Rewind();
                for (int at = 0; at < entities.Length; at++) component.Read(packer, values, at);
            }
        }

        void Read<T>(ReadOnlySpan<Entity> entities, Span<T> values, byte* found)
        {
            RequireOneEach(entities, values.Length);
            T[] array = Component<T>.Borrow(values);
            try
            {
                Read(Use<T>(), entities, array, found);
                new Span<T>(array, 0, values.Length).CopyTo(values);
            }
            finally
            {
                Component<T>.Return(array, values.Length);
            }
        }

        /// <summary>Stores the type, so that statements know it before an entity has it.</summary>
        public void Define<T>() => Check(C.scn_component_define(Handle, Use<T>().Layout));

        public T Get<T>(Entity entity)
        {
            var value = default(T);
            Read<T>(MemoryMarshal.CreateSpan(ref entity, 1), MemoryMarshal.CreateSpan(ref value, 1), null);
            return value;
        }

        public T Get<T>(Key key)
        {
            Check(FindKey(key, out Entity entity));
            return Get<T>(entity);
        }

        /// <summary>Throws if one of the entities lacks the component.</summary>
        public void Get<T>(ReadOnlySpan<Entity> entities, Span<T> values) => Read(entities, values, null);

        /// <summary>An entity that lacks the component gives false, with a struct's defaults or a null object.</summary>
        public bool TryGet<T>(Entity entity, out T value)
        {
            byte found = 0;
            value = default(T);
            Read<T>(MemoryMarshal.CreateSpan(ref entity, 1), MemoryMarshal.CreateSpan(ref value, 1), &found);
            return found != 0;
        }

        public bool Has<T>(Entity entity)
        {
            Check(C.scn_component_get(Handle, Use<T>().Presence, ref entity, (UIntPtr)1, out Null<byte>(), out byte found));
            return found != 0;
        }

        /// <summary>Adds or overwrites. Stored fields that the type does not have are kept.</summary>
        public void Set<T>(Entity entity, T value) => Component<T>.Write(this, Use<T>(), entity, value);

        public void Set<T>(ReadOnlySpan<Entity> entities, ReadOnlySpan<T> values) => Component<T>.Write(this, Use<T>(), entities, values);

        /// <summary>The same for the entity with a key, which is created if the key is new.</summary>
        public Entity Set<T>(Key key, T value)
        {
            Entity entity = FindKey(key);
            if (entity == Entity.None) return CreateWith(key, value);
            Set(entity, value);
            return entity;
        }

        Entity CreateWith<T>(Key key, T value)
        {
            Entity entity = Entity.None;
            Atomically(() =>
            {
                SetKey(entity = Create(), key);
                Set(entity, value);
            });
            return entity;
        }

        /// <summary>False if the entity lacked it.</summary>
        public bool Remove<T>(Entity entity)
        {
            Names names = Use<T>().Names;
            string stored = names.Former.Length == 0 ? null : FindComponent(names)?.Name;
            return FoundOn(entity, C.scn_component_remove(Handle, entity.Id, Text.Write(stored ?? names.Present)));
        }

        /// <summary>The matches that have the components, a chunk at a time, in id order.</summary>
        public IEnumerable<Chunk<T>> Find<T>(Query selector) => Chunks.Of<T>(this, selector, false, null);

        public IEnumerable<Chunk<T1, T2>> Find<T1, T2>(Query selector) => Chunks.Of<T1, T2>(this, selector);

        /// <summary>The same one by one. Without a selector, all in the scene that have the component.</summary>
        public IEnumerable<EntityValue<T>> Each<T>(Query selector = null, bool treeOrder = false)
        {
            using (Query all = selector == null ? new Query("//*") : null)
            {
                foreach (Chunk<T> chunk in Chunks.Of<T>(this, selector ?? all, treeOrder, null))
                {
                    for (int at = 0; at < chunk.Count; at++) yield return new EntityValue<T>(chunk.Cursor.Entities[at], chunk.Items[at]);
                }
            }
        }

        /// <summary>The names of the entity's components.</summary>
        public string[] GetComponents(Entity entity) =>
            List((ref IntPtr list, UIntPtr capacity, out UIntPtr count) => C.scn_component_list(Handle, entity.Id, out list, capacity, out count))
                .Select(name => Copy(name)).ToArray();
    }
}
