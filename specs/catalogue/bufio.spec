import (
	"bufio"
	"bytes"
	"compress/gzip"
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"unsafe"
)

// A bufio.Writer that holds bytes must be flushed before it is dropped.
//
// Otherwise the end of the output is lost, and nothing reports an error. It is a warning if a test made the writer
// only to hand it to the code under test, or if it is on a connection and has been flushed before: the peer may have hung up.
spec bufio.WriterFlushed(w *bufio.Writer) error {
	var byTest, live bool
	create made: after bufio.NewWriterSize(sink, _) -> w if id(w) != id(sink)
	create made: after w.Reset(sink) if id(w) != id(sink) do live = false
	create made: after (*http.response).Hijack(_) -> _, both from anywhere if both != nil with w = both.Writer
	// Only a write that leaves nothing but its own bytes in the buffer is news.
	wrote: after w.Write(_) | w.WriteString(_) | w.WriteRune(_) -> n if w.n > 0 && w.n <= n && w.err == nil do byTest = testfile
	wrote: after w.WriteByte(_) if w.n == 1 && w.err == nil do byTest = testfile
	wrote: after w.ReadFrom(_) -> _, err if w.n > 0 && err == nil do byTest = testfile
	flushed: before w.Flush() do live = isConn(w.wr)
	flushed: after w.ReadFrom(_) -> _, err if err != nil
	pooled: before (*sync.Pool).Put(_, w) from user
	gone: end w if !abandoned
	fsm {
		empty: wrote -> holding
		holding: flushed made pooled -> empty, gone -> fail
	}
	report warning at wrote "bufio.Writer still held this data when the test that made it dropped it" if testfile && !byTest
	report warning at wrote "bufio.Writer still held this data when its connection was given up" if live
	report at wrote "bufio.Writer still held this data when it was dropped"
	advice "Call Flush when the writing is done, and check its error."
}

func isConn(sink io.Writer) bool {
	switch sink.(type) {
	case interface{ CloseWrite() error }:
		return true
	}
	return false
}

// Nothing is written straight to the destination while a bufio.Writer holds earlier bytes for it.
//
// The direct write overtakes them, so the output is out of order. The rule knows files, connections, HTTP responses,
// gzip writers and in-memory buffers as destinations, and leaves out standard output and standard error.
spec bufio.WriterNotBypassed(w *bufio.Writer, sink io.Writer) error {
	create made: after bufio.NewWriterSize(sink, _) -> w if id(w) != id(sink)
	wrote: after w.Write(_) | w.WriteString(_) | w.WriteRune(_) -> n if w.n > 0 && w.n <= n && w.err == nil
	wrote: after w.WriteByte(_) if w.n == 1 && w.err == nil
	wrote: after w.ReadFrom(_) -> _, err if w.n > 0 && err == nil
	flushed: before w.Flush()
	left: before w.Reset(_)
	direct: before (*os.File).Write(sink, p) if len(p) > 0 && sink != os.Stdout && sink != os.Stderr
	direct: before (*os.File).ReadFrom(sink, _) if sink != os.Stdout && sink != os.Stderr
	direct: before (*bytes.Buffer).Write(sink, p) | (*bytes.Buffer).WriteString(sink, p)
		| (*strings.Builder).Write(sink, p) | (*strings.Builder).WriteString(sink, p)
		| (*gzip.Writer).Write(sink, p) | (*tls.Conn).Write(sink, p) | (*net.pipe).Write(sink, p) | (*io.PipeWriter).Write(sink, p)
		| (*http.response).Write(sink, p) | (*httptest.ResponseRecorder).Write(sink, p) if len(p) > 0
	direct: before (*bytes.Buffer).ReadFrom(sink, _)
	direct: before (*net.conn).Write(c, p) if len(p) > 0 with sink = tcp(c)
	fsm {
		empty: wrote -> holding, left -> done
		holding: flushed -> empty, direct -> overtaken, left -> done
		overtaken: flushed -> fail, left -> done
		done
	}
	report at direct "this write overtook earlier bytes that a bufio.Writer still held"
	advice "Write through the bufio.Writer, or flush it first."
}

