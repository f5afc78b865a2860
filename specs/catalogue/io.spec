import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"compress/zlib"
	"io"
)

type Closer interface { Close() error }

// A writer that wraps another must be flushed or closed before the other is closed.
//
// What it still holds can no longer be written afterwards. Deferred calls run in reverse order, and
// their errors are easily lost.
spec io.CloseOrder(outer io.Writer, sink Closer) error {
	create wrapped: after tar.NewWriter(sink) | gzip.NewWriterLevel(sink, _) | zlib.NewWriterLevelDict(sink, _, _) | zip.NewWriter(sink) -> outer
	wrote: after (*tar.Writer).WriteHeader(outer, _) | (*gzip.Writer).Write(outer, _) | (*zlib.Writer).Write(outer, _) if outer.err == nil
	wrote: after (*zip.Writer).CreateHeader(outer, _) | (*zip.Writer).CreateRaw(outer, _) -> _, err if err == nil
	failed: after (*tar.Writer).Write(outer, _) | (*gzip.Writer).Write(outer, _) | (*zlib.Writer).Write(outer, _) if outer.err != nil
	left: before (*gzip.Writer).Reset(outer, _) | (*zlib.Writer).Reset(outer, _)
	finished: before (*tar.Writer).Close(outer) | (*gzip.Writer).Close(outer) | (*zlib.Writer).Close(outer) | (*zip.Writer).Close(outer) if !abandoned
	shut: before sink.Close() if !trivial
	fsm {
		empty: wrote -> open, finished failed left -> done
		open: shut -> cut, finished failed left -> done
		cut: finished -> fail, left -> done
		done
	}
	report "{finished} came after its destination was closed by {shut}"
	advice "Close the outer writer first."
}
