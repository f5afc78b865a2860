package monitor

import "github.com/heddle/heddle/runtime/text"

// projectOf returns the start of a function's import path that names its project, such as
// github.com/jackc/pgx or go.opentelemetry.io/otel. One package of a project that calls another is no user of it.
func projectOf(function string) string {
	function, _, _ = text.Cut(function, "[")
	site, _, _ := text.Cut(function, "/")
	elements := 2
	switch site {
	case "github.com", "gitlab.com", "bitbucket.org", "codeberg.org", "golang.org":
		elements = 3
	}
	dir, _ := text.CutLast(function, '/')
	for i := range len(function) {
		if function[i] == '/' {
			elements--
		}
		if elements == 0 || function[i] == '.' && i >= len(dir) {
			return function[:i]
		}
	}
	return function
}
