//go:build heddle_inject && unix

package syscall

import _ "unsafe"

// The value is data in the executable, so the runtime has it before this package is initialised.
//
//go:linkname heddleTraceMkdir runtime.heddleTraceMkdir
var heddleTraceMkdir = heddleMkdirAll

// heddleMkdirAll leaves failure to be reported when a file is made in the folder.
func heddleMkdirAll(dir string) {
	for i := 1; i <= len(dir); i++ {
		if i == len(dir) || dir[i] == '/' {
			_ = Mkdir(dir[:i], 0o777)
		}
	}
}
