package plan

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/heddle/heddle/runtime/dpor"
	"github.com/heddle/heddle/runtime/options"
	"github.com/heddle/heddle/runtime/record"
	"github.com/heddle/heddle/runtime/sched"
)

func sample() Schedule {
	return Schedule{
		Target: Target{Package: "example.com/m", Test: "TestÄ", Built: []string{"-tags=a b"}, Run: "TestÄ/ 100% ", Stall: 5, Paced: true, Call: 1, After: []string{"TestA", "TestB"}},
		Shows:  record.Leak, Leak: "m.F:3", Seed: 1 << 63, Date: -1, Shape: 1<<32 - 1,
		Past: Samples{Seed: 3, First: 2, Stride: 4, Count: 9, Strategy: "pct"},
		Runs: []sched.Run{
			{Key: sched.Key{Task: 7}, Until: 2, Lights: sched.AllLights},
			{Key: sched.Key{Task: 9, Case: sched.Default, Partner: 7, PartnerCase: 1}, Until: 1},
		},
	}
}

func TestScheduleReadsAsPeopleSaveIt(t *testing.T) {
	want := sample()
	clean := want.String()
	for name, file := range map[string]string{
		"clean":    clean,
		"CRLF":     "\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":       strings.ReplaceAll(clean, "\n", "\r"),
		"blanks":   strings.ReplaceAll(clean, "\n", " \n\n\t"),
		"comments": "# why\n" + strings.ReplaceAll(clean, "run", "RUN ") + "# the end",
	} {
		if got, err := ParseSchedule(file); err != nil || !reflect.DeepEqual(*got, want) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestDamagedSchedulesNameTheCause(t *testing.T) {
	s := sample()
	clean := s.String()
	for file, want := range map[string]string{
		"":                                      "no schedule file",
		"\xff\xfeh\x00e\x00":                    "not text in UTF-8",
		"heddle-schedule 2\n":                   "has format 2",
		strings.TrimSuffix(clean, "end\n"):      "cut short",
		strings.Replace(clean, "7 2", "x 2", 1): `want a number, not "x"`,
		strings.Replace(clean, "date", "data", 1): `"data" does not belong here`,
		"heddle-schedule 1\nend\n":                "names no package",
	} {
		if _, err := ParseSchedule(file); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", file, err, want)
		}
	}
}

func TestJobsAndResultsSurviveTheirFiles(t *testing.T) {
	walk := Walk{Order: dpor.Wide, Walked: true, Suspect: "m.go:3", Frontier: append(dpor.Whole(), dpor.Fork{
		Rank: 2, Path: []dpor.Step{{Check: 3, Take: sched.Key{Task: 1}, Role: dpor.Head, Rivals: [2]sched.Name{5}}},
		Branches: []dpor.Branch{{Moves: []sched.Key{{Task: 3, Case: 1}}, Trial: true}, {Keep: 1, Skip: 9, Weight: 4}},
	})}
	job := Job{Schedule: sample(), Method: Reducing, Count: 4, Walk: walk, Vigilant: true, Sites: []Site{{Name: "m.F:3", Count: 2, Owned: true}}}
	if got, err := ParseJob(job.String()); err != nil || !reflect.DeepEqual(*got, job) {
		t.Errorf("got %+v, %v", got, err)
	}
	finding := record.Finding{Kind: record.Panic, Message: "two\nlines", Trail: []record.Step{{File: "a b.go", Line: 1, What: "x"}}}
	result := Result{Schedule: sample(), Executions: 2, Walk: walk, Failure: finding, Warnings: []record.Finding{finding, finding}, Story: []Row{{-1, 2, "f", "w", true}}}
	file := result.String()
	if got := ParseResult(file); !reflect.DeepEqual(*got, result) {
		t.Errorf("got %+v", got)
	}
	if !ParseResult(file[:len(file)-6]).Lost {
		t.Error("a result that is cut short counts")
	}
}

func FuzzParseSchedule(f *testing.F) {
	s := sample()
	f.Add(s.String())
	f.Add("heddle-schedule 1\npackage p\ntest T\npast 0 0 0 1\nend")
	f.Fuzz(func(t *testing.T, file string) {
		s, err := ParseSchedule(file)
		if err != nil {
			return
		}
		if again, err := ParseSchedule(s.String()); err != nil || !reflect.DeepEqual(again, s) {
			t.Errorf("%+v became %+v, %v", s, again, err)
		}
	})
}

func TestDurationsReadAsInPackageTime(t *testing.T) {
	for _, text := range []string{"0", "1.5s", "1h30m", "250ms", "3us", ".5m", "5", "s", "1d", "-1s", "1..2s", ""} {
		var got int64
		want, err := time.ParseDuration(text)
		if refused := readDuration(text, &got, 0) != ""; refused != (err != nil || want < 0) || !refused && got != int64(want) {
			t.Errorf("%q: got %d, refused %v; want %d, %v", text, got, refused, want, err)
		}
	}
}

func TestSettings(t *testing.T) {
	for text, want := range map[string]string{
		"strategy=PCT budget=1s shard=2/3": "",
		"strategy=pcd":                     `did you mean "pct"`,
		"executions=-1":                    "at least 0",
		"shard=4/3":                        "want I/N",
		"budget=0":                         "want a time with its unit",
		"strategy=pos preemptions=2":       "does not go with",
	} {
		list, err := options.Parse(text)
		if err == nil {
			_, err = ReadSettings(list)
		}
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}
