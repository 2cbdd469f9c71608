// Prints C++ that compiles only if the generated declarations and the public enums agree with the headers.
using System;
using System.Linq;
using System.Reflection;
using System.Runtime.InteropServices;
using System.Text.RegularExpressions;
using SceneDb;

static class Declarations
{
    const BindingFlags Fields = BindingFlags.Instance | BindingFlags.Public;

    // A type's shape is its size, or for a pointer 1000 plus the size of what it points at. C# may
    // leave that unknown, as 1000.
    const string Prelude = @"#include <scenedb.h>
#include <type_traits>
template <class T, class = void> constexpr size_t size = 0;
template <class T> constexpr size_t size<T, std::enable_if_t<!std::is_void_v<T> && !std::is_function_v<T>, decltype(void(sizeof(T)))>> = sizeof(T);
template <class T> constexpr bool fits(size_t shape) {
    if (!std::is_pointer_v<T>) return shape == size<T>;
    size_t target = size<std::remove_pointer_t<T>>;
    return shape == 1000 || (shape > 1000 && (!target || shape == 1000 + target));
}
template <class R, class... A, class... S> constexpr bool agrees(R (*)(A...), size_t result, S... shapes) {
    return fits<R>(result) && (fits<A>(shapes) && ...);
}";

    static int SizeOf(Type type) => Marshal.SizeOf(type.IsEnum ? Enum.GetUnderlyingType(type) : type);

    static bool IsOpaque(Type type) => type == typeof(IntPtr) || typeof(SafeHandle).IsAssignableFrom(type);

    static int ShapeOf(Type type)
    {
        if (type == typeof(void)) return 0;
        if (IsOpaque(type)) return 1000;
        if (!type.HasElementType) return SizeOf(type);
        return 1000 + (IsOpaque(type.GetElementType()) ? IntPtr.Size : SizeOf(type.GetElementType()));
    }

    static void Require(string condition) => Console.WriteLine($"static_assert({condition});");

    static void PrintStruct(Type type, string name, Func<string, string> member)
    {
        Require($"sizeof({name}) == {SizeOf(type)}");
        foreach (FieldInfo field in type.GetFields(Fields))
        {
            Require($"offsetof({name}, {member(field.Name)}) == {Marshal.OffsetOf(type, field.Name)}");
            Require($"sizeof({name}::{member(field.Name)}) == {SizeOf(field.FieldType)}");
        }
    }

    static void PrintEnum(Type type, string prefix)
    {
        foreach (object value in Enum.GetValues(type))
        {
            string name = Regex.Replace(value.ToString(), "(?<=.)([A-Z])", "_$1").ToUpperInvariant();
            if (name != "NONE") Require($"{prefix}{name} == {Convert.ToInt32(value)}");
        }
    }

    public static void Print()
    {
        Console.WriteLine(Prelude);
        Assembly binding = typeof(Database).Assembly;
        foreach (Type type in binding.GetTypes().Where(each => each.Name.StartsWith("scn_") && !each.IsEnum))
            PrintStruct(type, type.Name, name => name);
        PrintStruct(typeof(System.Numerics.Quaternion), "scn_quat", name => name.ToLowerInvariant());
        PrintStruct(typeof(Transform), "scn_transform", name => name.ToLowerInvariant());
        PrintEnum(typeof(Status), "SCN_");
        PrintEnum(typeof(ChangeKind), "SCN_CHANGE_");
        PrintEnum(typeof(ConflictKind), "SCN_CONFLICT_");
        PrintEnum(typeof(Resolution), "SCN_RESOLUTION_");
        PrintEnum(typeof(DiffMatch), "SCN_DIFF_");
        PrintEnum(typeof(DifferenceKind), "SCN_DIFFERENCE_");
        PrintEnum(typeof(DestroyOptions), "SCN_DESTROY_");
        PrintEnum(binding.GetType("SceneDb.Native.scn_kind"), "SCN_KIND_");
        PrintEnum(binding.GetType("SceneDb.Native.scn_type"), "SCN_");
        Require($"SCN_SCENE == {Entity.Scene.Id} && SCN_SHELF == {Entity.Shelf.Id}");
        foreach (MethodInfo function in binding.GetType("SceneDb.Native.C").GetMethods(BindingFlags.Static | BindingFlags.Public))
        {
            var types = new[] { function.ReturnType }.Concat(function.GetParameters().Select(each => each.ParameterType));
            Require($"agrees({function.Name}, {string.Join(", ", types.Select(ShapeOf))})");
        }
    }
}
