using System;
using SceneDb.Native;
using SceneDb.Storing;

namespace SceneDb
{
    /// <summary>Runs the statements of one Database.Execute, which look after their own transactions.</summary>
    sealed class Session : IDisposable, IKeys
    {
        readonly Database database;
        readonly SessionHandle handle;

        public Session(Database database)
        {
            this.database = database;
            Errors.Check(C.scn_session_open(database.Handle, ref Arguments.Null<scn_session_options>(), out handle, out scn_error error), ref error);
        }

        bool IsInTransaction => C.scn_session_txn(handle) != IntPtr.Zero;

        /// <summary>Uses the transaction that `begin` opened, or else a snapshot.</summary>
        T Using<T>(Func<Transaction, T> use)
        {
            if (!IsInTransaction) return database.Reading(use);
            using (var lent = new LentTransaction(C.scn_session_txn(handle), database.Claims)) return use(lent.Transaction);
        }

        Entity IKeys.EntityOf(Key key) => Using(txn => ((IKeys)txn).EntityOf(key));
        Key? IKeys.KeyOf(Entity entity) => null;

        public Rows ExecuteWhole(Query query)
        {
            Rows last = null;
            foreach (Statement each in query.Statements) last = Execute(each);
            if (IsInTransaction && query.Statements.Count > 1) throw Errors.Make(Status.Invalid, "`begin` has no `commit`, so its changes were dropped");
            return last;
        }

        Rows Execute(Statement statement)
        {
            RowsHandle rows = null;
            var error = new scn_error();
            Status status = statement.Run(this, type => Using(txn => txn.HasEnum(type)),
                () => C.scn_session_run(handle, statement.Handle, out rows, out error));
            if (status == Status.NotFound && statement.Kind != scn_query_kind.Sql && statement.Kind != scn_query_kind.Transaction)
                return ExecuteKnowingComponents(statement);
            if (error.offset >= 0) error.offset += statement.Start;
            Errors.Check(status, ref error);
            return new Rows(rows);
        }

        /// <summary>A Transaction also tries the game's new names for what the file has.</summary>
        Rows ExecuteKnowingComponents(Statement statement)
        {
            if (IsInTransaction || !statement.Writes) return Using(txn => txn.Execute(statement));
            using (Transaction txn = database.Write())
            {
                Rows rows = txn.Execute(statement);
                txn.Commit();
                return rows;
            }
        }

        public void Dispose() => handle.Dispose();
    }
}
