using System;
using System.Runtime.InteropServices;
using SceneDb.Native;
using static SceneDb.Native.Arguments;

namespace SceneDb
{
    /// <summary>
    /// Records changes with no transaction and no I/O, for a Committer. The entities that it gives are
    /// placeholders: use them anywhere in this batch, and resolve them with its ticket.
    /// </summary>
    public sealed class Batch : IDisposable
    {
        internal readonly BatchHandle Handle;

        /// <param name="skipMissing">Pass over entities that no longer exist instead of failing.</param>
        public Batch(bool skipMissing = false)
        {
            var options = new scn_batch_options { struct_size = SizeOf<scn_batch_options>(), skip_missing = Flag(skipMissing) };
            Errors.Check(C.scn_batch_create(ref options, out Handle, out scn_error error), ref error);
        }

        void Check(Status status)
        {
            if (status != Status.Ok) throw Errors.From(status, C.scn_batch_error(Handle));
        }

        /// <summary>A number needs no native memory, and then there is no scratch to dispose of.</summary>
        static Scratch Convert(Key key, out scn_key native)
        {
            Scratch scratch = key.Text == null ? null : new Scratch();
            native = new scn_key { text = scratch?.Name(key.Text) ?? IntPtr.Zero, number = key.Number };
            return scratch;
        }

        /// <summary>The entity with this key, which is created if the key is new.</summary>
        public Entity Key(Key key)
        {
            using (Convert(key, out scn_key native))
            {
                Check(C.scn_batch_key(Handle, ref native, out Entity placeholder));
                return placeholder;
            }
        }

        /// <summary>
        /// A reference to a key, which neither creates its entity nor keeps it alive. In a value it is
        /// None if no entity has the key once the batch is done.
        /// </summary>
        public Entity Ref(Key key)
        {
            using (Convert(key, out scn_key native))
            {
                Check(C.scn_batch_key_ref(Handle, ref native, out Entity placeholder));
                return placeholder;
            }
        }

        /// <summary>The entity with this key. If the key is new, it goes to a new copy of the prefab.</summary>
        public Entity InstantiateKeyed(Entity prefab, Key key, Entity parent = default(Entity))
        {
            using (Convert(key, out scn_key native))
            {
                Check(C.scn_batch_prefab_instantiate_keyed(Handle, prefab.Id, Parent(parent), ref native, (UIntPtr)1, out Entity placeholder));
                return placeholder;
            }
        }

        /// <summary>The entity at a plain path, such as "~/Goblin", or "Arm/Sword" from an instance.</summary>
        public Entity FindPath(string path, Entity start = default(Entity))
        {
            Check(C.scn_batch_entity_find_relative(Handle, Parent(start), Text.Write(path), out Entity placeholder));
            return placeholder;
        }

        public Entity Create(string name = null, Entity parent = default(Entity))
        {
            Check(C.scn_batch_entity_create(Handle, Parent(parent), Text.Write(name), out Entity placeholder));
            return placeholder;
        }

        public Entity Instantiate(Entity prefab, Entity parent = default(Entity))
        {
            Entity placeholder = Entity.None;
            Check(C.scn_batch_prefab_instantiate(Handle, prefab.Id, Parent(parent), (UIntPtr)1, ref placeholder));
            return placeholder;
        }

        public void SetName(Entity entity, string name) => Check(C.scn_batch_entity_set_name(Handle, entity.Id, Text.Write(name)));
        public void SetEnabled(Entity entity, bool enabled) => Check(C.scn_batch_entity_set_enabled(Handle, entity.Id, Flag(enabled)));

        public void Attach(Entity parent, Entity child, int? position = null, bool keepWorld = false)
        {
            scn_attach_options options = Arguments.Attach(position, keepWorld);
            Check(C.scn_batch_entity_attach(Handle, parent.Id, ref child, (UIntPtr)1, ref options));
        }

