using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using SceneDb.Native;

namespace SceneDb.Storing
{
    /// <summary>What a type or a member is called in the file.</summary>
    sealed class Names
    {
        const BindingFlags Declared = Raw.Instance | BindingFlags.DeclaredOnly;

        public readonly string Present;
        public readonly string[] Former;

        /// <summary>The game chose it with an attribute, and so may mean to share it with another type.</summary>
        public bool IsChosen;

        public Names(string present, IEnumerable<string> former = null)
        {
            Present = present;
            Former = former?.ToArray() ?? new string[0];
        }

        public IEnumerable<string> All => new[] { Present }.Concat(Former);

        public Names AlsoFormerly(IEnumerable<string> more) => new Names(Present, Former.Concat(more)) { IsChosen = IsChosen };

        public static StoredNameAttribute AttributeOf(MemberInfo member) =>
            member?.GetCustomAttributes(typeof(StoredNameAttribute), false).Cast<StoredNameAttribute>().FirstOrDefault();

        static Names From(StoredNameAttribute given, string own) =>
            new Names(given?.Name ?? own, given?.FormerNames) { IsChosen = given?.Name != null };

        /// <summary>The field behind an automatic property has the property's name in angle brackets.</summary>
        public static string InSource(FieldInfo field) =>
            field.Name[0] == '<' ? field.Name.Substring(1, field.Name.IndexOf('>') - 1) : field.Name;

        /// <summary>
        /// A field goes by the name of its property, so that to write out an automatic property loses nothing.
        /// Release 0.1 did not do so for those that are written out, and its kind of component keeps its names.
        /// </summary>
        public static Names OfField(FieldInfo field)
        {
            string own = InSource(field);
            PropertyInfo property = PropertyOf(field);
            StoredNameAttribute given = AttributeOf(field) ?? AttributeOf(property);
            bool keepsOwn = property == null || (AttributeOf(property) == null && Blocks.IsFirstKindOfComponent(field.DeclaringType));
            Names names = From(given, keepsOwn ? own : property.Name);
            return names.IsChosen || names.All.Contains(own) ? names : names.AlsoFormerly(new[] { own });
        }

        /// <summary>The property Hp stands for a private hp, _hp or m_Hp, if only one of them is there.</summary>
        static PropertyInfo PropertyOf(FieldInfo field)
        {
            PropertyInfo[] properties = field.DeclaringType.GetProperties(Declared);
            PropertyInfo automatic = properties.FirstOrDefault(each => each.Name == InSource(field));
            if (automatic != null) return automatic;
            string stem = Stem(InSource(field));
            if (field.IsPublic || field.DeclaringType.GetFields(Declared).Count(each => Stem(InSource(each)) == stem) > 1) return null;
            return properties.FirstOrDefault(each => each.PropertyType == field.FieldType && each.Name.ToLowerInvariant() == stem);
        }

        static string Stem(string name) => (name.StartsWith("m_", StringComparison.Ordinal) ? name.Substring(2) : name.TrimStart('_')).ToLowerInvariant();

        /// <summary>An attribute that named nothing would lose a renamed value in silence.</summary>
        public static void RequireFieldsForProperties(Type type)
        {
            PropertyInfo stray = type.GetProperties(Declared).Where(each => AttributeOf(each) != null)
                .Except(type.GetFields(Declared).Select(PropertyOf)).FirstOrDefault();
            if (stray != null)
                throw new NotSupportedException($"{InFull(type)}.{stray.Name} has no field of its name; put its [Field] on the field that holds its value");
        }

        /// <summary>An attribute on a generic type gives all its instances one name, so sharing it is a mistake.</summary>
        public static Names OfComponent(Type type)
        {
            Names names = From(AttributeOf(type), Bare(type) + Arguments(type));
            names.IsChosen &= !type.IsGenericType;
            return names;
        }

        /// <summary>Of a type inside a component, such as Door.State. A static class counts as a namespace.</summary>
        public static Names OfType(Type type)
        {
            if (type.IsArray) return new Names(OfType(type.GetElementType()).Present + "[]");
            string own = Bare(type), arguments = Arguments(type);
            for (Type outer = type.DeclaringType; outer != null; outer = outer.DeclaringType)
            {
                if (!(outer.IsAbstract && outer.IsSealed)) own = Bare(outer) + "." + own;
            }
            Names names = From(AttributeOf(type), own);
            return new Names(names.Present + arguments, names.Former.Select(each => each + arguments)) { IsChosen = names.IsChosen };
        }

        static string Bare(Type type) => type.Name.Split('`')[0];

        static string Arguments(Type type) =>
            type.IsGenericType ? $"<{string.Join(", ", type.GetGenericArguments().Select(each => OfType(each).Present))}>" : "";

        /// <summary>For messages.</summary>
        public static string InFull(Type type)
        {
            if (type.IsArray) return InFull(type.GetElementType()) + "[]";
            string name = Bare(type);
            for (Type outer = type.DeclaringType; outer != null; outer = outer.DeclaringType) name = Bare(outer) + "." + name;
            if (type.IsGenericType) name += $"<{string.Join(", ", type.GetGenericArguments().Select(InFull))}>";
            return type.Namespace == null ? name : type.Namespace + "." + name;
        }
    }

    /// <summary>The types that have been used with one open database, so that two never share a name by accident.</summary>
    sealed class Claims
    {
        readonly Dictionary<string, Type> owners = new Dictionary<string, Type>();
        readonly HashSet<Component> known = new HashSet<Component>();

        public Component[] Known
        {
            get
            {
                lock (known) return known.ToArray();
            }
        }

        public void Add(Component component)
        {
            lock (known)
            {
                if (known.Contains(component)) return;
                if (!component.Names.IsChosen) Claim("component " + component.Names.Present, component.Type, ComponentAdvice(component.Type));
                if (component.TakesOldName) Claim("component " + component.OldName, component.Type, "rename it in a migration");
                foreach (Shape each in component.NamedShapes.Where(each => !each.Names.IsChosen))
                    Claim("type " + each.Names.Present, each.Owner, TypeAdvice);
                known.Add(component);
            }
        }

        public const string TypeAdvice = "give one of them another name with [StoredType(\"Name\")]";

        static string ComponentAdvice(Type type) =>
            type.IsGenericType ? "a generic type needs no name in its attribute" : "give one of them another name with [Component(\"Name\")]";

        void Claim(string what, Type type, string advice)
        {
            if (owners.TryGetValue(what, out Type owner) && owner != type) throw Clash(what, owner, type, advice);
            owners[what] = type;
        }

        public static Exception Clash(string what, Type first, Type second, string advice) =>
            Errors.Make(Status.Exists, $"{Names.InFull(first)} and {Names.InFull(second)} both claim the stored {what}; {advice}");
    }
}
