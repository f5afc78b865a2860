//go:build heddle_inject

package runtime

import (
	"internal/goarch"
	"unsafe"
)

// This file implements the memory of package host.

//go:linkname heddleAlloc
func heddleAlloc(size, align uintptr) unsafe.Pointer {
	p := persistentalloc(size, align, &memstats.other_sys)
	if p == nil {
		throw("heddle: out of memory")
	}
	return p
}

//go:linkname heddleFence
func heddleFence() { publicationBarrier() }

// heddleStatic clears bits of the mask that says which words of the global variables are pointers. No collection has
// started yet.
//
//go:linkname heddleStatic
func heddleStatic(p unsafe.Pointer, size uintptr) {
	for _, module := range activeModules() {
		if offset := uintptr(p) - module.data; offset < module.edata-module.data {
			for word, end := offset/goarch.PtrSize, (offset+size)/goarch.PtrSize; word < end; word = word&^7 + 8 {
				*addb(module.gcdatamask.bytedata, word/8) &^= uint8((1<<min(end-word, 8) - 1) << (word % 8))
			}
		}
	}
}
