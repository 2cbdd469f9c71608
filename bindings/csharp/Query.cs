using System;
using System.Collections;
using System.Collections.Generic;
using SceneDb.Native;

namespace SceneDb
{
    /// <summary>
    /// A statement or a selector, parsed at its first use. A string converts to one; keep a Query to
    /// parse once and run many times. It is for one thread at a time.
    /// </summary>
    public sealed class Query : IDisposable
    {
        readonly byte[] text;
        readonly Dictionary<string, object> parameters = new Dictionary<string, object>();
        QueryHandle statement, selector;

        public Query(string text) { this.text = Text.Write(text ?? throw new ArgumentNullException(nameof(text))); }

        public static implicit operator Query(string text) => new Query(text);

        /// <summary>Gives $name a value. It is never formatted into the text.</summary>
        public Query Bind(string name, object value)
        {
            parameters[name] = value;
            return this;
        }

        internal QueryHandle Statement => Bound(statement ?? (statement = Prepare(false)));
        internal QueryHandle Selector => Bound(selector ?? (selector = Prepare(true)));

        QueryHandle Prepare(bool asSelector)
        {
            QueryHandle query;
            scn_error error;
            Status status = asSelector ? C.scn_query_prepare_selector(text, out query, IntPtr.Zero, out error)
                                       : C.scn_query_prepare(text, out query, IntPtr.Zero, out error);
            Errors.Check(status, ref error);
            return query;
        }

        QueryHandle Bound(QueryHandle query)
        {
            using (var scratch = new Scratch())
            {
                foreach (KeyValuePair<string, object> parameter in parameters)
                {
                    scn_value value = scratch.Value(parameter.Value);
                    Errors.Check(C.scn_query_bind(query, Text.Write(parameter.Key), ref value, out scn_error error), ref error);
                }
            }
            return query;
        }

        public void Dispose()
        {
            statement?.Dispose();
            selector?.Dispose();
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
            }
        }

        public IReadOnlyList<string> Columns { get; }

        /// <summary>How many entities the statement changed.</summary>
        public ulong Changed { get; }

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
