using System;
using System.Collections.Generic;
using System.Linq;
using SceneDb.Native;
using SceneDb.Storing;

namespace SceneDb
{
    /// <summary>A stored component type.</summary>
    public sealed class ComponentInfo
    {
        internal ComponentInfo() { }

        public string Name { get; internal set; }
        public IReadOnlyList<string> FormerNames { get; internal set; }
        public IReadOnlyList<StoredField> Fields { get; internal set; }

        /// <summary>Whether an enum goes into the field by name. Only the types of release 0.1 take a number.</summary>
        internal bool HoldsNames(Names field)
        {
            StoredField stored = field.All.Select(name => Fields.FirstOrDefault(each => each.Name == name) ??
                                                          Fields.FirstOrDefault(each => each.FormerNames.Contains(name)))
                .FirstOrDefault(each => each != null);
            return stored != null && stored.HoldsNames;
        }
    }

    public sealed class StoredField
    {
        internal bool HoldsNames;

        internal StoredField() { }

        public string Name { get; internal set; }
        public IReadOnlyList<string> FormerNames { get; internal set; }

        /// <summary>As the language spells it.</summary>
        public string Type { get; internal set; }

        public object Default { get; internal set; }
    }

    /// <summary>A field that refers to an entity.</summary>
    public struct Referrer
    {
        public Entity Entity { get; internal set; }
        public string Component { get; internal set; }
        public string Field { get; internal set; }
    }

    // Fields by name, and the stored schema. A path leads into a field: names, indexes and a map's keys.
    public sealed unsafe partial class Transaction
    {
        delegate Status PathCall(byte[] component, byte[] field, ref scn_value path, UIntPtr depth, Scratch scratch);

        Status AtPath(string component, string field, object[] path, PathCall call)
        {
            using (var scratch = new Scratch { Keys = this, GoesByName = HasEnum })
            {
                Span<scn_value> steps = path.Select(each => scratch.Value(each)).ToArray();
                return call(Text.Write(component), Text.Write(field), ref Arguments.First<scn_value>(steps), (UIntPtr)steps.Length, scratch);
            }
        }

        scn_value BorrowField(Entity entity, string component, string field, object[] path)
        {
            var value = new scn_value();
            Check(path == null || path.Length == 0
                ? C.scn_field_get(Handle, entity.Id, Text.Write(component), Text.Write(field), out value)
                : AtPath(component, field, path, (byte[] owner, byte[] name, ref scn_value steps, UIntPtr depth, Scratch scratch) =>
                    C.scn_field_get_at(Handle, entity.Id, owner, name, ref steps, depth, out value)));
            return value;
        }

        /// <summary>Any field by name. Its value is as in a Row.</summary>
        public object GetField(Entity entity, string component, string field) => Kept(Values.Read(BorrowField(entity, component, field, null)));

        /// <summary>A field or a part of it as any type that a component may hold, with no boxing.</summary>
        public T GetField<T>(Entity entity, string component, string field, params object[] path) =>
            Kept(PackedValues.FromValue<T>(BorrowField(entity, component, field, path), this, $"{component}.{field}"));

        /// <summary>Adds the component, with its defaults, if the entity lacks it.</summary>
        public void SetField(Entity entity, string component, string field, object value)
        {
            using (var scratch = new Scratch { Keys = this, GoesByName = type => HoldsNames(component, field) })
            {
                scn_named_value named = scratch.Named(field, value);
                Check(C.scn_field_set(Handle, entity.Id, Text.Write(component), ref named, (UIntPtr)1));
            }
        }

        /// <summary>Adds what is missing on the way: a key, a value in place of null, or an element just past the end.</summary>
        public void SetFieldAt(Entity entity, string component, string field, object[] path, object value) =>
            Check(AtPath(component, field, path, (byte[] owner, byte[] name, ref scn_value steps, UIntPtr depth, Scratch scratch) =>
            {
                scn_value native = scratch.Value(value);
                return C.scn_field_set_at(Handle, entity.Id, owner, name, ref steps, depth, ref native);
            }));

        /// <summary>Removes a list's element or a map's key.</summary>
        public void RemoveFieldAt(Entity entity, string component, string field, params object[] path) =>
            Check(AtPath(component, field, path, (byte[] owner, byte[] name, ref scn_value steps, UIntPtr depth, Scratch scratch) =>
                C.scn_field_remove_at(Handle, entity.Id, owner, name, ref steps, depth)));

        /// <summary>The fields that refer to the entity, at any depth.</summary>
        public Referrer[] GetReferrers(Entity entity) =>
            List((ref scn_referrer list, UIntPtr capacity, out UIntPtr count) => C.scn_entity_referrers(Handle, entity.Id, out list, capacity, out count))
                .Select(each => new Referrer { Entity = new Entity(each.entity), Component = Copy(each.component), Field = Copy(each.field) }).ToArray();

        /// <summary>All component types, in the order they were defined.</summary>
        public ComponentInfo[] GetSchema() =>
            List((ref IntPtr list, UIntPtr capacity, out UIntPtr count) => C.scn_schema_list(Handle, out list, capacity, out count))
                .Select(name => GetSchema(Copy(name))).ToArray();

        /// <summary>Null if the file has no such component.</summary>
        public ComponentInfo GetSchema(string component)
        {
            if (!Found(C.scn_schema_get(Handle, Text.Write(component), out scn_component_info info))) return null;
            Check(C.scn_schema_describe(Handle, Text.Write(component), out scn_struct_desc described));
            var fields = new StoredField[(int)described.member_count];
            for (int at = 0; at < fields.Length; at++)
            {
                scn_member member = ((scn_member*)described.members)[at];
                fields[at] = new StoredField
                {
                    Name = Text.Read(member.name),
                    FormerNames = Text.ReadAll(member.former_names),
                    Type = Text.Read(member.type),
                    Default = Values.Read(*(scn_value*)member.default_value),
                    HoldsNames = ((scn_field_info*)info.fields)[at].type > scn_type.Entity,
                };
            }
            return Kept(new ComponentInfo { Name = Text.Read(info.name), FormerNames = Text.ReadAll(info.former_names), Fields = fields });
        }

        internal ComponentInfo FindComponent(Names names) => names.All.Select(GetSchema).FirstOrDefault(each => each != null);

        internal bool HoldsNames(string component, string field) => GetSchema(component)?.HoldsNames(new Names(field)) == true;

        /// <summary>Whether the file stores an enum of this type's name.</summary>
        internal bool HasEnum(Type type)
        {
            Check(C.scn_schema_types(Handle, out scn_types types));
            string[] names = Names.OfType(type).All.ToArray();
            for (int at = 0; at < (int)types.enum_count; at++)
            {
                scn_enum_desc stored = ((scn_enum_desc*)types.enums)[at];
                if (Text.ReadAll(stored.former_names).Append(Copy(stored.name)).Intersect(names).Any()) return true;
            }
            return false;
        }
    }
}
