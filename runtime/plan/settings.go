// Package plan has what the driver, the supervisor and the workers of a search tell each other: settings,
// schedules, jobs and results.
package plan

import (
	"github.com/heddle/heddle/runtime/options"
	"github.com/heddle/heddle/runtime/sched"
	"github.com/heddle/heddle/runtime/strategy"
	"github.com/heddle/heddle/runtime/text"
)

// Strategies other than the samplers.
const (
	Mix        = "mix"
	Exhaustive = "exhaustive"
)

// The types of the records by which a supervisor tells the driver about a test.
const (
	TestRecord     = "explored"
	ProgressRecord = "exploring"
)

// ProgramTest names the test that the driver adds to a main package, to call its main function.
const ProgramTest = "TestHeddleMain"

// Off, in a //heddle:explore comment, runs a test on the ordinary scheduler.
const Off = "off"

// Defaults.
const (
	DefaultBudget    = 3 * sched.Second
	ExhaustiveBudget = 30 * sched.Second
	DefaultHang      = 30 * sched.Second
	DefaultSeed      = 1
)

// Settings say how to search one test. Durations are in nanoseconds.
type Settings struct {
	Strategy      string
	Plain         bool  // no search: the test runs on the ordinary scheduler
	Executions    int   // 0 for no limit
	Budget, Total int64 // likewise
	Seed          uint64
	Endless       bool // until a failure
	RandomSeed    bool
	Only          bool // no other test of the package has been selected
	Preemptions   int  // -1 for no bound
	Stall, Hang   int64
	BudgetSet     bool // the budget was asked for
	StallSet      bool // the stall was asked for
	Workers       int  // 0 if not set
	Shard, Shards int  // from 0; Shards is 0 if the work is not divided
}

// Strategies returns the values of the option strategy.
func Strategies() []string {
	names := []string{Mix}
	for _, s := range strategy.Samplers() {
		names = append(names, s.Name)
	}
	return append(names, Exhaustive)
}

// ReadSettings reads the options of the explore weave.
func ReadSettings(list options.List) (Settings, error) {
	s := Settings{Strategy: Mix, Seed: DefaultSeed, Preemptions: -1, Stall: sched.DefaultStall, Hang: DefaultHang}
	for _, o := range list {
		v, want := text.Lower(text.TrimSpace(o.Value)), ""
		switch o.Key {
		case options.Strategy:
			if nearest, edits := text.Nearest(v, Strategies()); edits > 0 {
				return s, Error(text.Unknown("strategy", o.Value, Strategies()))
			} else {
				s.Strategy = nearest
			}
		case options.Executions:
			want = readCount(v, &s.Executions, 0)
			s.Plain = s.Executions == 0
		case options.Preemptions:
			want = readCount(v, &s.Preemptions, 0)
		case options.Workers:
			want = readCount(v, &s.Workers, 1)
		case options.Budget:
			want, s.BudgetSet = readDuration(v, &s.Budget, 1), true
		case options.TotalBudget:
			want = readDuration(v, &s.Total, 1)
		case options.Hang:
			want = readDuration(v, &s.Hang, 1)
		case options.Stall:
			want, s.StallSet = readDuration(v, &s.Stall, 0), true
		case options.UntilFailure:
			if s.Endless = v == "true" || v == "1"; !s.Endless && v != "false" && v != "0" {
				want = "true or false"
			}
		case options.Seed:
			n, ok := text.ParseInt(v)
			if s.Seed, s.RandomSeed = uint64(n), v == "random"; !ok && !s.RandomSeed {
				want = "a whole number, or random"
			}
		case options.Shard:
			index, count, _ := text.Cut(v, "/")
			if readCount(text.TrimSpace(index), &s.Shard, 1)+readCount(text.TrimSpace(count), &s.Shards, s.Shard) != "" {
				want = "I/N with I from 1 to N, as in 2/3"
			}
			s.Shard--
		}
		if want != "" {
			return s, Error(o.Key + "=" + o.Value + ": want " + want)
		}
	}
	if s.Preemptions >= 0 {
		if s.Strategy != Mix && s.Strategy != Exhaustive {
			return s, Error("preemptions bounds an exhaustive search, and does not go with the strategy " + s.Strategy)
		}
		s.Strategy = Exhaustive
	}
	switch {
	case s.Endless:
		s.Budget = 0
	case s.Budget != 0 || s.Executions != 0 || s.Total != 0:
	case s.Strategy == Exhaustive:
		s.Budget = ExhaustiveBudget
	default:
		s.Budget = DefaultBudget
	}
	return s, nil
}

// ReadDirective reads what follows //heddle:explore.
func ReadDirective(directive string) (options.List, error) {
	if text.Lower(text.TrimSpace(directive)) == Off {
		return options.List{{Key: options.Executions, Value: "0"}}, nil
	}
	list, err := options.Parse(directive)
	if err != nil {
		return nil, err
	}
	for _, o := range list {
		switch o.Key {
		case options.Strategy, options.Executions, options.Budget, options.Seed, options.Preemptions, options.Stall, options.Hang:
		default:
			return nil, Error(o.Key + " cannot be set for one test")
		}
	}
	_, err = ReadSettings(list)
	return list, err
}

func readCount(v string, to *int, least int) (want string) {
	n, ok := text.ParseInt(v)
	if *to = int(n); !ok || n < int64(least) || int64(*to) != n {
		return "a whole number, at least " + text.Itoa(least)
	}
	return ""
}

// readDuration reads what time.ParseDuration does, which woven code cannot import.
func readDuration(v string, to *int64, least int64) (want string) {
	const wanted = "a time with its unit, as in 500ms, 30s or 1h30m"
	total := 0.0
	for rest := v; rest != "" && v != "0"; {
		n := 0
		for n < len(rest) && ('0' <= rest[n] && rest[n] <= '9' || rest[n] == '.') {
			n++
		}
		end := n
		for end < len(rest) && (rest[end] < '0' || rest[end] > '9') && rest[end] != '.' {
			end++
		}
		whole, fraction, _ := text.Cut(rest[:n], ".")
		digits, ok := text.ParseInt(whole + fraction)
		amount := float64(digits) * unit(text.TrimSpace(rest[n:end]))
		if !ok || amount < 0 || unit(text.TrimSpace(rest[n:end])) < 0 {
			return wanted
		}
		for range fraction {
			amount /= 10
		}
		total, rest = total+amount, rest[end:]
	}
	if *to = int64(total); v == "" || total > 1<<60 || *to < least {
		return wanted
	}
	return ""
}

func unit(name string) float64 {
	switch name {
	case "ns":
		return 1
	case "us", "µs":
		return 1e3
	case "ms":
		return 1e6
	case "s":
		return 1e9
	case "m":
		return 60e9
	case "h":
		return 3600e9
	}
	return -1
}

// InShard reports whether a test is the work of the settings' shard.
func InShard(pkg, test string, s Settings) bool {
	return int(hash(pkg+" "+test)%uint64(s.Shards)) == s.Shard
}
