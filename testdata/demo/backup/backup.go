// Package backup writes the shop's files to a compressed archive.
package backup

import (
	"archive/tar"
	"compress/gzip"
	"io"
	"io/fs"
)

// Write archives all of files.
func Write(w io.Writer, files fs.FS) error {
	zw := gzip.NewWriter(w)
	tw := tar.NewWriter(zw)
	defer tw.Close()
	defer zw.Close()
	return tw.AddFS(files)
}
