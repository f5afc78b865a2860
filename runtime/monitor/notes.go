package monitor

import (
	"github.com/heddle/heddle/runtime/host"
	"github.com/heddle/heddle/runtime/options"
)

// A NoteKind says what the compiler has noted about some lines of a package.
type NoteKind int

// The kinds of note.
const (
	Ignore NoteKind = iota // a //heddle:ignore comment covers them; the text is a spec or a pattern
	Fact                   // the text is a fact that holds for them
	Unfit                  // the text is a spec that could not be woven there, and so is switched off
)

// A note is never changed once it is in the list. Its strings are constants.
type note struct {
	kind        NoteKind
	text, file  string
	first, last int
	next        *note
}

var notes [1 << 8]host.Ref[note]

func notesOf(file string) *host.Ref[note] { return &notes[Hash(file)>>56] }

// Note records a note about the line at a return address and some that follow. Package initialisers call
// it, one at a time.
func Note(kind NoteKind, text string, pc uintptr, more int) {
	at := &framesAt(pc)[0]
	if kind == Unfit {
		switchOff(text, at)
		return
	}
	n, list := host.New[note](), notesOf(at.File)
	*n = note{kind, text, at.File, at.Line, at.Line + more, list.Load()}
	list.Publish(n)
}

func switchOff(name string, at *frame) {
	for _, s := range installed {
		if s.Name == name && s.enabled {
			s.enable(false)
			warn(s, &unfit, place{at: at, called: at})
		}
	}
}

func (n *note) covers(kind NoteKind, file string, line int) bool {
	return n.kind == kind && n.first <= line && line <= n.last && n.file == file
}

func noted(fact string, at *frame) bool { return Noted(fact, at.File, at.Line) }

// Noted reports whether the compiler noted a fact about a line.
func Noted(fact, file string, line int) bool {
	for n := notesOf(file).Load(); n != nil; n = n.next {
		if n.covers(Fact, file, line) && n.text == fact {
			return true
		}
	}
	return false
}

func ignored(spec string, at *frame) bool {
	for n := notesOf(at.File).Load(); n != nil; n = n.next {
		if n.covers(Ignore, at.File, at.Line) && options.Matches(n.text, spec) {
			return true
		}
	}
	return false
}
