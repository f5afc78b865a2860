//go:build heddle_inject

package runtime

import (
	"internal/goarch"
	"unsafe"

	heddlehost "github.com/heddle/heddle/runtime/host"
)

// This file implements the memory of package host.

// heddleArena hands out memory for good. Its first chunk is small. The others are whole huge pages, where the
// system has those: monitors are reached in no order, and small pages would make most of those visits miss the TLB.
var heddleArena struct {
	lock    heddlehost.Lock
	at, end uintptr
}

//go:linkname heddleAlloc
func heddleAlloc(size, align uintptr) unsafe.Pointer {
	const first, hugePage = 512 << 10, 2 << 20
	a, mp := &heddleArena, acquirem()
	a.lock.Lock()
	if a.at = alignUp(a.at, align); a.at+size > a.end {
		chunk := uintptr(first)
		if a.end != 0 || size > first {
			chunk = alignUp(size, hugePage)
		}
		var start uintptr
		systemstack(func() {
			start = uintptr(unsafe.Pointer(persistentalloc1(chunk, 0, &memstats.other_sys)))
			if start == 0 {
				throw("heddle: out of memory")
			} else if debug.disablethp == 0 {
				sysHugePage(unsafe.Pointer(start), chunk)
			}
		})
		a.at, a.end = start, start+chunk
	}
	p := a.at
	a.at += size
	a.lock.Unlock()
	releasem(mp)
	return unsafe.Pointer(p)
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