// tcp returns the connection that c is part of, if it is a TCP one. Otherwise no monitor has the result.
func tcp(c *net.conn) *net.TCPConn { return (*net.TCPConn)(unsafe.Pointer(c)) }

// Reset is not called on a bufio.Writer that holds bytes.
//
// It throws them away. Resetting to nil or to io.Discard before pooling is taken to be meant.
spec bufio.ResetKeepsData() warning {
	reset: before (*bufio.Writer).Reset(w, next) if w.n > 0 && w.err == nil && next != nil && next != io.Discard && id(next) != id(w)
	report "Reset threw away bytes that were never flushed"
	advice "Call Flush first."
}

// The source of a bufio.Reader is not read, or wrapped again, while the reader holds unread bytes.
//
// The reader has read ahead, so the other read skips what it holds. A Peek of all that is buffered, a Seek or a Reset
// of the source, and draining it into io.Discard all show that this was thought of.
spec bufio.ReaderNotBypassed(r *bufio.Reader, src io.Reader) error {
	create made: after bufio.NewReaderSize(src, _) -> r if isSource(src)
	drained: before r.fill() | r.WriteTo(_)
	filled: after r.fill() if r.r < r.w
	filled: after r.Read(_) -> n if r.r < r.w && r.r == n
	drained: before r.Read(p) if r.r < r.w && len(p) >= r.w-r.r
	drained: after r.ReadByte() | r.ReadRune() | r.ReadSlice(_) | r.Discard(_) | r.WriteTo(_) if r.r == r.w
	excused: before r.Reset(_)
	excused: before r.Peek(n) if n > 0 && n == r.w-r.r
	excused: before (*os.File).Seek(src, ...) | (*bytes.Reader).Seek(src, ...) | (*strings.Reader).Seek(src, ...)
		| (*bytes.Reader).Reset(src, _) | (*strings.Reader).Reset(src, _) | (*bytes.Buffer).Reset(src) | (*gzip.Reader).Reset(src, _)
	excused: before io.copyBuffer(dst, src, _) | io.CopyN(dst, src, _) if dst == io.Discard
	direct: before (*os.File).Read(src, _) | (*bytes.Reader).Read(src, _) | (*strings.Reader).Read(src, _) | (*bytes.Buffer).Read(src, _)
		| (*bytes.Reader).WriteTo(src, _) | (*strings.Reader).WriteTo(src, _) | (*bytes.Buffer).WriteTo(src, _)
		| (*gzip.Reader).Read(src, _) | (*tls.Conn).Read(src, _) | (*net.pipe).Read(src, _) | (*io.PipeReader).Read(src, _)
		| (*http.body).Read(src, _) | (*http.bodyEOFSignal).Read(src, _)
	direct: before (*net.conn).Read(c, _) with src = tcp(c)
	fsm {
		empty: filled -> holding, excused -> done
		holding: drained -> empty, excused -> done, direct -> fail
		done
	}
	report "this read skipped bytes that a bufio.Reader had read ahead"
	advice "Keep reading through the first bufio.Reader."
}

// isSource rules out most readers whose direct reads would not be seen.
func isSource(src io.Reader) bool {
	switch src.(type) {
	case *bufio.Reader:
		return false
	case io.Closer, io.WriterTo:
		return true
	}
	return false
}

