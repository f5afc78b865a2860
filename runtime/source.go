// Package runtime holds the source of everything that is linked into woven programs.
//
// The packages below it import only unsafe and each other. The driver compiles them, with the build
// tag heddle_woven, as dependencies of Go's own runtime. They are therefore initialised before any
// other package, and are never covered or race-instrumented. Without the tag they are ordinary Go,
// which is how their unit tests and the driver use them.
package runtime

import "embed"

// Source is this folder.
//
//go:embed */*
var Source embed.FS

// SourcePath is the import path of this folder, as its own files spell it.
const SourcePath = "github.com/heddle/heddle/runtime"

// ImportPath replaces SourcePath in a woven program, which may be heddle itself and so hold both.
const ImportPath = "heddle.woven/runtime"

// Tag is the build tag that is set when the packages are compiled for a woven program.
const Tag = "heddle_woven"
