using System;
using System.Collections.Generic;
using System.Linq;
using SceneDb.Native;
using SceneDb.Storing;
using static SceneDb.Native.Arguments;

namespace SceneDb
{
    // A batch from a database looks at its schema where that decides how a value is stored. Any other
    // batch records the usual way, and is held against the file before it runs.
    public sealed partial class Batch : IComponentSink
    {
        readonly Dictionary<Component, Component> variants = new Dictionary<Component, Component>();
        readonly HashSet<(string Component, string Field)> numberedEnums = new HashSet<(string, string)>();
        Component lastUsed, lastVariant;

        Component Use<T>()
        {
            Component component = Component<T>.Current;
            if (component == lastUsed) return lastVariant;
            if (!variants.TryGetValue(component, out Component variant)) variants[component] = variant = ChooseVariant(component);
            lastUsed = component;
            return lastVariant = variant;
        }

        // A lambda makes garbage as soon as its method starts, so this is not a part of Use.
        Component ChooseVariant(Component component)
        {
            Component variant = database != null && component.HasVariants ? database.Reading(txn => txn.Use(component)) : component;
            database?.Claims.Add(variant);
            return variant;
        }

        internal void ForgetComponents()
        {
            variants.Clear();
            numberedEnums.Clear();
            lastUsed = null;
        }

        internal bool DependsOnSchema => database == null && (numberedEnums.Count > 0 || variants.Keys.Any(each => each.HasVariants));

        internal void Claim(Claims claims)
        {
            foreach (Component each in variants.Values) claims.Add(each);
        }

        /// <summary>Throws if the file stores by name what was recorded as a number. Gives the types to rename first.</summary>
        internal Component[] HoldAgainst(Transaction txn)
        {
            foreach (Component each in variants.Keys)
            {
                foreach (Names field in each.Numbered.Where(field => txn.FindComponent(each.Names)?.HoldsNames(field) == true))
                    throw StoredByName(each.Names.Present, field.Present);
            }
            foreach ((string Component, string Field) each in numberedEnums.Where(each => txn.HoldsNames(each.Component, each.Field)))
                throw StoredByName(each.Component, each.Field);
            return variants.Keys.Select(txn.Use).Where(each => each.TakesOldName).ToArray();
        }

        static Exception StoredByName(string component, string field) =>
            Errors.Make(Status.WrongType, $"{component}.{field} is stored by name, but the batch has an enum's number for it; " +
                                          "make the batch with Database.CreateBatch, or mark the enum [StoredType]");

        Entity IKeys.EntityOf(Key key) => Ref(key);
        Key? IKeys.KeyOf(Entity entity) => null;

        void IComponentSink.Take(Component component, ReadOnlySpan<Entity> entities, ref byte values, int size) =>
            Check(component.IsFlat
                ? C.scn_batch_component_set(Handle, component.Layout, ref First(entities), Length(entities), ref values)
                : C.scn_batch_component_set_encoded(Handle, component.Layout, ref First(entities), Length(entities), ref values, (UIntPtr)size));

        /// <summary>Stores the type, so that selectors know it before an entity has it.</summary>
        public void Define<T>() => Check(C.scn_batch_component_define(Handle, Use<T>().Layout));

        /// <summary>Copies the value now, so the game may go on changing it.</summary>
        public void Set<T>(Entity entity, T value) => Component<T>.Write(this, Use<T>(), entity, value);

        public void Set<T>(ReadOnlySpan<Entity> entities, ReadOnlySpan<T> values) => Component<T>.Write(this, Use<T>(), entities, values);

        /// <summary>The same for the entity with a key, which is created if the key is new. Returns its placeholder.</summary>
        public Entity Set<T>(Key key, T value)
        {
            Component component = Use<T>();
            Entity entity = Key(key);
            Component<T>.Write(this, component, entity, value);
            return entity;
        }

        public void Remove<T>(Entity entity)
        {
            Component component = Use<T>();
            // The file may still have a former name, until it is given the present one.
            if (component.IsRenamed) Check(C.scn_batch_component_define(Handle, component.Presence));
            Check(C.scn_batch_component_remove(Handle, entity.Id, Name(component.Names.Present)));
        }

        public void SetField(Entity entity, string component, string field, object value)
        {
            using (var scratch = new Scratch { Keys = this, GoesByName = type => HoldsNames(component, field) })
            {
                scn_named_value named = scratch.Named(field, value);
                Check(C.scn_batch_field_set(Handle, entity.Id, Name(component), ref named, (UIntPtr)1));
            }
        }

        bool HoldsNames(string component, string field)
        {
            ShapeField recorded = variants.Values.Where(each => each.Names.Present == component)
                .SelectMany(each => each.Record.Shape.Fields).FirstOrDefault(each => each.Names.Present == field);
            if (recorded != null && recorded.Shape.HoldsEnum) return true;
            if (database != null) return database.Reading(txn => txn.HoldsNames(component, field));
            numberedEnums.Add((component, field));
            return false;
        }
    }
}
