using System;
using System.Collections.Generic;
using System.Linq;
using System.Numerics;
using System.Runtime.InteropServices;
using SceneDb.Native;
using static SceneDb.Native.Arguments;

namespace SceneDb
{
    // A parent that is left out is the scene.
    public sealed partial class Transaction
    {
        public Entity Create(string name = null, Entity parent = default(Entity))
        {
            Check(C.scn_entity_create(Handle, Parent(parent), Text.Write(name), out Entity entity));
            return entity;
        }

        /// <summary>Fills `created` with new children of one parent. `names` may be null.</summary>
        public void Create(Span<Entity> created, Entity parent = default(Entity), IReadOnlyList<string> names = null)
        {
            if (names != null && names.Count != created.Length) throw new ArgumentException("each entity needs one name");
            created.Fill(new Entity(Parent(parent)));
            using (var scratch = new Scratch())
            {
                Check(C.scn_entity_create_many(Handle, ref First(created), scratch.Names(names), Count(created), out Entity first));
                for (int at = 0; at < created.Length; at++) created[at] = new Entity(first.Id + (ulong)at);
            }
        }

        bool Ask(Status status, byte answer)
        {
            Check(status);
            return answer != 0;
        }

        public bool IsAlive(Entity entity) => Ask(C.scn_entity_is_alive(Handle, entity.Id, out byte alive), alive);
        public bool IsEnabled(Entity entity) => Ask(C.scn_entity_get_enabled(Handle, entity.Id, out byte enabled), enabled);
        public bool IsStatic(Entity entity) => Ask(C.scn_entity_get_static(Handle, entity.Id, out byte flag), flag);

        /// <summary>Also sets the members of the entity's group.</summary>
        public void SetEnabled(Entity entity, bool enabled) => Check(C.scn_entity_set_enabled(Handle, entity.Id, Flag(enabled)));
        public void SetStatic(Entity entity, bool isStatic) => Check(C.scn_entity_set_static(Handle, entity.Id, Flag(isStatic)));

        /// <summary>Reads text that the transaction lends, which a finalizer must not end meanwhile.</summary>
        string Copy(IntPtr text)
        {
            string copy = Text.Read(text);
            GC.KeepAlive(Handle);
            return copy;
        }

        public string GetName(Entity entity)
        {
            Check(C.scn_entity_get_name(Handle, entity.Id, out IntPtr name));
            return Copy(name);
        }

        public void SetName(Entity entity, string name) => Check(C.scn_entity_set_name(Handle, entity.Id, Text.Write(name)));

        /// <summary>A selector that matches exactly this entity.</summary>
        public string GetLocator(Entity entity) =>
            Text.Utf8.GetString(List((ref byte text, UIntPtr capacity, out UIntPtr length) =>
                C.scn_entity_locator(Handle, entity.Id, ref text, capacity, out length)));

        /// <summary>"Not found" is an answer only about an entity that is alive.</summary>
        bool FoundOn(Entity entity, Status status)
        {
            if (status == Status.NotFound) Check(C.scn_entity_get_static(Handle, entity.Id, out byte unused));
            return Found(status);
        }

        public Key? GetKey(Entity entity)
        {
            if (!FoundOn(entity, C.scn_entity_get_key(Handle, entity.Id, out scn_key key))) return null;
            return new Key(key.number, key.text == IntPtr.Zero ? null : Copy(key.text));
        }

        public void SetKey(Entity entity, Key key)
        {
            using (var scratch = new Scratch()) Check(C.scn_entity_set_key(Handle, entity.Id, scratch.Key(key)));
        }

        /// <summary>Entity.None if no entity has the key.</summary>
        public Entity FindKey(Key key)
        {
            using (var scratch = new Scratch())
                return Found(C.scn_entity_find_key(Handle, scratch.Key(key), out Entity entity)) ? entity : Entity.None;
        }

        /// <summary>The entity at a plain path, or Entity.None.</summary>
        public Entity FindPath(string path, Entity start = default(Entity)) =>
            Found(C.scn_entity_find_relative(Handle, Parent(start), Text.Write(path), out Entity entity)) ? entity : Entity.None;

        /// <summary>Entity.None for a root.</summary>
        public Entity GetParent(Entity entity) =>
            FoundOn(entity, C.scn_entity_parent(Handle, entity.Id, out Entity parent)) ? parent : Entity.None;

