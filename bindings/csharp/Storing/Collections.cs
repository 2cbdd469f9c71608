// The codecs of arrays and collections. All elements pass through an array, which needs no generic code.
using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using SceneDb.Native;

namespace SceneDb.Storing
{
    /// <summary>An array of any rank is lists inside each other. A byte[] is bytes.</summary>
    class ArrayCodec : ReferenceCodec
    {
        protected readonly Type ElementType;
        protected readonly string Label;
        readonly Codec element;
        readonly Raw.Elements places;
        readonly Shape[] levels;

        public ArrayCodec(Type elementType, int rank, Codec element, string label)
        {
            ElementType = elementType;
            Label = label;
            this.element = element;
            places = new Raw.Elements(Array.CreateInstance(elementType, Enumerable.Repeat(2, rank).ToArray()));
            levels = new Shape[rank];
            levels[rank - 1] = element is EntryCodec ? element.Shape : element.Shape.List();
            for (int level = rank - 1; level > 0; level--) levels[level - 1] = levels[level].List();
            Shape = (elementType == typeof(byte) && rank == 1 ? Shape.Bytes : levels[0]).Optional();
        }

        protected override void WriteObject(Packer to, object value)
        {
            to.Enter(value, Label);
            WriteLevel(to, (Array)value, 0, 0);
            to.Leave();
        }

        void WriteLevel(Packer to, Array array, int level, int row)
        {
            int count = array.GetLength(level);
            if (level == levels.Length - 1)
            {
                WriteElements(to, array, row * count, count);
                return;
            }
            int mark = to.BeginSized();
            for (int at = 0; at < count; at++) WriteLevel(to, array, level + 1, row * count + at);
            to.EndSized(mark);
        }

        protected void WriteElements(Packer to, Array array, int first, int count)
        {
            int mark = to.BeginSized(), start = places[first], end = places[first + count];
            if (element is BlockCodec) to.Append(Raw.Span(array, start, end - start));
            else for (int offset = start; offset < end; offset += places.Stride) element.Write(to, array, offset);
            to.EndSized(mark);
        }

        protected override object ReadObject(Packer from, object initial)
        {
            if (levels.Length == 1) return ReadArray(from, EnterElements(from));
            Array array = Array.CreateInstance(ElementType, PeekLengths(from));
            ReadLevel(from, array, 0, 0);
            return array;
        }

        /// <summary>Steps to the first element, and gives how many there are.</summary>
        protected int EnterElements(Packer from, int level = 0) => from.CountElements(levels[level], from.ReadSize());

        protected Array ReadArray(Packer from, int count)
        {
            Array array = Array.CreateInstance(ElementType, count);
            ReadElements(from, array, 0, count);
            return array;
        }

        unsafe int[] PeekLengths(Packer from)
        {
            byte* start = from.Next;
            var lengths = new int[levels.Length];
            for (int level = 0; level < levels.Length && (level == 0 || lengths[level - 1] > 0); level++)
                lengths[level] = EnterElements(from, level);
            from.Next = start;
            return lengths;
        }

        void ReadLevel(Packer from, Array array, int level, int row)
        {
            int count = EnterElements(from, level);
            if (count != array.GetLength(level)) throw Errors.Make(Status.OutOfRange, $"{Label} is stored with rows of different lengths");
            if (level == levels.Length - 1) ReadElements(from, array, row * count, count);
            else for (int at = 0; at < count; at++) ReadLevel(from, array, level + 1, row * count + at);
        }

        protected unsafe void ReadElements(Packer from, Array array, int first, int count)
        {
            int start = places[first], end = places[first + count];
            if (element is BlockCodec) new Span<byte>(from.Take(end - start), end - start).CopyTo(Raw.Span(array, start, end - start));
            else for (int offset = start; offset < end; offset += places.Stride) element.Read(from, array, offset);
        }
    }

    /// <summary>A KeyValuePair as two parts of a map. Its shape is that of the whole map.</summary>
    sealed class EntryCodec : Codec
    {
        readonly Codec key, value;
        readonly int keyAt, valueAt;

        public EntryCodec(Type pair, Codec key, Codec value)
        {
            this.key = key;
            this.value = value;
            keyAt = Raw.OffsetOf(pair, pair.GetField("key", Raw.Instance));
            valueAt = Raw.OffsetOf(pair, pair.GetField("value", Raw.Instance));
            Shape = new Shape { Type = scn_type.Map, Key = key.Shape, Element = value.Shape };
        }

        public override void Write(Packer to, object holder, int offset)
        {
            key.Write(to, holder, offset + keyAt);
            value.Write(to, holder, offset + valueAt);
        }

        public override void Read(Packer from, object holder, int offset)
        {
            key.Read(from, holder, offset + keyAt);
            value.Read(from, holder, offset + valueAt);
        }
    }

