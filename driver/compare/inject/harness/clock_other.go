//go:build go1.26 && !unix

package harness

import "time"

// processorTime is not known here.
func processorTime() time.Duration { return 0 }
