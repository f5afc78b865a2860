package gotool

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"time"
)

// Command returns a go command. When ctx ends, it and all that it has started are interrupted, and
// killed if they linger.
func Command(ctx context.Context, verb string, words ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "go", append([]string{verb}, words...)...)
	cmd.Cancel = func() error { return interrupt(cmd.Process) }
	cmd.WaitDelay = 5 * time.Second
	return cmd
}

// Output runs a go command and returns its standard output. An error includes its standard error.
func Output(ctx context.Context, verb string, words ...string) ([]byte, error) {
	return OutputOf(Command(ctx, verb, words...))
}

// OutputOf is [Output] for a command that needs more than its words.
func OutputOf(cmd *exec.Cmd) ([]byte, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil && stderr.Len() > 0 {
		return nil, fmt.Errorf("go %s failed:\n%s", cmd.Args[1], bytes.TrimSpace(stderr.Bytes()))
	}
	return out, err
}

// List runs go list on the packages of args, with the user's build flags and the given ones. T names the
// fields to read, and flags should ask for them, as in -json=ImportPath,Dir.
func List[T any](ctx context.Context, args Args, flags ...string) ([]T, error) {
	out, err := Output(ctx, "list", args.BuildOnly().Words(flags...)...)
	if err != nil {
		return nil, err
	}
	return Decode[T](out)
}

// Decode reads what go list -json prints.
func Decode[T any](out []byte) ([]T, error) {
	var packages []T
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
		var p T
		if err := decoder.Decode(&p); err != nil {
			return nil, fmt.Errorf("reading the output of go list: %w", err)
		}
		packages = append(packages, p)
	}
	return packages, nil
}

// Env returns some variables of go env, as they are in a folder.
func Env(ctx context.Context, dir string, names ...string) (env map[string]string, err error) {
	out, err := Output(ctx, "env", append([]string{"-C", dir, "-json"}, names...)...)
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(out, &env); err != nil {
		return nil, fmt.Errorf("reading the output of go env: %w", err)
	}
	return env, nil
}
