using System;
using System.Runtime.InteropServices;
using SceneDb.Native;
using static SceneDb.Native.Arguments;

namespace SceneDb
{
    /// <summary>
    /// Records changes with no transaction and no I/O, to be committed in the background. The entities that
    /// it gives are placeholders: use them anywhere in this batch, and resolve them with its ticket.
    /// </summary>
    public sealed unsafe partial class Batch : IDisposable
    {
        internal readonly BatchHandle Handle;
        readonly Database database;
        byte[] name = new byte[64];

        /// <summary>A batch that belongs to no database, for a Committer or for Transaction.Apply.</summary>
        /// <param name="skipMissing">Pass over entities that no longer exist instead of failing.</param>
        public Batch(bool skipMissing = false)
        {
            var options = new scn_batch_options { struct_size = SizeOf<scn_batch_options>(), skip_missing = Flag(skipMissing) };
            Errors.Check(C.scn_batch_create(ref options, out Handle, out scn_error error), ref error);
        }

        internal Batch(Database database, bool skipMissing) : this(skipMissing) { this.database = database; }

        /// <summary>Hands a batch from Database.CreateBatch to that database's committer. See Committer.Submit.</summary>
        public Ticket Submit(SaveTarget saveTo = null, string origin = null, string label = null) =>
            (database ?? throw new InvalidOperationException("this batch belongs to no database; give it to a Committer"))
                .Committer.Submit(this, saveTo, origin, label);

        /// <summary>How many operations are recorded.</summary>
        public int Count => (int)C.scn_batch_count(Handle);

        void Check(Status status)
        {
            if (status != Status.Ok) throw Errors.From(status, C.scn_batch_error(Handle));
        }

        /// <summary>A call's one name, in memory that the next call reuses, so that recording makes no garbage.</summary>
        byte[] Name(string text) => Text.Write(text, ref name);

        delegate Status KeyCall(BatchHandle batch, ref scn_key key, out Entity placeholder);

        static readonly KeyCall FindOrCreate = (BatchHandle batch, ref scn_key key, out Entity placeholder) => C.scn_batch_key(batch, ref key, out placeholder);
        static readonly KeyCall Refer = (BatchHandle batch, ref scn_key key, out Entity placeholder) => C.scn_batch_key_ref(batch, ref key, out placeholder);

        Entity WithKey(Key key, KeyCall call)
        {
            fixed (byte* text = Name(key.Text))
            {
                var native = new scn_key { text = (IntPtr)text, number = key.Number };
                Check(call(Handle, ref native, out Entity placeholder));
                return placeholder;
            }
        }

        /// <summary>The entity with this key, which is created if the key is new.</summary>
        public Entity Key(Key key) => WithKey(key, FindOrCreate);

        /// <summary>
        /// A reference to a key, which neither creates its entity nor keeps it alive. In a value it is
        /// None if no entity has the key once the batch is done.
        /// </summary>
        public Entity Ref(Key key) => WithKey(key, Refer);

        /// <summary>The entity with this key. If the key is new, it goes to a new copy of the prefab.</summary>
        public Entity InstantiateKeyed(Entity prefab, Key key, Entity parent = default(Entity))
        {
            fixed (byte* text = Name(key.Text))
            {
                var native = new scn_key { text = (IntPtr)text, number = key.Number };
                Check(C.scn_batch_prefab_instantiate_keyed(Handle, prefab.Id, Parent(parent), ref native, (UIntPtr)1, out Entity placeholder));
                return placeholder;
            }
        }

        public void SetKey(Entity entity, Key key)
        {
            fixed (byte* text = Name(key.Text))
            {
                var native = new scn_key { text = (IntPtr)text, number = key.Number };
                Check(C.scn_batch_entity_set_key(Handle, entity.Id, ref native));
            }
        }

        /// <summary>The entity at a plain path, such as "~/Goblin", or "Arm/Sword" from an instance.</summary>
        public Entity FindPath(string path, Entity start = default(Entity))
        {
            Check(C.scn_batch_entity_find_relative(Handle, Parent(start), Name(path), out Entity placeholder));
            return placeholder;
        }

        public Entity Create(string name = null, Entity parent = default(Entity))
        {
            Check(C.scn_batch_entity_create(Handle, Parent(parent), Name(name), out Entity placeholder));
            return placeholder;
        }

        public Entity Instantiate(Entity prefab, Entity parent = default(Entity))
        {
            Check(C.scn_batch_prefab_instantiate(Handle, prefab.Id, Parent(parent), (UIntPtr)1, out Entity placeholder));
            return placeholder;
        }

