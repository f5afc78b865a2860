//go:build heddle_woven

package monitor

// The compiler inlines the methods of host's atomics only for a package that imports theirs too.
import _ "internal/runtime/atomic"
