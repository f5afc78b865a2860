package goroot

import (
	"fmt"
	"regexp"
	"strconv"
)

// The Go releases whose declarations the hooks fit.
const (
	oldestMinor = 26
	newestMinor = 27
)

const (
	install  = "go install github.com/heddle/heddle/driver/heddle@latest"
	mendHint = "use an unmodified Go release, or update heddle: " + install
)

// Minor returns the 26 of go1.26.8 or of "devel go1.26-abcdef", or 0.
func Minor(goVersion string) int {
	m := regexp.MustCompile(`go1\.(\d+)`).FindStringSubmatch(goVersion)
	if m == nil {
		return 0
	}
	minor, _ := strconv.Atoi(m[1]) // on overflow it is too new
	return minor
}

// CheckRelease returns an error, with the command that mends it, if a heddle that was built by the Go
// release builtBy cannot weave for the release toolchain.
func CheckRelease(toolchain, builtBy string) error {
	switch minor := Minor(toolchain); {
	case minor < oldestMinor:
		return fmt.Errorf("%s is too old: heddle needs Go 1.%d or 1.%d. Set GOTOOLCHAIN=go1.%[2]d.0", toolchain, oldestMinor, newestMinor)
	case minor > newestMinor:
		return fmt.Errorf("%s is newer than the releases that this heddle knows (Go 1.%d and 1.%d). Update it: %s", toolchain, oldestMinor, newestMinor, install)
	case minor > Minor(builtBy):
		return fmt.Errorf("this heddle was built with %s and cannot read code for %s. Build it again: GOTOOLCHAIN=%[2]s %s", builtBy, toolchain, install)
	}
	return nil
}