    sealed class CollectionCodec : ArrayCodec
    {
        static readonly Type[] Dictionaries = { typeof(Dictionary<,>), typeof(SortedDictionary<,>), typeof(SortedList<,>) };

        static readonly Type[] Others =
        {
            typeof(List<>), typeof(HashSet<>), typeof(SortedSet<>), typeof(Queue<>), typeof(Stack<>), typeof(LinkedList<>),
            typeof(IEnumerable<>), typeof(IReadOnlyCollection<>), typeof(IReadOnlyList<>), // these come back as arrays
        };

        readonly int spareNumber;
        readonly bool isStack, addsOneByOne;
        readonly ConstructorInfo constructor;
        readonly PropertyInfo comparer;
        readonly MethodInfo setCopyTo;

        [ThreadStatic] static object[] oneArgument, twoArguments;

        public CollectionCodec(Type type, Codec element, string label) : base(ElementOf(type), 1, element, label)
        {
            Type definition = type.GetGenericTypeDefinition(), first = type.GetGenericArguments()[0];
            spareNumber = Spares.NumberOf(ElementType);
            isStack = definition == typeof(Stack<>);
            // References that lead nowhere are all one key, which a constructor would refuse.
            addsOneByOne = IsDictionary(type) && (definition != typeof(Dictionary<,>) || first == typeof(Entity) || first == typeof(KeyRef));
            comparer = type.GetProperty("Comparer");
            Type[] parameters = { addsOneByOne ? null : EnumerableOf(type), comparer?.PropertyType };
            constructor = type.GetConstructor(parameters.Where(each => each != null).ToArray());
            if (definition == typeof(HashSet<>)) setCopyTo = type.GetMethods().Single(each => each.Name == "CopyTo" && each.GetParameters().Length == 1);
        }

        public static bool IsDictionary(Type type) => type.IsGenericType && Dictionaries.Contains(type.GetGenericTypeDefinition());
        public static bool Handles(Type type) => IsDictionary(type) || (type.IsGenericType && Others.Contains(type.GetGenericTypeDefinition()));
        public static Type ElementOf(Type type) => EnumerableOf(type).GetGenericArguments()[0];

        static Type EnumerableOf(Type type) =>
            type.GetInterfaces().Append(type).First(each => each.IsGenericType && each.GetGenericTypeDefinition() == typeof(IEnumerable<>));

        /// <summary>Calls a method or a constructor without making an array for its arguments.</summary>
        static object Call(MethodBase method, object target, int count, object first, object second = null)
        {
            ref object[] kept = ref count == 1 ? ref oneArgument : ref twoArguments;
            object[] arguments = kept ?? new object[count];
            kept = null;
            arguments[0] = first;
            if (count == 2) arguments[1] = second;
            object result = method is ConstructorInfo made ? made.Invoke(arguments) : method.Invoke(target, arguments);
            arguments[0] = arguments[count - 1] = null;
            kept = arguments;
            return result;
        }

        protected override void WriteObject(Packer to, object value)
        {
            to.Enter(value, Label);
            ICollection listed = setCopyTo != null ? null : value as ICollection ?? ((IEnumerable)value).Cast<object>().ToArray();
            int count = listed?.Count ?? Raw.CountOfSet(value);
            Array spare = to.Spares.Take(spareNumber, ElementType, count);
            if (listed != null) listed.CopyTo(spare, 0);
            else Call(setCopyTo, value, 1, spare);
            WriteElements(to, spare, 0, count);
            to.Spares.Return(spareNumber, spare, count);
            to.Leave();
        }

        protected override object ReadObject(Packer from, object initial)
        {
            int count = EnterElements(from);
            if (constructor == null) return ReadArray(from, count);
            if (count > Spares.LongestExact) return Construct(ReadArray(from, count), initial);
            Array spare = from.Spares.Take(spareNumber, ElementType, count);
            ReadElements(from, spare, 0, count);
            object collection = Construct(spare, initial);
            from.Spares.Return(spareNumber, spare, count);
            return collection;
        }

        /// <summary>It takes the comparer of the initial collection, which may be shared and so is not filled.</summary>
        object Construct(Array elements, object initial)
        {
            if (isStack) Array.Reverse(elements); // it is stored as it enumerates, from the top
            if (comparer == null) return Call(constructor, null, 1, elements);
            object order = initial == null ? null : comparer.GetValue(initial);
            if (!addsOneByOne) return Call(constructor, null, 2, elements, order);
            var dictionary = (IDictionary)Call(constructor, null, 1, order);
            PropertyInfo key = ElementType.GetProperty("Key"), value = ElementType.GetProperty("Value");
            foreach (object pair in elements) dictionary[key.GetValue(pair)] = value.GetValue(pair);
            return dictionary;
        }
    }
}
