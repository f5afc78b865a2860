//go:build heddle_inject

package os

import (
	"internal/filepathlite"
	"internal/stringslite"
	"internal/testlog"
	"runtime"
)

// The go command keeps a test's result until a file or a variable that the test read has changed. Tests run in
// workers, which it knows nothing of, so each worker lists its inputs and the supervisor claims them as its own.

// exploreInputs writes lines such as "open testdata/a.txt". It takes no step, and is hidden from the race detector.
type exploreInputs struct {
	file    *File
	fd      uintptr
	scratch string
	recent  [1024]uint64 // hashes of lines that need not be written again
}

// HeddleListInputs lists the inputs of this process in a file from now on, apart from those in the folder scratch.
func HeddleListInputs(name, scratch string) error {
	f, err := Create(name)
	if err == nil {
		testlog.SetLogger(&exploreInputs{file: f, fd: f.Fd(), scratch: scratch})
	}
	return err
}

func (l *exploreInputs) Getenv(key string) { l.add("getenv ", key) }
func (l *exploreInputs) Stat(name string)  { l.add("stat ", name) }
func (l *exploreInputs) Open(name string)  { l.add("open ", name) }

//go:norace
func (l *exploreInputs) Chdir(dir string) {
	l.recent = [len(l.recent)]uint64{}
	runtime.HeddleWrite(l.fd, "chdir "+dir+"\n")
}

//go:norace
func (l *exploreInputs) add(op, name string) {
	if stringslite.HasPrefix(name, l.scratch) {
		return
	}
	hash := uint64(op[0])
	for i := range len(name) {
		hash = (hash ^ uint64(name[i])) * 0x100000001b3
	}
	if slot := &l.recent[hash%uint64(len(l.recent))]; *slot != hash {
		*slot = hash
		runtime.HeddleWrite(l.fd, op+name+"\n")
	}
}

// HeddleClaimInputs tells the go command of the inputs that a worker, started in dir, has listed in a file. It
// passes over those in claimed, and adds the rest.
func HeddleClaimInputs(list, dir string, claimed map[string]bool) {
	if testlog.Logger() == nil {
		return
	}
	data, _ := ReadFile(list) // a worker that has none has failed, and no failure is kept
	for line, rest := "", string(data); rest != ""; {
		line, rest, _ = stringslite.Cut(rest, "\n")
		op, name, _ := stringslite.Cut(line, " ")
		if op != "getenv" && !filepathlite.IsAbs(name) {
			name = dir + string(PathSeparator) + name
		}
		switch known := claimed[op+name]; {
		case op == "chdir":
			dir = name
			continue
		case known:
		case op == "getenv":
			testlog.Getenv(name)
		case op == "stat":
			testlog.Stat(name)
		case op == "open":
			testlog.Open(name)
		}
		claimed[op+name] = true
	}
}
