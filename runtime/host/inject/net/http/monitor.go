//go:build heddle_inject

package http

import _ "unsafe"

//go:linkname heddleFail runtime.heddleFail
func heddleFail()
