//go:build heddle_inject

package sync

import _ "unsafe"

//go:linkname heddleOnce runtime.heddleOnce
func heddleOnce(delta int32)