        public void SetName(Entity entity, string name) => Check(C.scn_batch_entity_set_name(Handle, entity.Id, Name(name)));
        public void SetEnabled(Entity entity, bool enabled) => Check(C.scn_batch_entity_set_enabled(Handle, entity.Id, Flag(enabled)));
        public void SetStatic(Entity entity, bool isStatic) => Check(C.scn_batch_entity_set_static(Handle, entity.Id, Flag(isStatic)));

        public void Attach(Entity parent, Entity child, int? position = null, bool keepWorld = false)
        {
            scn_attach_options options = Arguments.Attach(position, keepWorld);
            Check(C.scn_batch_entity_attach(Handle, parent.Id, ref child, (UIntPtr)1, ref options));
        }

        public void Detach(Entity entity) => Check(C.scn_batch_entity_detach(Handle, entity.Id));

        /// <summary>Puts those of the entities that are siblings in the order given.</summary>
        public void KeepOrder(ReadOnlySpan<Entity> entities) => Check(C.scn_batch_keep_order(Handle, ref First(entities), Length(entities)));

        public void AddTag(Entity entity, string tag) => AddTag(MemoryMarshal.CreateSpan(ref entity, 1), tag);

        public void AddTag(ReadOnlySpan<Entity> entities, string tag) =>
            Check(C.scn_batch_tag_add(Handle, Name(tag), ref First(entities), Length(entities)));

        public void RemoveTag(Entity entity, string tag, bool exact = false) =>
            Check(C.scn_batch_tag_remove(Handle, entity.Id, Name(tag), Match(exact)));

        public void RemoveTagsExcept(Entity entity, string[] tags, bool exact = false)
        {
            using (var scratch = new Scratch())
                Check(C.scn_batch_tag_remove_except(Handle, entity.Id, scratch.Names(tags), (UIntPtr)tags.Length, Match(exact)));
        }

        /// <summary>Adds one more instance of a tag, and returns a placeholder for its key.</summary>
        public ulong AddKeyedTag(Entity entity, string tag)
        {
            Check(C.scn_batch_tag_add_keyed(Handle, entity.Id, Name(tag), out ulong placeholder));
            return placeholder;
        }

        public void RemoveKeyedTag(Entity entity, ulong key) => Check(C.scn_batch_tag_remove_keyed(Handle, entity.Id, key));

        public void Link(Entity owner, params Entity[] members) =>
            Check(C.scn_batch_group_link(Handle, owner.Id, ref First<Entity>(members), Length(members)));

        public void Unlink(Entity owner, Entity member) => Check(C.scn_batch_group_unlink(Handle, owner.Id, member.Id));

        public void SetMeta(string name, object value)
        {
            using (var scratch = new Scratch { Keys = this })
            {
                scn_value native = scratch.Value(value);
                Check(C.scn_batch_meta_set(Handle, Name(name), ref native));
            }
        }

        public void SetUserVersion(ulong version) => Check(C.scn_batch_user_version_set(Handle, version));

        /// <summary>Leaves the entities only the components and tags that this batch gives them.</summary>
        /// <param name="keepUnmentioned">They also keep those that the batch gives to nobody, which may come
        /// from a prefab or a mod. A write to no entities counts as a mention.</param>
        public void RemoveUntouched(ReadOnlySpan<Entity> entities, bool keepUnmentioned = false) =>
            Check(C.scn_batch_remove_untouched(Handle, ref First(entities), Length(entities),
                keepUnmentioned ? (uint)scn_untouched_flags.KeepUnmentioned : 0));

        /// <summary>The entity and the members of its group; never refused.</summary>
        public void Destroy(Entity entity) => Check(C.scn_batch_entity_destroy(Handle, entity.Id));
        public void DestroyTree(Entity entity) => Check(C.scn_batch_entity_destroy_tree(Handle, entity.Id));

        public void DestroyMany(ReadOnlySpan<Entity> entities, DestroyOptions options = DestroyOptions.None) =>
            Check(C.scn_batch_entity_destroy_many(Handle, ref First(entities), Length(entities), (uint)options));

        /// <summary>Destroys the selector's matches that this batch does not name, after all else.</summary>
        public void DestroyUntouched(string selector, DestroyOptions options = DestroyOptions.None) =>
            Check(C.scn_batch_destroy_untouched(Handle, Name(selector), (uint)options));

        public void Clear()
        {
            C.scn_batch_clear(Handle);
            ForgetComponents();
        }

        public void Dispose() => Handle.Dispose();
    }
}
