// Package process holds what a woven process knows about itself: its options, and whose code is where.
package process

import (
	"github.com/heddle/heddle/runtime/host"
	"github.com/heddle/heddle/runtime/options"
)

// linked holds the options that the driver gives to the linker.
var linked string

// Options are the linked options followed by those of the environment, which so take precedence.
var Options = load()

func load() options.List {
	list, err := options.Parse(linked + " " + host.Getenv(options.Env))
	if err != nil {
		Refuse(options.Env + ": " + err.Error())
	}
	return list
}

// Refuse ends the process because heddle cannot do its job in it.
func Refuse(cause string) {
	host.Print("heddle: " + cause + "\n")
	host.Exit(2)
}
