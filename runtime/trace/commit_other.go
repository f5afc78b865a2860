//go:build !amd64

package trace

import (
	"unsafe"

	"github.com/heddle/heddle/runtime/host"
)

// commit completes a record.
func (s *slot) commit(tag Tag) { (*host.Int32)(unsafe.Pointer(s)).Store(int32(tag)) }
