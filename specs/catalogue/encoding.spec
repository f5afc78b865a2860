import (
	"encoding/csv"
)

// Records given to a csv.Writer's Write need a later Flush.
//
// The writer buffers them, and neither Error nor the closing of the file writes them out.
spec csv.WriterFlushed(w *csv.Writer) error {
	// Given a bufio.Writer, it uses that as its buffer, and the caller may flush it.
	create made: after csv.NewWriter(sink) -> w if id(w.w) != id(sink)
	wrote: after w.Write(_) -> err if err == nil
	failed: after w.Write(_) -> err if err != nil
	flushed: before w.Flush()
	flushed: after w.WriteAll(_)
	gone: end w if !abandoned
	fsm {
		empty: wrote -> holding
		holding: flushed failed -> empty, gone -> fail
	}
	report at wrote "csv.Writer still held this record when it was dropped"
	advice "Call Flush after the last record, and then check Error."
}
