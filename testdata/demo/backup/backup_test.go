package backup

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"testing"
	"testing/fstest"
)

func TestWrite(t *testing.T) {
	var out bytes.Buffer
	if err := Write(&out, fstest.MapFS{"orders.csv": {Data: []byte("1,tea\n")}}); err != nil {
		t.Fatal(err)
	}
	zr, err := gzip.NewReader(&out)
	if err != nil {
		t.Fatal(err)
	}
	if header, err := tar.NewReader(zr).Next(); err != nil || header.Name != "orders.csv" {
		t.Fatalf("first entry: %v, %v", header, err)
	}
}
