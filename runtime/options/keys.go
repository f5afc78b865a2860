package options

import "github.com/heddle/heddle/runtime/text"

// Keys that users set: in heddle/config.toml, in HEDDLE, or as the wrapper's flag of the same name.
const (
	Specs     = "specs"      // names or patterns of the specs to check
	SkipSpecs = "skip-specs" // names or patterns of specs to leave out
	Severity  = "severity"   // pairs of pattern:error or pattern:warning
	Exclude   = "exclude"    // paths whose findings are dropped
	Report    = "report"     // a JSON file that a program writes its findings to
)

// Keys of the trace weave, which users set too.
const (
	Trace       = "trace"        // the folder for traces; without it nothing is recorded
	TraceFields = "trace-fields" // fields to record although they could hold a secret
	TraceTypes  = "trace-types"  // the only types to record
	TraceLimit  = "trace-limit"  // of one process's trace, in MiB
	TraceClock  = "trace-clock"  // 1 to record when functions start and end
)

// Keys of the explore weave, which users set too.
const (
	Strategy     = "strategy"      // mix, random, pct, pos or exhaustive
	Executions   = "executions"    // the most for each test; 0 runs tests on the ordinary scheduler
	Budget       = "budget"        // the time for each test
	TotalBudget  = "total-budget"  // the time for all tests
	UntilFailure = "until-failure" // no budget
	Seed         = "seed"          // a number, or random
	Preemptions  = "preemptions"   // search all schedules with at most so many
	Stall        = "stall"         // how early a timer may fire
	Hang         = "hang"          // how long one execution may take
	Workers      = "workers"       // processes for each test
	Shard        = "shard"         // I/N
)

// Keys that the driver sets.
const (
	Records   = "records"    // tests print findings as records, for the wrapper to read
	Root      = "root"       // the folder of the module or workspace, as it appears in file names
	Module    = "module"     // one for each of the user's modules: its folder below the root, "=", its folder in file names
	UnderTest = "under-test" // the import path of the package under test
	Replay    = "replay"     // a schedule file to follow, in place of a search
	Schedules = "schedules"  // the root, for schedule files, where file names do not show it
	Built     = "built"      // one for each build flag that a replay needs
)

// Keys that the driver sets when it checks a change.
const (
	Known       = "known"        // one for each finding of the baseline: spec:severity:first-last:file, then its origins
	Tolerate    = "tolerate"     // findings fail no test, because the driver has yet to tell old from new
	NoteEnv     = "note-env"     // a test binary says which environment variables it has read
	Track       = "track"        // one for each file whose objects are tracked: first-last,first-last:file
	NoLibraries = "no-libraries" // objects that other modules make are not tracked
)

// Public lists the keys that users set.
var Public = []string{
	Trace, TraceFields, TraceTypes, TraceLimit, TraceClock,
	Specs, SkipSpecs, Severity, Exclude, Report,
	Strategy, Executions, Budget, TotalBudget, UntilFailure, Seed, Preemptions, Stall, Hang, Workers, Shard,
}

var private = []string{
	Records, Root, Module, UnderTest,
	Known, Tolerate, NoteEnv, Track, NoLibraries,
	Replay, Schedules, Built,
}

// Check returns an error if key is unknown.
func Check(key string) error {
	for _, keys := range [][]string{Public, private} {
		for _, k := range keys {
			if k == key {
				return nil
			}
		}
	}
	return Error(text.Unknown("option", key, Public))
}
