package evolve

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/heddle/heddle/driver/evolve/impact"
	"github.com/heddle/heddle/driver/evolve/source"
	"github.com/heddle/heddle/driver/gotool"
	"github.com/heddle/heddle/runtime/options"
	"github.com/heddle/heddle/runtime/record"
)

// conditions are all that a run depends on and git does not hold.
type conditions struct {
	Settings map[string]string `json:"settings"`
	Specs    map[string]string `json:"specs"`             // a digest of each that is enabled
	Env      map[string]string `json:"env"`               // a digest of each value
	Lenient  []string          `json:"lenient,omitempty"` // those of the leniencies that the run has
}

// leniencies says, of each option under which a package may pass that would otherwise fail, whether it is given.
func (o *Options) leniencies() map[string]bool {
	return map[string]bool{
		"--vms": o.VMS, "--closure": o.Closure != impact.PS1,
		"--include-libraries=false": !o.IncludeLibraries, "--include-non-affected=false": !o.IncludeNonAffected,
	}
}

const toolchain = "the toolchain"

// Flags that change neither what is built nor what tests do.
var (
	outputFlags  = []string{"a", "x", "v", "o", "json", "work", "outputdir", "artifacts", "coverprofile", "cpuprofile", "memprofile", "blockprofile", "mutexprofile", "trace"}
	neutralFlags = []string{"C", "p", "count", "failfast", "timeout", "fullpath", "modcacherw"}
)

// goSettings returns the variables of go env that decide what is built, by what people call them.
func goSettings() map[string][]string {
	return map[string][]string{
		toolchain:      {"GOVERSION", "GOEXPERIMENT", "GOFIPS140", "CC", "CXX"},
		"the platform": {"GOOS", "GOARCH", "GOAMD64", "GOARM", "GOARM64", "GO386", "GOMIPS", "GOMIPS64", "GOPPC64", "GORISCV64", "GOWASM", "CGO_ENABLED"},
		"go's flags":   {"GOFLAGS", "GOWORK", "CGO_CFLAGS", "CGO_CPPFLAGS", "CGO_CXXFLAGS", "CGO_LDFLAGS"},
	}
}

func readGoEnv(ctx context.Context, dir string) (env map[string]string, err error) {
	env, err = gotool.Env(ctx, dir, append(slices.Concat(slices.Collect(maps.Values(goSettings()))...), "GOROOT", "GOMODCACHE")...)
	if work := env["GOWORK"]; work != "" && work != "off" { // the path differs in a checkout
		env["GOWORK"] = "on"
	}
	return env, err
}

func (c *check) conditions() conditions {
	now := conditions{Settings: map[string]string{}, Specs: map[string]string{}, Env: map[string]string{}}
	for option, given := range c.leniencies() {
		if given {
			now.Lenient = append(now.Lenient, option)
		}
	}
	slices.Sort(now.Lenient)
	for group, names := range goSettings() {
		var values []string
		for _, name := range names {
			values = append(values, c.goEnv[name])
		}
		if group == "go's flags" {
			args := c.job.Args.Without(outputFlags...).Without(neutralFlags...)
			slices.SortStableFunc(args.Flags, func(a, b gotool.Flag) int { return strings.Compare(a.Name, b.Name) })
			count, _ := c.job.Args.Value("count") // a run of no tests vouches for no other
			values = append(values, fmt.Sprint(args.Flags, args.Rest, count == "0"))
		}
		now.Settings[group] = source.Digest(values...)
	}
	var work []byte
	if name := filepath.Join(c.project.Root, "go.work"); !c.revisions.tracked.Has(c.revisions.folder(name)) {
		work, _ = os.ReadFile(name) // most projects have none
	}
	now.Settings["go.work"] = source.Scan(work).Digest()
	// Go's runtime reads these, unseen by package os.
	for _, name := range []string{"GODEBUG", "GOGC", "GOMAXPROCS", "GOMEMLIMIT", "GORACE", "TZ", "ZONEINFO"} {
		now.Settings["the variable "+name] = source.Digest(os.Getenv(name))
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
		if name, _, _ := strings.Cut(pair, "="); !slices.Contains([]string{"PWD", "OLDPWD", "_", options.Env, record.InboxVar, record.ChildVar}, name) {
			now.Env[name] = source.Digest(string(c.store), pair)[:8]
		}
	}
	return now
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
			return "the spec " + name + " was added or changed"
		}
	}
	for _, option := range earlier.Lenient {
		if !slices.Contains(now.Lenient, option) {
			return option + " was dropped"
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
