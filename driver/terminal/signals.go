package terminal

import (
	"os"
	"os/signal"
	"syscall"
)

// StopSignals returns the signals that ask heddle to stop. A hangup is one, except under nohup.
func StopSignals() []os.Signal {
	if signal.Ignored(syscall.SIGHUP) {
		return []os.Signal{os.Interrupt, syscall.SIGTERM}
	}
	return []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP}
}