        public Entity[] GetChildren(Entity parent) =>
            List((ref Entity list, UIntPtr capacity, out UIntPtr count) =>
                C.scn_entity_children(Handle, parent.Id, UIntPtr.Zero, ref list, capacity, out count));

        public void Attach(Entity parent, Entity child, int? position = null, bool keepWorld = false) =>
            Attach(parent, MemoryMarshal.CreateSpan(ref child, 1), position, keepWorld);

        public void Attach(Entity parent, ReadOnlySpan<Entity> children, int? position = null, bool keepWorld = false)
        {
            scn_attach_options options = Arguments.Attach(position, keepWorld);
            Check(C.scn_entity_attach(Handle, parent.Id, ref First(children), Count(children), ref options));
        }

        /// <summary>The translation is in M41, M42 and M43.</summary>
        public Matrix4x4 GetWorld(Entity entity)
        {
            Check(C.scn_entity_world(Handle, entity.Id, out Matrix4x4 world));
            return world;
        }

        /// <summary>The entity and the members of its group; never refused.</summary>
        public void Destroy(Entity entity) => Check(C.scn_entity_destroy(Handle, entity.Id));
        public void DestroyTree(Entity entity) => Check(C.scn_entity_destroy_tree(Handle, entity.Id));

        /// <summary>Refuses to split a group or orphan a child unless the options allow it.</summary>
        public ulong DestroyMany(ReadOnlySpan<Entity> entities, DestroyOptions options = DestroyOptions.None)
        {
            Check(C.scn_entity_destroy_many(Handle, ref First(entities), Count(entities), options, out ulong destroyed));
            return destroyed;
        }

        public void AddTag(Entity entity, string tag) => AddTag(MemoryMarshal.CreateSpan(ref entity, 1), tag);

        public void AddTag(ReadOnlySpan<Entity> entities, string tag) =>
            Check(C.scn_tag_add(Handle, Text.Write(tag), ref First(entities), Count(entities)));

        /// <summary>A tag covers its subtypes, unless `exact`. False if there was none.</summary>
        public bool RemoveTag(Entity entity, string tag, bool exact = false) =>
            FoundOn(entity, C.scn_tag_remove(Handle, entity.Id, Text.Write(tag), Flag(exact)));

        public bool HasTag(Entity entity, string tag, bool exact = false) =>
            Ask(C.scn_tag_has(Handle, entity.Id, Text.Write(tag), Flag(exact), out byte has), has);

        public string[] GetTags(Entity entity) =>
            List((ref scn_tag_instance list, UIntPtr capacity, out UIntPtr count) =>
                    C.scn_tag_list(Handle, entity.Id, ref list, capacity, out count))
                .Select(instance => Copy(instance.tag)).Distinct().ToArray();

        public void Link(Entity owner, params Entity[] members) =>
            Check(C.scn_group_link(Handle, owner.Id, ref First(members), Count(members)));

        public void Unlink(Entity owner, Entity member) => Check(C.scn_group_unlink(Handle, owner.Id, member.Id));

        /// <summary>The owner first; empty if it owns no group.</summary>
        public Entity[] GetGroup(Entity owner) =>
            List((ref Entity list, UIntPtr capacity, out UIntPtr count) =>
                C.scn_group_members(Handle, owner.Id, ref list, capacity, out count));

        /// <summary>Copies a subtree to the shelf.</summary>
        public Entity CreatePrefab(Entity entity, string name = null)
        {
            Check(C.scn_prefab_create(Handle, entity.Id, Entity.Shelf.Id, Text.Write(name), out Entity prefab));
            return prefab;
        }

        public Entity Instantiate(Entity prefab, Entity parent = default(Entity))
        {
            Entity copy = Entity.None;
            Instantiate(prefab, MemoryMarshal.CreateSpan(ref copy, 1), parent);
            return copy;
        }

        /// <summary>Fills `copies` with the roots of that many copies.</summary>
        public void Instantiate(Entity prefab, Span<Entity> copies, Entity parent = default(Entity)) =>
            Check(C.scn_prefab_instantiate(Handle, prefab.Id, Parent(parent), Count(copies), ref First(copies)));
    }
}
