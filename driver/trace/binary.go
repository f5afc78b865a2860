package trace

import (
	"errors"
	"os"
)

// ReadTrace reads a binary trace.
func (r *Reader) ReadTrace(*os.File) error { return errors.New(r.File + ": not an LTSE log") }
