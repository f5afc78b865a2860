// Package support is the file that the monitor pass adds to each package that it edits, after changing the
// package clause and the prefix of the names. It declares what hooks call; Go's runtime has the bodies.
//
// A woven package may declare any name for itself, so this file uses few of Go's own, and they are listed
// in the pass.
//
//nolint:unused // woven code uses it
package support

import _ "unsafe" // for linkname

// _heddleEvent is the start of a monitor.Event.
type _heddleEvent struct{ on, enabled bool }

type _heddleArgs [4]int64 // no alias: a module may be older than Go 1.9

//go:linkname _heddleRaise1 runtime.heddleRaise1
//go:noescape
func _heddleRaise1(e *_heddleEvent, object interface{}) bool

//go:linkname _heddleTake runtime.heddleTake
//go:noescape
func _heddleTake(e *_heddleEvent, object interface{}) bool

//go:linkname _heddleLetGo runtime.heddleLetGo
//go:noescape
func _heddleLetGo(e *_heddleEvent, object interface{}) bool

//go:linkname _heddleRaise runtime.heddleRaise
//go:noescape
func _heddleRaise(e *_heddleEvent, a, b, c interface{}, args *_heddleArgs) bool

//go:linkname _heddleEnter runtime.heddleEnter
//go:noescape
func _heddleEnter(e *_heddleEvent, a, b, c interface{}) bool

//go:linkname _heddleLeave runtime.heddleLeave
//go:noescape
func _heddleLeave(e *_heddleEvent)

//go:linkname _heddleAttempt runtime.heddleAttempt
//go:noescape
func _heddleAttempt(result interface{})

//go:linkname _heddleConclude runtime.heddleConclude
//go:noescape
func _heddleConclude(result interface{})

//go:linkname _heddleFail runtime.heddleFail
func _heddleFail()

// _heddleFailIf returns its second argument, and fails if that is the first.
func _heddleFailIf(failure, b bool) bool {
	if b == failure {
		_heddleFail()
	}
	return b
}

//go:linkname _heddleNote runtime.heddleNote
func _heddleNote(kind int, text string, moreLines int) bool

//go:linkname _heddleID runtime.heddleID
//go:noescape
func _heddleID(x interface{}) int64

//go:linkname _heddleHash runtime.heddleHash
//go:noescape
func _heddleHash(x interface{}) int64

//go:linkname _heddlePure runtime.heddlePure
//go:noescape
func _heddlePure(x interface{}, method string) bool

//go:linkname _heddleHolds runtime.heddleHolds
//go:noescape
func _heddleHolds(e *_heddleEvent, x interface{}) bool

func (e *_heddleEvent) holds(x interface{}) bool { return _heddleHolds(e, x) }

//go:linkname _heddleMarked runtime.heddleMarked
//go:noescape
func _heddleMarked(e *_heddleEvent, x interface{}) bool

func (e *_heddleEvent) marked(x interface{}) bool { return _heddleMarked(e, x) }

//go:linkname _heddleInvolved runtime.heddleInvolved
//go:noescape
func _heddleInvolved(e *_heddleEvent) bool

func (e *_heddleEvent) involved() bool { return _heddleInvolved(e) }

//go:linkname _heddlePeek runtime.heddlePeek
//go:noescape
func _heddlePeek(x interface{}) int64

//go:linkname _heddleFresh runtime.heddleFresh
func _heddleFresh() bool

//go:linkname _heddleSampled runtime.heddleSampled
func _heddleSampled() bool

func _heddleInt(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

var _heddleNoError interface{}

// _heddleEscaped stays nil. What the compiler sees assigned to it is allocated on the heap.
var _heddleEscaped interface{}

//go:linkname _heddleReceiver runtime.heddleReceiver
//go:noescape
func _heddleReceiver(x interface{}, method string) interface{}

//go:linkname _heddleGiveUp runtime.heddleGiveUp
//go:noescape
func _heddleGiveUp(result, variable interface{})
