using System;
using System.Collections.Generic;
using System.Linq;
using System.Numerics;
using System.Runtime.InteropServices;
using SceneDb.Native;
using static SceneDb.Native.Arguments;

namespace SceneDb
{
    public struct TagInstance
    {
        public string Tag { get; internal set; }

        /// <summary>0 for the keyless instance.</summary>
        public ulong Key { get; internal set; }
    }

    // A parent that is left out is the scene.
    public sealed unsafe partial class Transaction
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
                Check(C.scn_entity_create_many(Handle, ref First<Entity>(created), scratch.Names(names), Length(created), out Entity first));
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

        public bool IsShelved(Entity entity) => Ask(C.scn_entity_is_shelved(Handle, entity.Id, out byte shelved), shelved);
        public bool IsAncestor(Entity ancestor, Entity entity) => Ask(C.scn_entity_is_ancestor(Handle, ancestor.Id, entity.Id, out byte flag), flag);

        /// <summary>Also sets the members of the entity's group.</summary>
        public void SetEnabled(Entity entity, bool enabled) => Check(C.scn_entity_set_enabled(Handle, entity.Id, Flag(enabled)));
        public void SetStatic(Entity entity, bool isStatic) => Check(C.scn_entity_set_static(Handle, entity.Id, Flag(isStatic)));

        string Copy(IntPtr text) => Kept(Text.Read(text));

        public string GetName(Entity entity)
        {
            Check(C.scn_entity_get_name(Handle, entity.Id, out IntPtr name));
            return Copy(name);
        }

        public void SetName(Entity entity, string name) => Check(C.scn_entity_set_name(Handle, entity.Id, Text.Write(name)));

        /// <summary>A selector that matches exactly this entity.</summary>
        public string GetLocator(Entity entity) =>
            Text.Utf8.GetString(List((ref byte text, UIntPtr capacity, out UIntPtr length) =>
                C.scn_entity_locator(Handle, entity.Id, out text, capacity, out length)));

        /// <summary>"Not found" is an answer only about an entity that is alive.</summary>
        bool FoundOn(Entity entity, Status status)
        {
            if (status == Status.NotFound) Check(C.scn_entity_get_static(Handle, entity.Id, out byte unused));
            return Found(status);
        }

        Key Copy(scn_key key) => key.text == IntPtr.Zero ? new Key(key.number, null) : new Key(0, Copy(key.text));

        public Key? GetKey(Entity entity) => FoundOn(entity, C.scn_entity_get_key(Handle, entity.Id, out scn_key key)) ? Copy(key) : (Key?)null;

        public void SetKey(Entity entity, Key key)
        {
            fixed (byte* text = Text.Write(key.Text))
            {
                var native = new scn_key { text = (IntPtr)text, number = key.Number };
                Check(C.scn_entity_set_key(Handle, entity.Id, ref native));
            }
        }

        public void RemoveKey(Entity entity) => Check(C.scn_entity_set_key(Handle, entity.Id, ref Null<scn_key>()));

        /// <summary>Entity.None if no entity has the key.</summary>
        public Entity FindKey(Key key) => Found(FindKey(key, out Entity entity)) ? entity : Entity.None;

        Status FindKey(Key key, out Entity entity)
        {
            fixed (byte* text = Text.Write(key.Text))
            {
                var native = new scn_key { text = (IntPtr)text, number = key.Number };
                return C.scn_entity_find_key(Handle, ref native, out entity);
            }
        }

        /// <summary>Entity.None if there is none. The name may hold any character.</summary>
        public Entity FindChild(Entity parent, string name) =>
            Found(C.scn_entity_find_child(Handle, parent.Id, Text.Write(name), out Entity child)) ? child : Entity.None;

        /// <summary>The plain path, which only an entity with named ancestors has.</summary>
        public string GetPath(Entity entity) =>
            Text.Utf8.GetString(List((ref byte text, UIntPtr capacity, out UIntPtr length) =>
                C.scn_entity_path(Handle, entity.Id, out text, capacity, out length)));

        /// <summary>The entity at a plain path, or Entity.None.</summary>
        public Entity FindPath(string path, Entity start = default(Entity)) =>
            Found(C.scn_entity_find_relative(Handle, Parent(start), Text.Write(path), out Entity entity)) ? entity : Entity.None;

        /// <summary>Entity.None for a root.</summary>
        public Entity GetParent(Entity entity) =>
            FoundOn(entity, C.scn_entity_parent(Handle, entity.Id, out Entity parent)) ? parent : Entity.None;

        public Entity[] GetChildren(Entity parent) =>
            List((ref Entity list, UIntPtr capacity, out UIntPtr count) =>
                C.scn_entity_children(Handle, parent.Id, UIntPtr.Zero, out list, capacity, out count));

        /// <summary>Its position among its siblings.</summary>
        public int GetIndex(Entity entity)
        {
            Check(C.scn_entity_index(Handle, entity.Id, out UIntPtr index));
            return (int)index;
        }

        /// <summary>Makes the entity the last root of its forest.</summary>
        public void Detach(Entity entity) => Check(C.scn_entity_detach(Handle, entity.Id));

        public void Attach(Entity parent, Entity child, int? position = null, bool keepWorld = false) =>
            Attach(parent, MemoryMarshal.CreateSpan(ref child, 1), position, keepWorld);