// After a Seek of its file, a bufio.Reader that holds bytes is reset before it is read again.
//
// Otherwise it returns what it had read ahead at the old position.
spec bufio.ReaderResetAfterSeek(r *bufio.Reader, src io.Reader) error {
	create made: after bufio.NewReaderSize(src, _) -> r if isFile(src)
	// A program that asks for the position may well be putting it back.
	excused: before (*os.File).Seek(src, _, whence) if whence == 1
	excused: before r.Reset(_)
	moved: after (*os.File).Seek(src, _, _) -> _, err if err == nil
	refilled: before r.fill() if r.r == r.w
	refilled: before r.Read(_) if r.r == r.w
	stale: before r.Read(_) | r.ReadSlice(_) | r.Peek(_) if r.r < r.w
	fsm {
		level: moved -> behind, excused -> done
		behind: stale -> fail, refilled -> level, excused -> done
		done
	}
	report "the bufio.Reader returned bytes from before {moved}"
	advice "Call Reset on the reader after the Seek."
}

func isFile(src io.Reader) bool {
	switch src.(type) {
	case interface{ Fd() uintptr }:
		return true
	}
	return false
}

// A caller of ReadLine that gets only part of a line has kept the isPrefix result.
//
// Otherwise a line that is longer than the buffer is taken for several. A caller may also look at the last byte again,
// with UnreadByte.
spec bufio.ReadLinePrefixUsed(r *bufio.Reader) error {
	create cut: after r.ReadLine() -> _, isPrefix if isPrefix && dropped(isPrefix)
	looked: before r.UnreadByte()
	next: before r.ReadLine() | r.Reset(_)
	gone: end r
	fsm {
		whole: cut -> partial
		partial: looked -> whole, next gone -> fail
	}
	report at cut "ReadLine returned part of a line, and isPrefix was thrown away"
	advice "Use ReadString or a Scanner, or join the parts."
}

// Once Scan has returned false, Err must be called.
//
// Scan stops in the same way at the end of the input, at a read error and at a line that is too long. A scanner that is
// plainly made for a string or for bytes is reported only if it did stop at an error. Outside test files, an error that
// was really dropped makes the finding an error.
spec bufio.ScannerErrChecked(s *bufio.Scanner) warning {
	var inMemory, failed bool
	create made: after bufio.NewScanner(source) -> s do inMemory = static(source, *strings.Reader, *bytes.Reader, *bytes.Buffer)
	stopped: after s.Scan() -> more if !more do failed = s.err != nil && s.err != io.EOF && !isClosed(s.err)
	asked: before s.Err()
	gone: end s if (failed || !inMemory) && !abandoned
	fsm {
		scanning: stopped -> unchecked
		unchecked: asked -> checked, gone -> fail
		checked
	}
	report error at stopped "Scan stopped at an error, and Err was never called" if failed && !testfile
	report at stopped "Scan stopped at an error, and Err was never called" if failed
	report at stopped "Scan returned false, and Err was never called"
	advice "Check Err after the loop."
}

// isClosed recognises the errors with which a loop ends when the program has closed its own connection, file or pipe.
func isClosed(err error) bool {
	for {
		wrapper, ok := err.(interface{ Unwrap() error })
		if !ok || wrapper.Unwrap() == nil {
			text := err.Error()
			return err == io.ErrClosedPipe || text == "use of closed network connection" || text == "file already closed"
		}
		err = wrapper.Unwrap()
	}
}

// A source does not get a second Scanner while the first holds unread bytes.
//
// The second never sees what the first has read ahead.
spec bufio.OneScannerPerSource(s *bufio.Scanner, src io.Reader) warning {
	again: after bufio.NewScanner(src) from user
	create made: after bufio.NewScanner(src) -> s
	ahead: after s.Scan() -> more if more && s.start < s.end
	level: after s.Scan() -> more if !more || s.start == s.end
	rewound: before (*os.File).Seek(src, ...) | (*bytes.Reader).Seek(src, ...) | (*strings.Reader).Seek(src, ...)
		| (*bytes.Reader).Reset(src, _) | (*strings.Reader).Reset(src, _) | (*bytes.Buffer).Reset(src) | (*gzip.Reader).Reset(src, _)
	fsm {
		empty: ahead -> holding
		holding: level rewound -> empty, again -> fail
	}
	report "an earlier Scanner has read ahead in this source, and this one will miss those bytes"
	advice "Make one Scanner, and pass that around."
}
