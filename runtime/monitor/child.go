package monitor

import (
	"github.com/heddle/heddle/runtime/host"
	"github.com/heddle/heddle/runtime/record"
	"github.com/heddle/heddle/runtime/text"
)

// Under the wrapper, a test gives each process that it starts a folder. A woven child, or one further down,
// leaves its findings there in place of printing them, and keeps its exit code. The test prints them as its
// own when it ends, so that the test cache has them too.

// Mail is the file system as children and their parents need it. Package os sets it.
var Mail struct {
	// Leave replaces this process's file in a folder.
	Leave func(folder, content string)
	// Collect removes the files in a folder, and returns their content.
	Collect func(folder string) string
}

// A child is a process that a test has started.
type child struct {
	folder    string
	test      *Test
	collected bool // when its test ended
	next      *child
}

var children struct {
	lock   spinLock
	latest *child
	count  host.Int32
}

var parentsFolder = host.Getenv(record.ChildVar)

// isChild reports whether the findings go to a parent. A fuzzing worker has to fail by itself, or the input
// would be lost.
func isChild() bool { return parentsFolder != "" && !hasArg("-test.fuzzworker") }

var inbox = host.Getenv(record.InboxVar)

// Adopts reports whether this process collects the findings of its children.
func Adopts() bool { return inbox != "" && printsRecords() }

// Adopt returns the folder for a process that the goroutine is about to start.
func Adopt(g *Goroutine, pid int) string {
	c := host.New[child]()
	c.folder, c.test = host.Keep(inbox+"/"+text.Itoa(pid)+"-"+text.Itoa(int(children.count.Add(1)))), g.test
	host.Pin()
	children.lock.Lock()
	c.next, children.latest = children.latest, c
	children.lock.Unlock()
	host.Unpin()
	return c.folder
}

// failing starts the line of a finding that fails the parent's test.
const failing = "!"

func leaveForParent(findings []record.Finding) {
	var lines string
	for i := range findings {
		if findings[i].Fails() {
			lines += failing
		}
		lines += record.Line(record.FindingType, findings[i].JSON())
	}
	if lines != "" && Mail.Leave != nil {
		Mail.Leave(parentsFolder, lines)
	}
}

// FromChildren takes the records that the children of a test have left, or with nil, those of all children.
// It reports whether any is an error.
func FromChildren(t *Test) (records string, failed bool) {
	if children.count.Load() == 0 {
		return "", false
	}
	host.Pin()
	children.lock.Lock()
	latest := children.latest
	children.lock.Unlock()
	host.Unpin()
	for c := latest; c != nil; c = c.next {
		if t != nil && (c.test != t || c.collected) {
			continue
		}
		c.collected = true
		for rest := Mail.Collect(c.folder); rest != ""; {
			var line string
			line, rest, _ = text.Cut(rest, "\n")
			if text.HasPrefix(line, failing) {
				line, failed = line[len(failing):], true
			}
			records += line + "\n"
		}
	}
	return records, failed
}