        public void Attach(Entity parent, ReadOnlySpan<Entity> children, int? position = null, bool keepWorld = false)
        {
            scn_attach_options options = Arguments.Attach(position, keepWorld);
            Check(C.scn_entity_attach(Handle, parent.Id, ref First(children), Length(children), ref options));
        }

        /// <summary>The translation is in M41, M42 and M43.</summary>
        public Matrix4x4 GetWorld(Entity entity)
        {
            Check(C.scn_entity_world(Handle, entity.Id, out Matrix4x4 world));
            return world;
        }

        /// <summary>Stores a Transform, and a PostTransform if the matrix needs one.</summary>
        public void SetLocalMatrix(Entity entity, Matrix4x4 local) => Check(C.scn_entity_set_local_matrix(Handle, entity.Id, ref local));

        /// <summary>The entities in the scene whose world position is in the sphere or the box, by id.</summary>
        public Entity[] FindNear(Vector3 center, double radius) =>
            List((ref Entity list, UIntPtr capacity, out UIntPtr count) => C.scn_entity_find_near(Handle, ref center, radius, out list, capacity, out count));

        public Entity[] FindInside(Vector3 min, Vector3 max) =>
            List((ref Entity list, UIntPtr capacity, out UIntPtr count) => C.scn_entity_find_inside(Handle, ref min, ref max, out list, capacity, out count));

        /// <summary>The entity and the members of its group; never refused.</summary>
        public void Destroy(Entity entity) => Check(C.scn_entity_destroy(Handle, entity.Id));
        public void DestroyTree(Entity entity) => Check(C.scn_entity_destroy_tree(Handle, entity.Id));

        /// <summary>Refuses to split a group or orphan a child unless the options allow it.</summary>
        public ulong DestroyMany(ReadOnlySpan<Entity> entities, DestroyOptions options = DestroyOptions.None)
        {
            Check(C.scn_entity_destroy_many(Handle, ref First(entities), Length(entities), (uint)options, out ulong destroyed));
            return destroyed;
        }

        public void AddTag(Entity entity, string tag) => AddTag(MemoryMarshal.CreateSpan(ref entity, 1), tag);

        public void AddTag(ReadOnlySpan<Entity> entities, string tag) =>
            Check(C.scn_tag_add(Handle, Text.Write(tag), ref First(entities), Length(entities)));

        /// <summary>A tag covers its subtypes, unless `exact`. False if there was none.</summary>
        public bool RemoveTag(Entity entity, string tag, bool exact = false) =>
            FoundOn(entity, C.scn_tag_remove(Handle, entity.Id, Text.Write(tag), Match(exact)));

        public bool HasTag(Entity entity, string tag, bool exact = false) =>
            Ask(C.scn_tag_has(Handle, entity.Id, Text.Write(tag), Match(exact), out byte has), has);

        /// <summary>False if it had no others.</summary>
        public bool RemoveTagsExcept(Entity entity, string[] tags, bool exact = false)
        {
            using (var scratch = new Scratch())
                return FoundOn(entity, C.scn_tag_remove_except(Handle, entity.Id, scratch.Names(tags), (UIntPtr)tags.Length, Match(exact)));
        }

        /// <summary>Adds one more instance of a tag, and returns its key.</summary>
        public ulong AddKeyedTag(Entity entity, string tag)
        {
            Check(C.scn_tag_add_keyed(Handle, entity.Id, Text.Write(tag), out ulong key));
            return key;
        }

        /// <summary>False if the entity had no such instance.</summary>
        public bool RemoveKeyedTag(Entity entity, ulong key) => FoundOn(entity, C.scn_tag_remove_keyed(Handle, entity.Id, key));

        public string[] GetTags(Entity entity) => GetTagInstances(entity).Select(each => each.Tag).Distinct().ToArray();

        public TagInstance[] GetTagInstances(Entity entity) =>
            List((ref scn_tag_instance list, UIntPtr capacity, out UIntPtr count) => C.scn_tag_list(Handle, entity.Id, out list, capacity, out count))
                .Select(each => new TagInstance { Tag = Copy(each.tag), Key = each.key }).ToArray();

        /// <summary>The tags in use whose names start with `prefix`, and how many entities have each.</summary>
        public IReadOnlyDictionary<string, ulong> ListTags(string prefix = "") =>
            List((ref scn_tag_info list, UIntPtr capacity, out UIntPtr count) => C.scn_tag_list_types(Handle, Text.Write(prefix), out list, capacity, out count))
                .ToDictionary(each => Copy(each.tag), each => each.entities);

        public void Link(Entity owner, params Entity[] members) =>
            Check(C.scn_group_link(Handle, owner.Id, ref First<Entity>(members), Length(members)));

        public void Unlink(Entity owner, Entity member) => Check(C.scn_group_unlink(Handle, owner.Id, member.Id));

        /// <summary>The owner first; empty if it owns no group.</summary>
        public Entity[] GetGroup(Entity owner) =>
            List((ref Entity list, UIntPtr capacity, out UIntPtr count) =>
                C.scn_group_members(Handle, owner.Id, out list, capacity, out count));

        /// <summary>The owners of the groups that the entity is in.</summary>
        public Entity[] GetGroupOwners(Entity member) =>
            List((ref Entity list, UIntPtr capacity, out UIntPtr count) => C.scn_group_owners(Handle, member.Id, out list, capacity, out count));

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
            Check(C.scn_prefab_instantiate(Handle, prefab.Id, Parent(parent), Length(copies), out First<Entity>(copies)));
    }
}
