using System;
using System.Runtime.InteropServices;
using SceneDb.Native;
using static SceneDb.Native.Arguments;

namespace SceneDb
{
    // A component is a struct without references. Get and Set allocate nothing.
    public sealed partial class Transaction
    {
        /// <summary>Stores the type, so that statements know it before an entity has it.</summary>
        public void Define<T>() where T : struct => Check(C.scn_component_define(Handle, Layout<T>.Pointer));

        public T Get<T>(Entity entity) where T : struct
        {
            var value = default(T);
            Get<T>(MemoryMarshal.CreateSpan(ref entity, 1), MemoryMarshal.CreateSpan(ref value, 1));
            return value;
        }

        /// <summary>Throws if one of the entities lacks the component.</summary>
        public void Get<T>(ReadOnlySpan<Entity> entities, Span<T> values) where T : struct =>
            Check(C.scn_component_get(Handle, Layout<T>.Pointer, ref First(entities), Count(entities),
                ref Structs<T>(values, entities.Length), IntPtr.Zero));

        /// <summary>An entity that lacks the component gives false and the defaults.</summary>
        public unsafe bool TryGet<T>(Entity entity, out T value) where T : struct
        {
            byte found = 0;
            value = default(T);
            Check(C.scn_component_get(Handle, Layout<T>.Pointer, ref entity, (UIntPtr)1,
                ref Structs<T>(MemoryMarshal.CreateSpan(ref value, 1), 1), (IntPtr)(&found)));
            return found != 0;
        }

        /// <summary>Adds or overwrites. Stored fields that the struct does not have are kept.</summary>
        public void Set<T>(Entity entity, T value) where T : struct =>
            Set<T>(MemoryMarshal.CreateSpan(ref entity, 1), MemoryMarshal.CreateSpan(ref value, 1));

        public void Set<T>(ReadOnlySpan<Entity> entities, ReadOnlySpan<T> values) where T : struct =>
            Check(C.scn_component_set(Handle, Layout<T>.Pointer, ref First(entities), Count(entities),
                ref Structs(values, entities.Length)));

        /// <summary>False if the entity lacked it.</summary>
        public bool Remove<T>(Entity entity) where T : struct =>
            FoundOn(entity, C.scn_component_remove(Handle, entity.Id, Text.Write(Layout<T>.Name)));

        /// <summary>Any field by name. Its value is as in a Row.</summary>
        public object GetField(Entity entity, string component, string field)
        {
            Check(C.scn_field_get(Handle, entity.Id, Text.Write(component), Text.Write(field), out scn_value value));
            object copy = Values.Read(value);
            GC.KeepAlive(Handle);
            return copy;
        }

        /// <summary>Adds the component, with its defaults, if the entity lacks it.</summary>
        public void SetField(Entity entity, string component, string field, object value)
        {
            using (var scratch = new Scratch())
            {
                // A stored enum takes a member's name, and only an integer field refuses that.
                scn_named_value named = scratch.Named(field, value, enumsByName: true);
                Status status = C.scn_field_set(Handle, entity.Id, Text.Write(component), ref named, (UIntPtr)1);
                if (status == Status.WrongType)
                {
                    named = scratch.Named(field, value);
                    status = C.scn_field_set(Handle, entity.Id, Text.Write(component), ref named, (UIntPtr)1);
                }
                Check(status);
            }
        }
    }
}
