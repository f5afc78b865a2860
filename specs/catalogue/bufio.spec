import (
	"bufio"
	"bytes"
	"io"
	"strings"
	"sync"
)

// A bufio.Writer that holds bytes must be flushed before it is dropped.
//
// Otherwise the end of the output is lost, and nothing reports an error.
spec bufio.WriterFlushed(w *bufio.Writer) error {
	create made: after bufio.NewWriterSize(_, _) -> w
	create made: after w.Reset(_)
	wrote: after w.Write(_) | w.WriteString(_) | w.WriteByte(_) | w.WriteRune(_) | w.ReadFrom(_) if w.n > 0 && w.err == nil
	flushed: before w.Flush()
	pooled: before (*sync.Pool).Put(_, w) from user
	gone: end w if !abandoned
	fsm {
		empty: wrote -> holding
		holding: flushed made pooled -> empty, gone -> fail
	}
	report at wrote "bufio.Writer still held this data when it was dropped"
	advice "Call Flush when the writing is done, and check its error."
}

// Once Scan has returned false, Err must be called.
//
// Scan stops in the same way at the end of the input, at a read error and at a line that is too long.
spec bufio.ScannerErrChecked(s *bufio.Scanner) warning {
	var inMemory, failed bool
	create made: after bufio.NewScanner(source) -> s do inMemory = static(source, *strings.Reader, *bytes.Reader, *bytes.Buffer)
	stopped: after s.Scan() -> more if !more do failed = s.err != nil && s.err != io.EOF
	asked: before s.Err()
	gone: end s if (failed || !inMemory) && !abandoned
	fsm {
		scanning: stopped -> unchecked
		unchecked: asked -> checked, gone -> fail
		checked
	}
	report error at stopped "Scan stopped at an error, and Err was never called" if failed
	report at stopped "Scan returned false, and Err was never called"
	advice "Check Err after the loop."
}
