package trace

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// The extensions of the files that a Reader takes, in any letter case.
const (
	LogExt   = ".log"
	TraceExt = ".htrace"
)

// IsInput reports whether a name is that of a log or a trace.
func IsInput(name string) bool {
	return isTrace(name) || strings.EqualFold(filepath.Ext(name), LogExt)
}

func isTrace(name string) bool { return strings.EqualFold(filepath.Ext(name), TraceExt) }

// Files returns the named files, with each folder replaced by its traces or, if it has none, its logs.
func Files(names ...string) (files []string, err error) {
	for _, name := range names {
		info, err := os.Stat(name)
		if err != nil {
			return nil, err
		} else if !info.IsDir() {
			files = append(files, name)
			continue
		}
		entries, err := os.ReadDir(name)
		if err != nil {
			return nil, err
		}
		found := map[string][]string{}
		for _, e := range entries {
			if ext := strings.ToLower(filepath.Ext(e.Name())); !e.IsDir() {
				found[ext] = append(found[ext], filepath.Join(name, e.Name()))
			}
		}
		if files = append(files, found[TraceExt]...); found[TraceExt] == nil {
			if files = append(files, found[LogExt]...); found[LogExt] == nil {
				return nil, fmt.Errorf("%s holds no %s or %s file; heddle trace test --out %[1]s writes traces", name, TraceExt, LogExt)
			}
		}
	}
	return files, nil
}
