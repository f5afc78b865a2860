package evolve

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/heddle/heddle/driver/evolve/source"
	"github.com/heddle/heddle/driver/gotool"
	"github.com/heddle/heddle/runtime/options"
	"github.com/heddle/heddle/runtime/record"
)

// conditions are all that a run depends on and git does not hold.
type conditions struct {
	Scope    string            `json:"scope,omitempty"` // what was checked, and how closely; empty for any
	Settings map[string]string `json:"settings"`
	Specs    map[string]string `json:"specs"` // a digest of each that is enabled
	Env      map[string]string `json:"env"`   // a digest of each value
}

const toolchain = "the toolchain"

// Flags that change neither what is built nor what tests do.
var (
	outputFlags  = []string{"a", "x", "v", "o", "json", "work", "outputdir", "artifacts", "coverprofile", "cpuprofile", "memprofile", "blockprofile", "mutexprofile", "trace"}
	neutralFlags = []string{"C", "p", "count", "failfast", "timeout", "fullpath", "modcacherw"}
)

func (c *check) conditions(ctx context.Context) (conditions, error) {
	groups := map[string][]string{
		toolchain:      {"GOVERSION", "GOEXPERIMENT", "GOFIPS140", "CC", "CXX"},
		"the platform": {"GOOS", "GOARCH", "GOAMD64", "GOARM", "GOARM64", "GO386", "CGO_ENABLED"},
		"go's flags":   {"GOFLAGS"},
	}
	words := append([]string{"-C", c.job.Args.Dir(), "-json"}, slices.Concat(slices.Collect(maps.Values(groups))...)...)
	out, err := gotool.Output(ctx, "env", words...)
	if err != nil {
		return conditions{}, err
	}
	var goEnv map[string]string
	if err := json.Unmarshal(out, &goEnv); err != nil {
		return conditions{}, fmt.Errorf("reading the output of go env: %w", err)
	}
	now := conditions{Settings: map[string]string{}, Specs: map[string]string{}, Env: map[string]string{}}
	for group, names := range groups {
		var values []string
		for _, name := range names {
			values = append(values, goEnv[name])
		}
		if group == "go's flags" {
			args := c.job.Args.Without(outputFlags...).Without(neutralFlags...)
			slices.SortStableFunc(args.Flags, func(a, b gotool.Flag) int { return strings.Compare(a.Name, b.Name) })
			count, _ := c.job.Args.Value("count") // a run of no tests vouches for no other
			values = append(values, fmt.Sprint(args.Flags, args.Rest, count == "0"))
		}
		now.Settings[group] = source.Digest(values...)
	}
	now.Settings["the excluded paths"] = source.Digest(c.settled.Get(options.Exclude))
	selection := options.Select(c.settled)
	for _, s := range c.enabled {
		parts := []string{selection.Severity(s.Name), source.Scan([]byte(s.Source)).Digest()}
		for _, name := range slices.Sorted(maps.Keys(s.File.Helpers)) {
			parts = append(parts, source.Scan([]byte(s.File.Helpers[name].String())).Digest())
		}
		now.Specs[s.Name] = source.Digest(parts...)
	}
	for _, pair := range os.Environ() {
		name, value, _ := strings.Cut(pair, "=")
		if value != "" && !slices.Contains([]string{"PWD", "OLDPWD", "_", options.Env, record.InboxVar, record.ChildVar}, name) {
			now.Env[name] = source.Digest(string(c.store), pair)[:8]
		}
	}
	dir, err := filepath.Abs(c.job.Args.Dir())
	now.Scope = source.Digest(c.revisions.folder(dir), fmt.Sprint(c.job.Args.Packages, c.Shard, c.VMS, c.Closure, c.IncludeLibraries, c.IncludeNonAffected))
	return now, err
}

// differs returns the reason why nothing that held under earlier conditions need hold now, or "".
func (now *conditions) differs(earlier *conditions) string {
	for _, name := range slices.Sorted(maps.Keys(now.Settings)) {
		if now.Settings[name] != earlier.Settings[name] {
			return name + " changed"
		}
	}
	for _, name := range slices.Sorted(maps.Keys(now.Specs)) {
		if now.Specs[name] != earlier.Specs[name] {
			return "the spec " + name + " is new or has changed"
		}
	}
	return ""
}

// variables returns the names of those whose values differ.
func (now *conditions) variables(earlier *conditions) (names []string) {
	for _, name := range slices.Concat(slices.Collect(maps.Keys(now.Env)), slices.Collect(maps.Keys(earlier.Env))) {
		if now.Env[name] != earlier.Env[name] {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// nearest returns, of the conditions under which the baseline is taken to have passed, the variables that
// differ from the most similar one, or else the reason why none will do.
func (now *conditions) nearest(passed []conditions) (variables []string, why string) {
	found := len(passed) == 0
	for i := range passed {
		if passed[i].Scope != "" && passed[i].Scope != now.Scope {
			continue
		}
		if reason := now.differs(&passed[i]); reason != "" {
			why = reason
		} else if names := now.variables(&passed[i]); !found || len(names) < len(variables) {
			variables, found = names, true
		}
	}
	if !found {
		return nil, why
	}
	for _, name := range variables {
		// Go's runtime and the C compiler read these, unseen by package os.
		if strings.HasPrefix(name, "CGO_") || slices.Contains([]string{"GODEBUG", "GOGC", "GOMAXPROCS", "GOMEMLIMIT", "GORACE", "TZ", "ZONEINFO"}, name) {
			return nil, "the variable " + name + " changed"
		}
	}
	return variables, ""
}
