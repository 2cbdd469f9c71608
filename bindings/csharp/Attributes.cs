using System;
using System.Collections.Generic;
using System.Linq;

namespace SceneDb
{
    /// <summary>The name that a type or a member is stored under, if it is not its own.</summary>
    public abstract class StoredNameAttribute : Attribute
    {
        internal StoredNameAttribute(string name) { Name = name; }

        public string Name { get; }

        /// <summary>What earlier versions of the game called it.</summary>
        public string[] FormerNames { get; set; }
    }

    [AttributeUsage(AttributeTargets.Struct | AttributeTargets.Class | AttributeTargets.Interface, Inherited = false)]
    public sealed class ComponentAttribute : StoredNameAttribute
    {
        public ComponentAttribute(string name = null) : base(name) { }
    }

    /// <summary>For a type inside a component. An enum that has it is stored by its members' names everywhere.</summary>
    [AttributeUsage(AttributeTargets.Struct | AttributeTargets.Class | AttributeTargets.Interface | AttributeTargets.Enum, Inherited = false)]
    public sealed class StoredTypeAttribute : StoredNameAttribute
    {
        public StoredTypeAttribute(string name = null) : base(name) { }
    }

    /// <summary>For a field, a property or an enum's member.</summary>
    [AttributeUsage(AttributeTargets.Field | AttributeTargets.Property)]
    public sealed class FieldAttribute : StoredNameAttribute
    {
        public FieldAttribute(string name = null) : base(name) { }
    }

    /// <summary>The subclasses that a save may hold. Loading makes no other, whatever the file says.</summary>
    public static class StoredTypes
    {
        static readonly List<Type> Registered = new List<Type>();
        static volatile int generation;

        /// <summary>Changes when what was found out about the game's types is out of date.</summary>
        internal static int Generation => generation;

        /// <summary>Lets a T be stored wherever one of its base classes or interfaces is declared.</summary>
        public static void Register<T>() where T : class => Register(typeof(T));

        public static void Register(Type subclass)
        {
            if (subclass == null) throw new ArgumentNullException(nameof(subclass));
            if (!subclass.IsClass || subclass.IsAbstract || subclass.ContainsGenericParameters)
                throw new ArgumentException($"{subclass} is not a class that can have instances");
            lock (Registered)
            {
                if (Registered.Contains(subclass)) return;
                Registered.Add(subclass);
                generation++;
            }
        }

        internal static Type[] SubclassesOf(Type type)
        {
            lock (Registered) return Registered.Where(each => each != type && type.IsAssignableFrom(each)).ToArray();
        }
    }
}
