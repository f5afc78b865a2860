package project

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"unicode/utf16"
)

func TestConfigAsPowerShellWritesIt(t *testing.T) {
	var data []byte
	for _, unit := range utf16.Encode([]rune("\uFEFF# mine\r\nspecs = [\"io.*\"]\r\n")) {
		data = append(data, byte(unit), byte(unit>>8))
	}
	p := &Project{Root: t.TempDir()}
	folder := filepath.Join(p.Root, "heddle")
	if err := errors.Join(os.Mkdir(folder, 0o777), os.WriteFile(filepath.Join(folder, "config.toml"), data, 0o666)); err != nil {
		t.Fatal(err)
	}
	if list, err := p.Config(); list.Get("specs") != "io.*" || err != nil {
		t.Errorf("got %v, %v", list, err)
	}
}
