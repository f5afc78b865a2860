//go:build heddle_inject

package testing

import (
	"fmt"
	"internal/race"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	heddleoptions "github.com/heddle/heddle/runtime/options"
	heddleplan "github.com/heddle/heddle/runtime/plan"
	heddleprocess "github.com/heddle/heddle/runtime/process"
	heddlerecord "github.com/heddle/heddle/runtime/record"
)

const exploreRace = race.Enabled

// exploreEnviron is the environment before TestMain, which each worker runs for itself.
var exploreEnviron, exploreArgs = os.Environ(), slices.Clone(os.Args)

// An exploreLauncher starts copies of the test binary. Each has a folder for its job, its result, its
// output and its temporary files.
type exploreLauncher struct {
	t          *T
	self, dir  string
	began      time.Time
	reportedAt time.Duration
	sources    map[string][]string
	inputs     map[string]bool
}

func newExploreLauncher(t *T) (*exploreLauncher, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "h")
	return &exploreLauncher{t: t, self: self, dir: dir, began: time.Now(), sources: map[string][]string{}, inputs: map[string]bool{}}, err
}

// args returns the test binary's arguments, without the flags that concern the supervisor alone.
func (l *exploreLauncher) args(short bool) []string {
	args := []string{exploreArgs[0], "-test.run=^" + l.t.name + "$", "-test.short=" + strconv.FormatBool(short)}
	for rest := exploreArgs[1:]; len(rest) > 0; rest = rest[1:] {
		name, _, joined := strings.Cut(strings.TrimLeft(rest[0], "-"), "=")
		switch {
		case !strings.HasPrefix(rest[0], "-") || !strings.HasPrefix(name, "test."):
			args = append(args, rest[0])
		case joined && (name == "test.gocoverdir" || name == "test.fullpath" || name == "test.paniconexit0"):
			args = append(args, rest[0])
		case !joined && len(rest) > 1 && !strings.HasPrefix(rest[1], "-"):
			rest = rest[1:]
		}
	}
	return args
}

// An exploreChild is a running worker.
type exploreChild struct {
	dir     string
	process *os.Process
	timer   *time.Timer
}

func (l *exploreLauncher) start(slot int, job string, args []string, limit time.Duration, more ...string) (*exploreChild, error) {
	c := &exploreChild{dir: filepath.Join(l.dir, strconv.Itoa(slot))}
	if err := os.MkdirAll(c.dir, 0o777); err != nil {
		return nil, err
	}
	worker := "plain"
	if job != "" {
		worker = filepath.Join(c.dir, exploreJobFile)
		if err := os.WriteFile(worker, []byte(job), 0o666); err != nil {
			return nil, err
		}
	}
	output, err := os.OpenFile(filepath.Join(c.dir, exploreOutputFile), os.O_WRONLY|os.O_CREATE|os.O_TRUNC|os.O_APPEND, 0o666)
	if err != nil {
		return nil, err
	}
	defer output.Close()
	input, err := os.Open(os.DevNull)
	if err != nil {
		return nil, err
	}
	defer input.Close()
	set := []string{"HEDDLE_WORKER=" + worker, "TMPDIR=" + c.dir, "GORACE=" + os.Getenv("GORACE") + " atexit_sleep_ms=0 halt_on_error=0 log_path=stderr"}
	set = append(set, more...)
	env := slices.DeleteFunc(slices.Clone(exploreEnviron), func(v string) bool {
		name, _, _ := strings.Cut(v, "=")
		return slices.ContainsFunc(set, func(s string) bool { return strings.HasPrefix(s, name+"=") })
	})
	if c.process, err = os.StartProcess(l.self, args, &os.ProcAttr{Dir: exploreHome, Env: append(env, set...), Files: []*os.File{input, output, output}}); err != nil {
		return nil, err
	}
	c.timer = time.AfterFunc(limit, func() { c.process.Kill() })
	return c, nil
}