        /// <summary>Puts those of the entities that are siblings in the order given.</summary>
        public void KeepOrder(ReadOnlySpan<Entity> entities) => Check(C.scn_batch_keep_order(Handle, ref First(entities), Count(entities)));

        public void AddTag(Entity entity, string tag) => AddTag(MemoryMarshal.CreateSpan(ref entity, 1), tag);

        public void AddTag(ReadOnlySpan<Entity> entities, string tag) =>
            Check(C.scn_batch_tag_add(Handle, Text.Write(tag), ref First(entities), Count(entities)));

        public void RemoveTag(Entity entity, string tag, bool exact = false) =>
            Check(C.scn_batch_tag_remove(Handle, entity.Id, Text.Write(tag), Flag(exact)));

        /// <summary>Adds one more instance of a tag, and returns a placeholder for its key.</summary>
        public ulong AddKeyedTag(Entity entity, string tag)
        {
            Check(C.scn_batch_tag_add_keyed(Handle, entity.Id, Text.Write(tag), out ulong placeholder));
            return placeholder;
        }

        public void RemoveKeyedTag(Entity entity, ulong key) => Check(C.scn_batch_tag_remove_keyed(Handle, entity.Id, key));

        public void Link(Entity owner, params Entity[] members) =>
            Check(C.scn_batch_group_link(Handle, owner.Id, ref First(members), Count(members)));

        /// <summary>Stores the type, so that selectors know it before an entity has it.</summary>
        public void Define<T>() where T : struct => Check(C.scn_batch_component_define(Handle, Layout<T>.Pointer));

        public void Set<T>(Entity entity, T value) where T : struct =>
            Set<T>(MemoryMarshal.CreateSpan(ref entity, 1), MemoryMarshal.CreateSpan(ref value, 1));

        public void Set<T>(ReadOnlySpan<Entity> entities, ReadOnlySpan<T> values) where T : struct =>
            Check(C.scn_batch_component_set(Handle, Layout<T>.Pointer, ref First(entities), Count(entities),
                ref Structs(values, entities.Length)));

        public void Remove<T>(Entity entity) where T : struct =>
            Check(C.scn_batch_component_remove(Handle, entity.Id, Text.Write(Layout<T>.Name)));

        public void SetField(Entity entity, string component, string field, object value)
        {
            using (var scratch = new Scratch())
            {
                scn_named_value named = scratch.Named(field, value);
                Check(C.scn_batch_field_set(Handle, entity.Id, Text.Write(component), ref named, (UIntPtr)1));
            }
        }

        public void SetMeta(string name, object value)
        {
            using (var scratch = new Scratch())
            {
                scn_value native = scratch.Value(value);
                Check(C.scn_batch_meta_set(Handle, Text.Write(name), ref native));
            }
        }

        public void SetUserVersion(ulong version) => Check(C.scn_batch_user_version_set(Handle, version));

        /// <summary>Leaves the entities only the components and tags that this batch gives them.</summary>
        /// <param name="keepUnmentioned">They also keep those that the batch gives to nobody, which may come
        /// from a prefab or a mod. A write to no entities counts as a mention.</param>
        public void RemoveUntouched(ReadOnlySpan<Entity> entities, bool keepUnmentioned = false) =>
            Check(C.scn_batch_remove_untouched(Handle, ref First(entities), Count(entities), Flag(keepUnmentioned)));

        public void DestroyMany(ReadOnlySpan<Entity> entities, DestroyOptions options = DestroyOptions.None) =>
            Check(C.scn_batch_entity_destroy_many(Handle, ref First(entities), Count(entities), options));

        /// <summary>Destroys the selector's matches that this batch does not name, after all else.</summary>
        public void DestroyUntouched(string selector, DestroyOptions options = DestroyOptions.None) =>
            Check(C.scn_batch_destroy_untouched(Handle, Text.Write(selector), options));

        public void Clear() => C.scn_batch_clear(Handle);
        public void Dispose() => Handle.Dispose();
    }
}
