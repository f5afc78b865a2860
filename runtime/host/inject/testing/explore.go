//go:build heddle_inject

package testing

import (
	"fmt"
	"io"
	"math/rand"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	heddleoptions "github.com/heddle/heddle/runtime/options"
	heddleplan "github.com/heddle/heddle/runtime/plan"
	heddleprocess "github.com/heddle/heddle/runtime/process"
	heddlerecord "github.com/heddle/heddle/runtime/record"
	heddlesearch "github.com/heddle/heddle/runtime/search"
)

// This file puts a search in the place of each top-level test, and reports what it finds.

var exploreAll struct {
	tests    []InternalTest
	calls    int // of m.Run
	left     int // tests that have not been searched
	selected int // tests, however often each runs
	spent    time.Duration
	earlier  []string // tests that have been searched, and did not fail
	objected bool     // TestMain has failed in a process whose tests passed
}

// exploreTests runs before the tests do.
func exploreTests(matchString func(pat, str string) (bool, error), tests []InternalTest) {
	exploreAll.tests, exploreAll.earlier = tests, nil
	if exploreAll.calls++; runtime.HeddleJob() != "" {
		return
	}
	selected := exploreSelector(matchString)
	for _, test := range tests {
		if selected(test.Name) {
			exploreAll.left += int(*count) * len(cpuList)
			exploreAll.selected++
		}
	}
}

// exploreSelector returns the function that applies -run and -skip to a top-level name.
func exploreSelector(matchString func(pat, str string) (bool, error)) func(name string) bool {
	m := newMatcher(matchString, *match, "-test.run", *skip)
	return func(name string) bool {
		_, ok, _ := m.fullName(nil, name)
		return ok
	}
}

// exploreTest returns the function that tRunner is to call in place of a test's own.
func exploreTest(t *T, fn func(*T)) func(*T) {
	switch job := runtime.HeddleJob(); {
	case runtime.HeddleExecution() != 0:
		runtime.HeddleTask().Test = true
	case t.level != 1 || t.parent.barrier == nil || job == runtime.HeddlePlain:
	case job != "":
		return func(t *T) { exploreWork(t, job) }
	default:
		settings := exploreShare(t, exploreSettings(t.name))
		if !settings.Plain {
			return func(t *T) { exploreSupervise(t, settings) }
		}
	}
	return fn
}

// exploreSettings returns the settings for a test. Its comment overrides the configuration, and HEDDLE
// overrides both, except that a test which opts out stays out.
func exploreSettings(test string) heddleplan.Settings {
	directive, err := heddleplan.ReadDirective(runtime.HeddleDirective(test))
	env, _ := heddleoptions.Parse(os.Getenv(heddleoptions.Env)) // read now, so that the test cache knows; checked at start-up
	settings, err2 := heddleplan.ReadSettings(slices.Concat(heddleprocess.Options, directive, env))
	if err == nil {
		err = err2
	}
	if err != nil {
		heddleprocess.Refuse(err.Error())
	}
	if directive.Get(heddleoptions.Executions) == "0" && heddleprocess.Options.Get(heddleoptions.Replay) == "" {
		settings.Plain = true
	}
	return settings
}

// exploreShare gives the next test its cores, its seed and its part of the total budget, or of the time that
// -timeout leaves.
func exploreShare(t *T, settings heddleplan.Settings) heddleplan.Settings {
	if settings.Workers == 0 {
		settings.Workers = min(runtime.GOMAXPROCS(0), 4) // the go command runs other packages meanwhile
	}
	if settings.RandomSeed {
		settings.Seed = uint64(rand.Int31())
	}
	limit := func(time int64) {
		if share := max(time/int64(max(exploreAll.left, 1)), 1); settings.Budget == 0 || share < settings.Budget {
			settings.Budget = share
		}
	}
	if deadline, ok := t.Deadline(); ok && settings.Budget != 0 && !settings.BudgetSet {
		limit(int64(time.Until(deadline)) * 2 / 3)
	}
	if settings.Total != 0 {
		limit(settings.Total - int64(exploreAll.spent))
	}
	settings.Only = exploreAll.selected == 1
	exploreAll.left--
	return settings
}

func exploreSupervise(t *T, settings heddleplan.Settings) {
	defer func() {
		if !t.Failed() && !slices.Contains(exploreAll.earlier, t.name) {
			exploreAll.earlier = append(exploreAll.earlier, t.name)
		}
	}()
	if settings.Shards > 1 && settings.Strategy != heddleplan.Exhaustive && !heddleplan.InShard(heddleprocess.Code.UnderTest(), t.name, settings) {
		exploreRecord(t, heddlesearch.Outcome{Skipped: true}, "")
		t.SkipNow()
	}
	began := time.Now()
	outcome, err := exploreSearch(t, settings)
	exploreAll.spent += time.Since(began)
	if err != nil {
		outcome = heddlesearch.Outcome{Unchecked: true, Verdict: "not checked: " + err.Error()}
	}
	failed := outcome.Unchecked || outcome.Stale && !exploreRecords()
	exploreAll.objected = exploreAll.objected || outcome.Objected
	for _, found := range outcome.Findings {
		if found.Schedule != nil {
			if found.Replay, err = exploreSave(found.Schedule); err != nil {
				found.Detail += "The schedule could not be saved: " + err.Error() + "\n"
			}
		}
		exploreShow(t.Output(), &found.Finding)
		failed = failed || found.Fails()
	}
	verdict := outcome.Verdict
	if settings.RandomSeed {
		verdict += "; seed=" + strconv.FormatUint(settings.Seed, 10)
	}
	exploreRecord(t, outcome, verdict)
	io.WriteString(t.Output(), outcome.Output)
	if failed {
		t.Fail()
	} else if outcome.Skipped {
		t.SkipNow()
	}
}

