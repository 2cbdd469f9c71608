// The binding's public names, one a line, and the check that none of the frozen ones is gone.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using SceneDb;

static class PublicNames
{
    const BindingFlags Declared = BindingFlags.Public | BindingFlags.Instance | BindingFlags.Static | BindingFlags.DeclaredOnly;

    static string Show(Type type)
    {
        if (type.HasElementType) return Show(type.GetElementType()) + (type.IsArray ? "[]" : "");
        return type.IsGenericType ? type.Name.Split('`')[0] + Show(type.GetGenericArguments()) : type.Name;
    }

    static string Show(Type[] arguments) => arguments.Length == 0 ? "" : $"<{string.Join(", ", arguments.Select(each => Show(each)))}>";

    static string Show(ParameterInfo parameter) =>
        (parameter.IsOut ? "out " : parameter.IsDefined(typeof(ParamArrayAttribute)) ? "params " : "") +
        $"{Show(parameter.ParameterType)} {parameter.Name}{(parameter.IsOptional ? "?" : "")}";

    /// <summary>The whole signature first, then those that it serves because the rest is optional.</summary>
    static IEnumerable<string> Signatures(MethodBase method)
    {
        var function = method as MethodInfo;
        string head = function == null ? "new" : method.Name + Show(method.GetGenericArguments());
        string tail = (function == null ? "" : ": " + Show(function.ReturnType)) + (method.IsStatic ? " static" : "");
        ParameterInfo[] all = method.GetParameters();
        for (int count = all.Length; count == all.Length || (count >= 0 && all[count].IsOptional); count--)
            yield return $"{head}({string.Join(", ", all.Take(count).Select(Show))}){tail}";
    }

    static IEnumerable<string> Of(Type type, int signatures)
    {
        IEnumerable<MethodBase> methods = type.GetConstructors().Concat<MethodBase>(type.GetMethods(Declared));
        if (type.BaseType == typeof(MulticastDelegate)) methods = new[] { type.GetMethod("Invoke") };
        IEnumerable<string> fields = type.GetFields(Declared).Where(each => !each.IsSpecialName)
            .Select(each => each.IsLiteral ? $"{each.Name} = {each.GetRawConstantValue()}" : $"{each.Name}: {Show(each.FieldType)}");
        string kind = type.IsEnum ? "enum" : type.IsValueType ? "struct" : "class";
        return methods.SelectMany(each => Signatures(each).Take(signatures)).Concat(fields).Select(each => $"{Show(type)}.{each}")
            .Append($"{Show(type)} {kind}");
    }

    static IEnumerable<string> All(int signatures) => typeof(Database).Assembly.GetExportedTypes().SelectMany(each => Of(each, signatures));

    public static void Print() => Console.WriteLine(string.Join("\n", All(1).OrderBy(each => each, StringComparer.Ordinal)));

    public static IEnumerable<string> Missing(IEnumerable<string> promised) => promised.Except(All(int.MaxValue));
}

static class NameTests
{
    public static void NoFrozenNameIsGone(Database db)
    {
        string[] promised = File.ReadAllLines(Path.Combine(Runner.FrozenFolder, "csharp-names.txt"));
        Assert.True(promised.Length > 0);
        Assert.Equal(new[] { "Database.Gone()" }, PublicNames.Missing(promised.Append("Database.Gone()")));
    }
}
