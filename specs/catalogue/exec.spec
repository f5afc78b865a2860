import (
	"errors"
	"io"
	"os"
	"os/exec"
)

// A pipe from StdoutPipe or StderrPipe is not read after Wait has returned.
//
// Wait closes the pipe, so the rest of the output is lost.
spec exec.PipeReadBeforeWait(cmd *exec.Cmd, pipe *os.File) error {
	create opened: after cmd.StdoutPipe() | cmd.StderrPipe() -> pipe
	waited: after cmd.Wait() if cmd.ProcessState != nil && cmd.ProcessState.Exited()
	ended: after pipe.Read(_) -> _, err if err == io.EOF
	cut: after pipe.Read(_) -> _, err if errors.Is(err, os.ErrClosed)
	fsm {
		open: ended -> done, waited -> closed
		closed: cut -> fail
		done
	}
	report "the pipe was read after Wait had closed it"
	advice "Finish reading before you call Wait."
}
