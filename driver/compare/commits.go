package compare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/heddle/heddle/driver/compare/changes"
	"github.com/heddle/heddle/driver/compare/guard"
	"github.com/heddle/heddle/driver/compare/program"
	"github.com/heddle/heddle/driver/compare/search"
	"github.com/heddle/heddle/driver/whole"
)

// The module in which the entries of a ChangeGuard file are packages.
const (
	guardModule = "heddle.test/changes"
	guardGoMod  = "module " + guardModule + "\n\ngo 1.26\n"
)

// Commits compares the entries of a ChangeGuard file, and returns a verdict for each in order. Unless run is
// set, it only builds them and writes their completed source.
func Commits(ctx context.Context, o Options, file string, run bool) (*Outcome, []guard.Result, error) {
	const group = 50 // entries share a program, which is linked once
	all, err := guard.Read(file)
	if err != nil {
		return nil, nil, err
	}
	s, err := newSession(o)
	if err != nil {
		return nil, nil, err
	}
	defer s.close()
	c := &commits{session: s, file: file, compare: run}
	if c.root, err = os.Getwd(); err != nil {
		return nil, nil, err
	}
	// The module is all overlay. Its folder stays the same, so that the build cache keeps the harness.
	cache, err := os.UserCacheDir()
	if c.dir = filepath.Join(cache, "heddle", "compare"); err != nil || os.MkdirAll(c.dir, 0o777) != nil {
		c.dir = s.scratch
	}
	if err := errors.Join(os.Setenv("GOWORK", "off"), os.Setenv("GOFLAGS", os.Getenv("GOFLAGS")+" -mod=readonly")); err != nil {
		return nil, nil, err
	}
	var entries []numbered
	for i, e := range all {
		if o.Shard.Has(i) {
			entries = append(entries, numbered{e, i + 1})
		}
	}
	outcome := &Outcome{Root: c.root}
	var results []guard.Result
	for some := range slices.Chunk(entries, group) {
		s.progress.within(fmt.Sprintf("changes %d to %d of %d: ", len(results)+1, len(results)+len(some), len(entries)))
		verdicts, err := c.judge(ctx, some)
		if err != nil {
			return outcome, nil, err
		}
		for i, v := range verdicts {
			results = append(results, result(some[i].Entry, v))
		}
		outcome.Verdicts = append(outcome.Verdicts, verdicts...)
	}
	return outcome, results, nil
}

// A numbered entry knows its place in the file, from 1.
type numbered struct {
	guard.Entry
	number int
}

func (e numbered) name() string {
	sha := regexp.MustCompile(`[^0-9A-Za-z]`).ReplaceAllString(e.SHA[1], "")
	return strings.TrimSuffix(fmt.Sprintf("c%d-%.10s", e.number, sha), "-")
}

type commits struct {
	*session
	file, root, dir string
	compare         bool
}

func (c *commits) judge(ctx context.Context, entries []numbered) ([]Verdict, error) {
	var trees [2]*changes.Tree
	for v := range trees {
		trees[v] = &changes.Tree{
			Dir: c.dir, Flags: c.Args, Scratch: filepath.Join(c.scratch, fmt.Sprint("overlay", v)),
			Files: map[string][]byte{filepath.Join(c.dir, "go.mod"): []byte(guardGoMod)},
		}
	}
	args, err := trees[0].Args(nil)
	if err != nil {
		return nil, err
	}
	var plain []guard.Entry
	for _, e := range entries {
		plain = append(plain, e.Entry)
	}
	packages, err := guard.Complete(ctx, args, plain)
	if err != nil {
		return nil, err
	}
	scope := changes.Scope{Ahead: program.Harness}
	verdicts, index := make([]Verdict, len(entries)), map[string]int{}
	for i, p := range packages {
		name := entries[i].name()
		verdicts[i] = Verdict{Function: p.Function, Result: NonConclusive, Reason: "its function was not found", Trouble: true}
		if p.Err != nil {
			verdicts[i].Reason, verdicts[i].Trouble = p.Err.Error(), !errors.Is(p.Err, guard.ErrTypes)
			continue
		}
		for v, t := range trees {
			t.Files[filepath.Join(c.dir, name, "code.go")] = []byte(p.Code[v])
			t.Files[filepath.Join(c.dir, name, program.InjectedFile)] = []byte(p.Undefined[v])
		}
		index[guardModule+"/"+name] = i
		scope.Only = append(scope.Only, changes.Key{Package: guardModule + "/" + name, Name: p.Function})
	}
	if scope.Only != nil {
		found, err := c.trials(ctx, trees, scope, func(p *changes.Package) (string, error) {
			return c.export(filepath.Base(p.Dir), packages[index[p.ImportPath]])
		})
		if err != nil {
			return nil, err
		}
		for _, v := range found {
			verdicts[index[v.Package]] = v
		}
	}
	for i := range verdicts {
		v := &verdicts[i]
		v.Package, v.File, v.Line = entries[i].name(), c.file, 0
		v.Reason = strings.ReplaceAll(v.Reason, c.dir+string(filepath.Separator), "")
	}
	return verdicts, nil
}

