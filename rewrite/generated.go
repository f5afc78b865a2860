package rewrite

import (
	"fmt"
	"regexp"

	"github.com/heddle/heddle/runtime/record"
)

// Generated returns a line directive for code that heddle writes. By its file name the woven program
// tells such frames from the user's.
func Generated(name string, line int) string {
	return fmt.Sprintf("//line %s/%s:%d\n", record.Generated, name, line)
}

// Ungenerated removes the mark of Generated from the file names in a compiler's message, so that an
// error in code that came from a spec names the spec's own file.
func Ungenerated(message string) string {
	return regexp.MustCompile(`(?m)^.*?`+record.Generated+`[/\\]`).ReplaceAllString(message, "")
}
