import (
	"database/sql"
	"io"
)

// A transaction ends in Commit or Rollback.
//
// Until then it holds a connection, and its locks in the database.
spec sql.TxFinished(tx *sql.Tx) error {
	create begun: after (*sql.DB).beginDC(...) -> tx
	finished: before tx.Commit()
	// The end of the context may come first.
	create finished: before tx.rollback(_) from anywhere
	gone: end tx if !reachable || !lasting
	fsm {
		open: finished -> done, gone -> fail
		done
	}
	report warning at begun "the transaction was neither committed nor rolled back" if testfile
	report at begun "the transaction was neither committed nor rolled back"
	advice "Defer tx.Rollback() right after Begin; it does nothing once Commit has run."
}

// No statement runs on a transaction that has ended.
//
// It fails with sql.ErrTxDone. A test that ends the transaction, or expects the error, is left alone.
spec sql.NoUseAfterTxEnd(tx *sql.Tx) error {
	var ender int
	create ended: after tx.Commit() | tx.Rollback() if !testfile do ender = self
	used: before tx.ExecContext(...) | tx.QueryContext(...) | tx.PrepareContext(...) if ender == self && !testfile
	ere never used
	report "{used} was called on a transaction that {ended} had ended"
	advice "Run the statement before Commit, or on the DB."
}

// A statement that belongs to a transaction is not used after that has ended.
//
// Commit and Rollback close it.
spec sql.TxStmtNotOutlived(tx *sql.Tx) error {
	var ender int
	create ended: after tx.Commit() | tx.Rollback() if !testfile do ender = self
	used: before (*sql.Stmt).ExecContext(s, ...) | (*sql.Stmt).QueryContext(s, ...) if s.cg != nil with tx = s.cg if ender == self && !testfile
	ere never used
	report "the statement was closed when {ended} ended its transaction"
	advice "Prepare it on the DB, and bind it to each transaction with tx.Stmt."
}

// Rows from a transaction are read before Commit.
//
// Commit closes them, so the loop ends early.
spec sql.RowsDoneBeforeCommit(tx *sql.Tx, rows *sql.Rows) error {
	create opened: after tx.QueryContext(...) -> rows
	closed: before rows.Close()
	committed: before tx.Commit()
	read: before rows.Next()
	fsm {
		open: closed -> done, committed -> cut
		cut: read -> fail, closed -> done
		done
	}
	report "the rows were read after Commit had closed them"
	advice "Read all rows before you commit."
}

// A goroutine with an open transaction does not use the pool as well.
//
// That statement runs outside the transaction, and waits for ever if all connections are held like this one.
spec sql.NoPoolCallInsideTx(db *sql.DB, g goroutine) warning off {
	var open int
	create begun: after db.BeginTx(...) -> _, err on g if err == nil do open++
	ended: before (*sql.Tx).close(tx, _) with db = tx.db on g if open > 0 do open--
	ended: before (*sql.Tx).close(tx, _) with db = tx.db unless ended do open = 0
	used: before db.ExecContext(...) | db.QueryContext(...) on g if open > 0
	ere never used
	report "{used} ran outside the transaction that this goroutine has open"
	advice "Call the method of the Tx."
}

// Rows that are not read to their end must be closed.
//
// Until then they hold a connection. The end of their context or transaction closes them too.
spec sql.RowsClosed(rows *sql.Rows) error {
	create opened: after (*sql.DB).queryDC(...) | (*sql.Stmt).QueryContext(...) -> rows
	// The end of the context may come first.
	create closed: before rows.close(_) from anywhere
	single: after (*sql.DB).QueryRowContext(...) | (*sql.Tx).QueryRowContext(...) | (*sql.Conn).QueryRowContext(...)
		| (*sql.Stmt).QueryRowContext(...) -> row if row != nil with rows = row.rows
	gone: end rows if !reachable || !lasting
	fsm {
		open: closed single -> done, gone -> fail
		done
	}
	report warning at opened "the rows were neither closed nor read to their end" if testfile
	report at opened "the rows were neither closed nor read to their end"
	advice "Defer rows.Close() right after checking the error. For a statement without results, call Exec."
}

