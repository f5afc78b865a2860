import (
	"compress/flate"
	"compress/gzip"
	"compress/lzw"
	"compress/zlib"
	"io"
	"sync"
)

// A gzip.Writer that was written to must be closed.
//
// Close writes the last block and the checksum. Without them, readers fail with an unexpected EOF.
spec gzip.WriterClosed(w *gzip.Writer) error {
	var live bool
	create made: after gzip.NewWriterLevel(_, _) -> w
	create made: after w.Reset(_) do live = false
	wrote: after w.Write(_) if w.err == nil
	flushed: after w.Flush() if w.err == nil do live = true
	finished: after w.Write(_) | w.Flush() if w.err != nil
	finished: after io.copyBuffer(w, _, _) -> _, err if err != nil
	finished: before w.Close()
	pooled: before (*sync.Pool).Put(_, w) from user
	gone: end w if !abandoned
	fsm {
		empty: wrote -> open, finished -> done
		open: finished -> done, made pooled -> empty, gone -> fail
		done: made -> empty
	}
	report warning at made "gzip.Writer was flushed but never closed, so its stream has no end" if live
	report at made "gzip.Writer was never closed, so its output is cut short"
	advice "Call Close when the writing is done, and check its error."
}

// The header fields of a gzip.Writer do not change after the first Write.
//
// The header has been written by then.
spec gzip.HeaderBeforeWrite(w *gzip.Writer) error {
	var sent int
	create started: before w.Write(_) from anywhere if !w.wroteHeader do sent = header(w)
	changed: before w.Close() if w.wroteHeader && !w.closed && sent != header(w)
	ere never changed
	report at started "the gzip header was written here, and its fields were changed later"
	advice "Set Name, Comment and ModTime before the first Write."
}

func header(w *gzip.Writer) int64 { return hash(w.Name) + 3*hash(w.Comment) + 5*hash(w.Extra) + w.ModTime.Unix() }

// A gzip.Reader is read until it returns io.EOF.
//
// The checksum is at the end, so nothing has been verified before that.
spec gzip.ChecksumReached(r *gzip.Reader) warning off {
	create opened: after r.Reset(_) -> err if err == nil
	read: after r.Read(_) -> _, err if err == nil
	ended: after r.Read(_) -> _, err if err != nil
	gone: end r if !abandoned
	fsm {
		idle: read -> unverified
		unverified: ended opened -> idle, gone -> fail
	}
	report at opened "the gzip stream was not read to its end, so its checksum was never verified"
	advice "Copy the rest to io.Discard, and check the error."
}

// A zlib.Writer that was written to must be closed.
//
// Close writes the last block and the checksum. Without them, readers fail with an unexpected EOF.
spec zlib.WriterClosed(w *zlib.Writer) error {
	var live bool
	create made: after zlib.NewWriterLevelDict(...) -> w
	create made: after w.Reset(_) do live = false
	wrote: after w.Write(_) if w.err == nil
	flushed: after w.Flush() if w.err == nil do live = true
	finished: after w.Write(_) | w.Flush() if w.err != nil
	finished: after io.copyBuffer(w, _, _) -> _, err if err != nil
	finished: before w.Close()
	pooled: before (*sync.Pool).Put(_, w) from user
	gone: end w if !abandoned && !live
	fsm {
		empty: wrote -> open, finished -> done
		open: finished -> done, made pooled -> empty, gone -> fail
		done: made -> empty
	}
	report at made "zlib.Writer was never closed, so its output is cut short"
	advice "Call Close when the writing is done, and check its error."
}

// What is written to a flate.Writer needs a later Flush or Close.
//
// The compressor holds up to 64 KiB until then.
spec flate.WriterFinished(w *flate.Writer) error {
	create made: after flate.NewWriter(_, _) -> w
	create made: after w.Reset(_)
	wrote: after w.Write(_) -> n, err if n > 0 && err == nil
	finished: after w.Write(_) -> _, err if err != nil
	finished: after io.copyBuffer(w, _, _) -> _, err if err != nil
	finished: before w.Flush() | w.Close()
	pooled: before (*sync.Pool).Put(_, w) from user
	gone: end w if !abandoned
	fsm {
		empty: wrote -> holding
		holding: finished made pooled -> empty, gone -> fail
	}
	report at wrote "flate.Writer still held this data when it was dropped"
	advice "Call Close when the writing is done, and check its error."
}

// An LZW writer that was written to must be closed.
//
// Close writes the last codes, and flushes the writer's own buffer.
spec lzw.WriterClosed(w *lzw.Writer) error {
	create made: after lzw.NewWriter(...) -> w
	create made: after w.Reset(...)
	wrote: after w.Write(_) if w.err == nil
	finished: after w.Write(_) if w.err != nil
	finished: before w.Close()
	gone: end w if !abandoned
	fsm {
		empty: wrote -> open
		open: finished made -> empty, gone -> fail
	}
	report at made "lzw.Writer was never closed, so its output is cut short"
	advice "Call Close when the writing is done, and check its error."
}
