package wire

import "embed"

// Source holds the files that workers are built with.
//
//go:embed wire.go serve.go
var Source embed.FS
