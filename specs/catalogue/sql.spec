import (
	"database/sql"
	"io"
)

// A transaction ends in Commit or Rollback.
//
// Until then it holds a connection, and its locks in the database.
spec sql.TxFinished(tx *sql.Tx) error {
	create begun: after (*sql.DB).beginDC(...) -> tx
	finished: before tx.Commit() | tx.rollback(_)
	gone: end tx if !reachable || !lasting
	fsm {
		open: finished -> done, gone -> fail
		done
	}
	report at begun "the transaction was neither committed nor rolled back"
	advice "Defer tx.Rollback() right after Begin; it does nothing once Commit has run."
}

// Once Next has returned false, Err must be called.
//
// Next stops in the same way at the last row and at a broken connection.
spec sql.RowsErrChecked(rows *sql.Rows) warning {
	var failed bool
	create stopped: after rows.Next() -> more if !more do failed = rows.lasterr != nil && rows.lasterr != io.EOF
	asked: before rows.Err()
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