// wait returns how the worker ended, its result and its output.
func (l *exploreLauncher) wait(c *exploreChild) (ok bool, result, output string) {
	state, err := c.process.Wait()
	c.timer.Stop()
	defer os.RemoveAll(c.dir)
	os.HeddleClaimInputs(filepath.Join(c.dir, exploreInputsFile), exploreHome, l.inputs)
	data, _ := os.ReadFile(filepath.Join(c.dir, exploreResultFile)) // a lost result reads as such
	if f, err := os.Open(filepath.Join(c.dir, exploreOutputFile)); err == nil {
		defer f.Close()
		if size, _ := f.Seek(0, io.SeekEnd); size > exploreMaxOutput {
			f.Seek(-exploreMaxOutput, io.SeekEnd)
		} else {
			f.Seek(0, io.SeekStart)
		}
		printed, _ := io.ReadAll(f)
		output, _, _ = strings.Cut(string(printed), exploreEndOfOutput)
	}
	if len(data) == 0 && err == nil {
		output += state.String() + "\n"
	}
	return err == nil && state.Success(), string(data), output
}

// exploreMaxOutput is how much of the end of an execution's output is read.
const exploreMaxOutput = 1 << 20

// exploreSetupTime is how long init functions and TestMain may take in a worker.
const exploreSetupTime = 5 * time.Minute

// exploreForetelling are the specs that foretell a deadlock or a missed Wait from one schedule. They watch every
// lock and counter, and so cost a third of the time. Specs that are asked for by name always run.
const exploreForetelling = "sync.LockOrder,sync.NoRecursiveRLock,sync.WaitGroupAddBeforeWait"

// exploreSpecs returns what a job adds to the environment to choose its specs.
func exploreSpecs(j *heddleplan.Job) []string {
	if !j.Brisk || heddleprocess.Options.Get(heddleoptions.Specs) != "" {
		return nil
	}
	skipped := heddleoptions.List{}.With(heddleoptions.SkipSpecs, heddleprocess.Options.Get(heddleoptions.SkipSpecs)+","+exploreForetelling)
	return []string{heddleoptions.Env + "=" + os.Getenv(heddleoptions.Env) + " " + skipped.String()}
}

func (l *exploreLauncher) Run(jobs []*heddleplan.Job) []*heddleplan.Result {
	results, children := make([]*heddleplan.Result, len(jobs)), make([]*exploreChild, len(jobs))
	for i, j := range jobs {
		var err error
		if children[i], err = l.start(i, j.String(), l.args(j.Short), time.Duration(j.Time+3*j.Hang)+exploreSetupTime, exploreSpecs(j)...); err != nil {
			results[i] = &heddleplan.Result{Lost: true, Output: err.Error() + "\n"}
		}
	}
	failed := false
	for i, c := range children {
		if c == nil {
			continue
		}
		if failed {
			c.process.Kill()
		}
		if _, result, output := l.wait(c); !failed {
			results[i] = heddleplan.ParseResult(result)
			results[i].Output, failed = output, results[i].Failed()
		}
	}
	return results
}

func (l *exploreLauncher) PassesPlain(limit int64) bool {
	c, err := l.start(0, "", l.args(*short), time.Duration(limit))
	if err != nil {
		return false
	}
	ok, _, _ := l.wait(c)
	return ok
}

func (l *exploreLauncher) Source(file string, line int) string {
	lines, ok := l.sources[file]
	if !ok {
		data, err := os.ReadFile(file)
		if err != nil { // under -trimpath only the package's own files can be found
			data, _ = os.ReadFile(filepath.Join(exploreHome, filepath.Base(file)))
		}
		lines = strings.Split(string(data), "\n")
		l.sources[file] = lines
	}
	if line < 1 || line > len(lines) {
		return ""
	}
	return lines[line-1]
}

func (l *exploreLauncher) Now() int64 { return int64(time.Since(l.began)) }

func (l *exploreLauncher) Progress(executions int) {
	if now := time.Since(l.began); now-l.reportedAt > time.Second/2 && exploreRecords() {
		l.reportedAt = now
		fmt.Fprint(l.t.Output(), heddlerecord.Line(heddleplan.ProgressRecord, strconv.Itoa(executions)))
	}
}
