import (
	"archive/tar"
	"compress/gzip"
	"sync"
)

// A gzip.Writer that was written to must be closed.
//
// Close writes the last block and the checksum. Without them, readers fail with an unexpected EOF.
spec gzip.WriterClosed(w *gzip.Writer) error {
	var live bool
	create made: after gzip.NewWriterLevel(_, _) -> w
	create made: after w.Reset(_)
	wrote: after w.Write(_) if w.err == nil do live = false
	flushed: after w.Flush() if w.err == nil do live = true
	failed: after w.Write(_) | w.Flush() if w.err != nil
	closed: before w.Close()
	pooled: before (*sync.Pool).Put(_, w) from user
	gone: end w if !abandoned
	fsm {
		empty: wrote -> open, closed failed -> done
		open: closed failed -> done, made pooled -> empty, gone -> fail
		done: made -> empty
	}
	report warning at made "gzip.Writer was flushed but never closed, so its stream has no end" if live
	report at made "gzip.Writer was never closed, so its output is cut short"
	advice "Call Close when the writing is done, and check its error."
}

// A tar.Writer with entries must be closed.
//
// Close pads the last entry and writes the end of the archive.
spec tar.WriterClosed(w *tar.Writer) error {
	create made: after tar.NewWriter(_) -> w
	wrote: after w.WriteHeader(_) | w.Write(_) if w.err == nil
	failed: after w.WriteHeader(_) | w.Write(_) if w.err != nil
	flushed: before w.Flush()
	closed: before w.Close()
	gone: end w if !abandoned
	fsm {
		empty: wrote -> open, closed failed -> done
		open: closed failed -> done, flushed -> empty, gone -> fail
		done
	}
	report at made "tar.Writer was never closed, so the archive has no end"
	advice "Call Close after the last entry, and check its error."
}
