//go:build go1.26

package kit

import (
	"os"
	"slices"
	"strconv"
	"strings"
)

// KeepEnvironment returns a function that puts the environment back as it is now.
func KeepEnvironment() func() {
	kept := os.Environ()
	return func() {
		if slices.Equal(kept, os.Environ()) {
			return
		}
		os.Clearenv()
		for _, entry := range kept {
			name, value, _ := strings.Cut(entry, "=")
			_ = os.Setenv(name, value)
		}
	}
}

// environmentSince describes the variables that have been set or unset.
func environmentSince(earlier []string) string {
	now := os.Environ()
	if slices.Equal(earlier, now) {
		return ""
	} else if len(now) == 0 {
		return "cleared"
	}
	var edits []string
	for _, entry := range now {
		if !slices.Contains(earlier, entry) {
			edits = append(edits, strconv.Quote(entry))
		}
	}
	for _, entry := range earlier {
		name, _, _ := strings.Cut(entry, "=")
		if _, set := os.LookupEnv(name); !set {
			edits = append(edits, name+" unset")
		}
	}
	slices.Sort(edits)
	return Scrub(strings.Join(edits, ", "))
}
