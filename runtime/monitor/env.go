package monitor

import (
	"github.com/heddle/heddle/runtime/host"
	"github.com/heddle/heddle/runtime/options"
	"github.com/heddle/heddle/runtime/process"
	"github.com/heddle/heddle/runtime/record"
)

// A variable is an environment variable that the process has read.
type variable struct {
	name string
	next *variable
}

var variables struct {
	lock    spinLock
	buckets [64]*variable
}

var notesEnv = process.Options.Get(options.NoteEnv) != ""

// NoteEnv records that the process reads a variable, so that the driver can tell which tests a change to
// it affects. It does not allocate on the heap.
func NoteEnv(name string) {
	if !notesEnv {
		return
	}
	host.Pin()
	variables.lock.Lock()
	at := &variables.buckets[Hash(name)%uint64(len(variables.buckets))]
	for *at != nil && (*at).name != name {
		at = &(*at).next
	}
	if *at == nil {
		v := host.New[variable]()
		v.name = host.Keep(name)
		*at = v
	}
	variables.lock.Unlock()
	host.Unpin()
}

// envRecord returns the record that lists the variables, if the wrapper has asked for it.
func envRecord() string {
	if !notesEnv || !printsRecords() {
		return ""
	}
	var names []string
	for _, v := range variables.buckets {
		for ; v != nil; v = v.next {
			names = append(names, v.name)
		}
	}
	return record.Line(record.EnvType, record.Array(names, func(name *string) string { return record.Quote(*name) }))
}
