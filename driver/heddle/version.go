package main

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/urfave/cli/v3"
)

// release is set, through the linker's -X flag, in the executables of a release.
var release string

func versionCommand() *cli.Command {
	return &cli.Command{
		Name:        "version",
		Usage:       "Print the version of heddle, and of the Go that built it",
		Description: "Example: heddle version",
		Action: func(context.Context, *cli.Command) error {
			version := "(devel)"
			if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
				version = info.Main.Version
			}
			_, err := fmt.Printf("heddle %s %s %s/%s\n", cmp.Or(release, version), runtime.Version(), runtime.GOOS, runtime.GOARCH)
			return err
		},
	}
}