// The result of QueryRow is scanned.
//
// It holds a connection until then. Err does not give that back.
spec sql.RowScanned(rows *sql.Rows) error {
	create queried: after (*sql.DB).QueryRowContext(...) | (*sql.Tx).QueryRowContext(...) | (*sql.Conn).QueryRowContext(...)
		| (*sql.Stmt).QueryRowContext(...) -> row if row != nil with rows = row.rows
	create closed: before rows.close(cause) from anywhere if cause != nil
	closed: before rows.close(_)
	gone: end rows if !reachable || !lasting
	fsm {
		open: closed -> done, gone -> fail
		done
	}
	report warning at queried "the row was never scanned, so its connection was never given back" if testfile
	report at queried "the row was never scanned, so its connection was never given back"
	advice "Call Scan. For a statement without results, call Exec."
}

// Once Next has returned false, Err must be called.
//
// Next stops in the same way at the last row and at a broken connection.
spec sql.RowsErrChecked(rows *sql.Rows) warning {
	var failed bool
	create stopped: after rows.Next() -> more if !more do failed = rows.lasterr != nil && rows.lasterr != io.EOF
	asked: before rows.Err()
	asked: after rows.Scan(...) -> err if err != nil
	continued: after rows.NextResultSet() -> more if more
	gone: end rows if !abandoned
	fsm {
		reading: stopped -> unchecked
		unchecked: asked -> checked, continued -> reading, gone -> fail
		checked: continued -> reading
	}
	report error at stopped "Next stopped at an error, and Err was never called" if failed
	report at stopped "Next returned false, and Err was never called"
	advice "Check rows.Err() after the loop."
}

// Scan comes after a call of Next, even for the first row.
//
// Otherwise it fails, and leaves its destinations as they were.
spec sql.ScanAfterNext() error {
	scanned: after (*sql.Rows).Scan(rows, ...) -> err
		if err != nil && rows.lasterr == nil && err.Error() == "sql: Scan called without calling Next" && !testfile
	report "Scan was called before Next"
	advice "Call Next first, or use QueryRow."
}

// A statement that is prepared on a DB again and again is also closed.
//
// The DB and the server keep each one for as long as the DB is open. A statement that is prepared once and kept is fine.
spec sql.StmtClosed(db *sql.DB) warning {
	var open, latest int
	var repeated bool
	create prepared: after db.PrepareContext(_, query) -> _, err if err == nil
		do repeated = repeated || open > 0 && latest == hash(query), latest = hash(query), open++
	closed: before (*sql.Stmt).Close(s) if s.cg == nil && !s.closed with db = s.db do open--, repeated = repeated && open > 0
	gone: end db if repeated && open > 1
	ere never gone
	report at prepared "this statement was prepared more than once, and never closed"
	advice "Defer stmt.Close(), or prepare it once and keep it."
}

// A Conn is given back with Close.
//
// Until then the pool has one connection less.
spec sql.ConnClosed(c *sql.Conn) error {
	create taken: after (*sql.DB).Conn(_, _) -> c
	closed: before c.close(_)
	gone: end c if !reachable && !lasting
	ere taken closed+
	report warning at taken "the connection was never given back to its pool" if testfile
	report at taken "the connection was never given back to its pool"
	advice "Defer conn.Close() right after checking the error."
}

// A DB that is opened for one piece of work is closed.
//
// It is a pool, whose connections and goroutine stay for as long as the process.
spec sql.DBClosed(db *sql.DB) warning off {
	create opened: after sql.OpenDB(_) -> db
	closed: before db.Close()
	gone: end db if !lasting && !testfile
	ere opened closed+
	report at opened "the DB was never closed"
	advice "Open it once and share it, or defer db.Close()."
}
