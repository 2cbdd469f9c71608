using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using SceneDb.Native;
using SceneDb.Storing;

namespace SceneDb
{
    /// <summary>
    /// Statements or a selector, parsed at the first use. A string converts to one; keep a Query to
    /// parse once and run many times. It is for one thread at a time.
    /// </summary>
    public sealed class Query : IDisposable
    {
        internal readonly byte[] Utf8;
        internal readonly Dictionary<string, object> Parameters = new Dictionary<string, object>();
        List<Statement> statements;
        Statement selector;

        public Query(string text) { Utf8 = Text.Write(text ?? throw new ArgumentNullException(nameof(text))); }

        public static implicit operator Query(string text) => new Query(text);

        /// <summary>Gives $name a value, in each statement that has it. It is never formatted into the text.</summary>
        public Query Bind(string name, object value)
        {
            Parameters[name] = value;
            return this;
        }

        internal Statement Selector
        {
            get
            {
                if (selector != null) return selector;
                Errors.Check(C.scn_query_prepare_selector(ref Utf8[0], out QueryHandle handle, out Arguments.Null<UIntPtr>(), out scn_error error), ref error);
                return selector = new Statement(handle, 0, Parameters) { IsAlone = true };
            }
        }

        /// <summary>All are parsed, and each parameter is known to one, before any runs.</summary>
        internal List<Statement> Statements
        {
            get
            {
                statements = statements ?? Parse();
                string unknown = statements.Count == 1 ? null : Parameters.Keys.FirstOrDefault(name => !statements.Exists(each => each.Takes(name)));
                return unknown == null ? statements : throw Errors.Make(Status.NotFound, $"no statement has the parameter ${unknown}");
            }
        }

        List<Statement> Parse()
        {
            var all = new List<Statement>();
            for (int start = 0;;)
            {
                Status status = Prepare(start, out QueryHandle handle, out UIntPtr consumed, out scn_error error);
                if (status == Status.Done && all.Count > 0) break;
                if (status == Status.Done) status = Prepare(start, out handle, out Arguments.Null<UIntPtr>(), out error);
                if (error.offset >= 0) error.offset += start;
                Errors.Check(status, ref error);
                all.Add(new Statement(handle, start, Parameters));
                start += (int)consumed;
            }
            all[0].IsAlone = all.Count == 1;
            return all;
        }

        Status Prepare(int start, out QueryHandle handle, out UIntPtr consumed, out scn_error error) =>
            C.scn_query_prepare(ref Utf8[start], out handle, out consumed, out error);

        public void Dispose()
        {
            statements?.ForEach(each => each.Handle.Dispose());
            selector?.Handle.Dispose();
        }
    }

    /// <summary>One of a Query's statements, or its selector.</summary>
    sealed class Statement
    {
        public readonly QueryHandle Handle;

        /// <summary>In the Query's text, in bytes.</summary>
        public readonly int Start;

        public bool IsAlone;

        readonly Dictionary<string, object> parameters;

        public Statement(QueryHandle handle, int start, Dictionary<string, object> parameters)
        {
            Handle = handle;
            Start = start;
            this.parameters = parameters;
        }

        public scn_query_kind Kind => C.scn_query_get_kind(Handle);
        public bool Writes => C.scn_query_writes(Handle) != 0;

        public bool Takes(string name)
        {
            Arguments.ListAll((ref IntPtr list, UIntPtr capacity, out UIntPtr count) =>
            {
                count = C.scn_query_parameters(Handle, out list, capacity);
                return Status.Ok;
            }, out IntPtr[] names);
            return Kind == scn_query_kind.Sql || names.Any(each => Text.Read(each) == name);
        }

        /// <summary>
        /// An enum goes by name if the file stores that enum. A field may hold its number all the same, and
        /// then refuses the name.
        /// </summary>
        public Status Run(IKeys keys, Predicate<Type> fileHasEnum, Func<Status> run)
        {
            if (parameters.Count == 0) return run();
            bool usedName = false;
            Bind(keys, type => fileHasEnum(type) && (usedName = true));
            Status status = run();
            if (status != Status.WrongType || !usedName) return status;
            Bind(keys, null);
            return run();
        }

        void Bind(IKeys keys, Predicate<Type> goesByName)
        {
            using (var scratch = new Scratch { Keys = keys, GoesByName = goesByName })
            {
                foreach (KeyValuePair<string, object> parameter in parameters.Where(each => IsAlone || Takes(each.Key)))
                {
                    scn_value value = scratch.Value(parameter.Value);
                    Errors.Check(C.scn_query_bind(Handle, Text.Write(parameter.Key), ref value, out scn_error error), ref error);
                }
            }
        }
    }

    /// <summary>A statement's result, read whole.</summary>
    public sealed class Rows : IReadOnlyList<Row>
    {
        readonly List<Row> rows = new List<Row>();

        internal Rows(RowsHandle handle)
        {
            using (handle)
            {
                var columns = new string[(int)C.scn_rows_column_count(handle)];
                for (int at = 0; at < columns.Length; at++) columns[at] = Text.Read(C.scn_rows_column_name(handle, (UIntPtr)at));
                while (true)
                {
                    Status status = C.scn_rows_next(handle, out IntPtr values, out scn_error error);
                    if (status == Status.Done) break;
                    Errors.Check(status, ref error);
                    rows.Add(new Row(columns, Values.Read(values, columns.Length)));
                }
                Columns = columns;
                Changed = C.scn_rows_changed(handle);
                var created = new Entity[(int)C.scn_rows_created(handle, out Arguments.Null<Entity>(), UIntPtr.Zero)];
                C.scn_rows_created(handle, out Arguments.First<Entity>(created), Arguments.Length(created));
                Created = created;
            }
        }

        public IReadOnlyList<string> Columns { get; }

        /// <summary>How many entities the statement changed.</summary>
        public ulong Changed { get; }

        /// <summary>What `create` or `prefab` made, or the root of each copy that `instantiate` made.</summary>
        public IReadOnlyList<Entity> Created { get; }

        public int Count => rows.Count;
        public Row this[int index] => rows[index];
        public IEnumerator<Row> GetEnumerator() => rows.GetEnumerator();
        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();
    }

    /// <summary>
    /// A value is null, bool, long, ulong, float, double, string, byte[], Entity or object[]. A map or a
    /// struct is a Dictionary of objects, and an enum is its member's name.
    /// </summary>
    public readonly struct Row
    {
        readonly string[] columns;
        readonly object[] values;

        internal Row(string[] columns, object[] values)
        {
            this.columns = columns;
            this.values = values;
        }

        public object this[int column] => values[column];

        public object this[string column]
        {
            get
            {
                int index = Array.IndexOf(columns, column);
                return index >= 0 ? values[index] : throw new KeyNotFoundException($"no column \"{column}\"");
            }
        }
    }
}