func exploreShow(w io.Writer, f *heddlerecord.Finding) {
	if exploreRecords() {
		io.WriteString(w, heddlerecord.Line(heddlerecord.FindingType, f.JSON()))
	} else {
		io.WriteString(w, f.Text())
	}
}

func exploreRecords() bool {
	return heddleprocess.Options.Get(heddleoptions.Records) != "" && chatty.json
}

func exploreRecord(t *T, outcome heddlesearch.Outcome, verdict string) {
	if !exploreRecords() {
		if verdict != "" {
			fmt.Fprintf(t.Output(), "heddle: %s (%s)\n", verdict, heddleplan.Duration(outcome.Elapsed))
		}
		return
	}
	var o heddlerecord.Object
	o.String("test", t.name)
	o.Int("executions", outcome.Executions)
	o.Raw("exhaustive", strconv.FormatBool(outcome.Exhaustive))
	o.Raw("seconds", strconv.FormatFloat(float64(outcome.Elapsed)/1e9, 'f', 6, 64))
	o.String("verdict", verdict)
	o.String("division", outcome.Division)
	o.Raw("skipped", strconv.FormatBool(outcome.Skipped))
	o.Raw("trivial", strconv.FormatBool(outcome.Trivial))
	o.Raw("stale", strconv.FormatBool(outcome.Stale))
	o.Raw("unchecked", strconv.FormatBool(outcome.Unchecked))
	io.WriteString(t.Output(), heddlerecord.Line(heddleplan.TestRecord, o.JSON()))
}

// exploreHome is the folder of the package under test, in which the process started.
var exploreHome, _ = os.Getwd()

func exploreSearch(t *T, settings heddleplan.Settings) (heddlesearch.Outcome, error) {
	launcher, err := newExploreLauncher(t)
	if err != nil {
		return heddlesearch.Outcome{}, err
	}
	defer os.RemoveAll(launcher.dir)
	if name := heddleprocess.Options.Get(heddleoptions.Replay); name != "" {
		schedule, err := exploreLoad(name)
		if err != nil {
			return heddlesearch.Outcome{}, err
		}
		return heddlesearch.Replay(launcher, settings, schedule), nil
	}
	target := heddleplan.Target{
		Package: heddleprocess.Code.UnderTest(), Test: t.name, Program: t.name == heddleplan.ProgramTest,
		Built: heddleprocess.Options.All(heddleoptions.Built), Skip: *skip, Short: *short,
	}
	if strings.Contains(*match, "/") {
		target.Run = *match
	}
	if exploreRace && !slices.Contains(target.Built, "-race=true") {
		target.Built = append(target.Built, "-race=true")
	}
	var saved []*heddleplan.Schedule
	dir := filepath.Join(exploreHome, "testdata", "heddle")
	entries, _ := os.ReadDir(dir) // most packages have none
	for _, entry := range entries {
		if !strings.EqualFold(filepath.Ext(entry.Name()), heddleplan.Extension) {
			continue
		}
		schedule, err := exploreLoad(filepath.Join(dir, entry.Name()))
		if err != nil {
			return heddlesearch.Outcome{}, err
		} else if schedule.Test == t.name {
			saved = append(saved, schedule)
		}
	}
	return heddlesearch.Explore(launcher, settings, target, saved), nil
}

func exploreLoad(name string) (*heddleplan.Schedule, error) {
	if info, err := os.Stat(name); err == nil && info.Size() > heddleplan.MaxScheduleSize {
		return nil, fmt.Errorf("%s is too large to be a schedule", name)
	}
	data, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	schedule, err := heddleplan.ParseSchedule(string(data))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return schedule, nil
}

var exploreRoot = sync.OnceValue(func() string {
	for _, key := range []string{heddleoptions.Schedules, heddleoptions.Root} {
		if root := heddleprocess.Options.Get(key); root != "" {
			return root
		}
	}
	return exploreHome
})

// exploreSave writes a schedule to the stored state, and returns its path from the root.
func exploreSave(s *heddleplan.Schedule) (string, error) {
	state, name := filepath.Join(exploreRoot(), ".heddle"), s.FileName()
	path := filepath.Join(state, filepath.FromSlash(name))
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return "", err
	}
	if err := os.HeddleWriteWhole(filepath.Join(state, ".gitignore"), "*\n"); err != nil {
		return "", err
	}
	if err := os.HeddleWriteWhole(path, s.String()); err != nil {
		return "", err
	}
	return ".heddle/" + name, nil
}
