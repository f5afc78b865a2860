package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/heddle/heddle/driver/heddletest"
)

// TestScript runs the end-to-end scripts. Each folder of testdata/script is one subtest.
func TestScript(t *testing.T) {
	if testing.Short() {
		t.Skip("end-to-end scripts compile the standard library")
	}
	heddle := heddletest.Build(t)
	folders, err := os.ReadDir(filepath.Join(heddletest.Root(t), "testdata", "script"))
	if err != nil {
		t.Fatal(err)
	}
	for _, folder := range folders {
		t.Run(folder.Name(), func(t *testing.T) { heddletest.Scripts(t, heddle, folder.Name()) })
	}
}
