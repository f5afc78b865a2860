//go:build heddle_inject && unix

package syscall

import _ "unsafe"

// The value is data in the executable, so the runtime has it before this package is initialised.
//
//go:linkname heddleTraceMkdir runtime.heddleTraceMkdir
var heddleTraceMkdir = heddleMkdir

// heddleMkdir leaves failure to be reported when a file is made in the folder.
func heddleMkdir(dir string) { _ = Mkdir(dir, 0o777) }
