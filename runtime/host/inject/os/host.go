//go:build heddle_inject

package os

import _ "unsafe"

//go:linkname heddleWriteFile github.com/heddle/heddle/runtime/host.writeFile
var heddleWriteFile func(name, data string) error

var _ = heddleOfferFiles()

func heddleOfferFiles() bool {
	heddleWriteFile = func(name, data string) error { return WriteFile(name, []byte(data), 0o666) }
	return true
}