func (c *commits) trials(ctx context.Context, trees [2]*changes.Tree, scope changes.Scope, folder func(*changes.Package) (string, error)) ([]Verdict, error) {
	set, err := changes.Find(ctx, trees, scope)
	if err != nil {
		return nil, err
	}
	b, err := c.prepare(ctx, set, set.Targets, true)
	if err != nil {
		return nil, err
	}
	if !c.compare {
		verdicts := c.conclude(b, folder)
		for i := range verdicts {
			if u := b.programs.Units[verdicts[i].Package]; u != nil && u.Err == nil && err == nil {
				verdicts[i].Result, verdicts[i].Reason = Added, "instrumented"
				_, err = folder(u.Package)
			}
		}
		return verdicts, err
	}
	if err := c.run(ctx, b); err != nil {
		return nil, err
	}
	if err := c.separate(ctx, b); err != nil {
		return nil, err
	}
	return c.conclude(b, folder), nil
}

// separate halves the trials whose shared program did not start, until those at fault are alone.
func (c *commits) separate(ctx context.Context, b *batch) error {
	failed := slices.DeleteFunc(slices.Clone(b.trials), func(t *trial) bool {
		_, unstarted := errors.AsType[*search.StartError](t.err)
		return !unstarted
	})
	if len(failed) < 2 || ctx.Err() != nil {
		return nil
	}
	for half := range slices.Chunk(failed, (len(failed)+1)/2) {
		var units []*program.Unit
		for _, t := range half {
			units = append(units, t.unit)
		}
		err := b.programs.Link(ctx, c.scratch, units...)
		for _, t := range half {
			t.err = err
		}
		part := new(*b)
		part.trials = half
		if err := errors.Join(c.run(ctx, part), c.separate(ctx, part)); err != nil {
			return err
		}
	}
	return nil
}

// export writes an entry as a module, which is the old version unless it is built with the tag "new".
func (c *commits) export(name string, p guard.Package) (string, error) {
	dir, err := c.witnessFolder(c.root, name)
	if err != nil {
		return "", err
	}
	files := map[string]string{"go.mod": strings.Replace(guardGoMod, guardModule, guardModule+"/"+name, 1)}
	for v, version := range []string{"old", "new"} {
		constraint := "//go:build " + []string{"!new", "new"}[v] + "\n\n"
		files[version+".go"], files[version+"_undefined.go"] = constraint+p.Code[v], constraint+p.Undefined[v]
	}
	for file, text := range files {
		err = cmp.Or(err, whole.WriteFile(filepath.Join(dir, file), []byte(text)))
	}
	return dir, err
}

func result(e guard.Entry, v Verdict) guard.Result {
	r := guard.Result{Repo: e.Repo, SHA: e.SHA[1], FinalResult: string(cmp.Or(v.Result, NonConclusive)), Iterations: v.Inputs, Function: v.Function, Reason: v.Reason, Witness: v.Witness}
	for version, c := range []*guard.Coverage{&r.Coverage.Old, &r.Coverage.New} {
		c.ChangedLines, c.ExecutedLines = append([]int{}, v.Changed[version]...), append([]int{}, v.Executed[version]...)
		if len(c.ChangedLines) > 0 {
			c.Ratio = float64(len(c.ExecutedLines)) / float64(len(c.ChangedLines))
		} else if v.Result != NonConclusive {
			c.Ratio = 1
		}
	}
	return r
}
