//go:build heddle_inject

// Package woven is the file that the yields pass adds to a package, under that package's name.
//
// It uses no predeclared name, because the package may have given any of them another meaning.
package woven

import _ "unsafe"

// Each of these is a yield point. The first four take a pointer or a map, the others a pointer to a slice.
// An access is loose if the real one may come some steps later.

//go:linkname _heddleRead runtime.heddleRead
//go:noescape
func _heddleRead(interface{}) struct{}

//go:linkname _heddleWrite runtime.heddleWrite
//go:noescape
func _heddleWrite(interface{}) struct{}

//go:linkname _heddleLooseRead runtime.heddleLooseRead
//go:noescape
func _heddleLooseRead(interface{}) struct{}

//go:linkname _heddleLooseWrite runtime.heddleLooseWrite
//go:noescape
func _heddleLooseWrite(interface{}) struct{}

//go:linkname _heddleReadElements runtime.heddleReadElements
//go:noescape
func _heddleReadElements(interface{}) struct{}

//go:linkname _heddleWriteElements runtime.heddleWriteElements
//go:noescape
func _heddleWriteElements(interface{}) struct{}

//go:linkname _heddleWriteSpare runtime.heddleWriteSpare
//go:noescape
func _heddleWriteSpare(interface{}) struct{}

// _heddleUnlessPanic calls a function that has a yield point, and ignores a panic.
//
//go:linkname _heddleUnlessPanic runtime.heddleUnlessPanic
//go:noescape
func _heddleUnlessPanic(func()) struct{}

// _heddleLendAt takes a pointer to a value, and a library.Use.
//
//go:linkname _heddleLendAt runtime.heddleLend
//go:noescape
func _heddleLendAt(pointer, use interface{}) struct{}

// _heddleUnseen comes before a statement whose use of memory is not known.
//
//go:linkname _heddleUnseen runtime.heddleUnseen
func _heddleUnseen()

// _heddleDice comes before one that uses the system's random numbers.
//
//go:linkname _heddleDice runtime.heddleDice
func _heddleDice()

// A _heddleCursor follows a range statement. It stays empty unless the search is exhaustive.
type _heddleCursor struct {
	at *struct{}
	_  []struct{}
}

//go:linkname _heddleRangeAt runtime.heddleRange
//go:noescape
func _heddleRangeAt(pointer interface{}, c *_heddleCursor)

//go:linkname _heddleRangedAt runtime.heddleRanged
//go:noescape
func _heddleRangedAt(*_heddleCursor)

// _heddleRanged comes after each read of a range statement.
func _heddleRanged(c *_heddleCursor) {
	if c.at != (_heddleCursor{}).at {
		_heddleRangedAt(c)
	}
}

//go:linkname _heddleDirective runtime.heddleDirective
func _heddleDirective(test, directive interface{}) struct{}

//go:linkname _heddleClaim runtime.heddleClaim
func _heddleClaim(path interface{}) struct{}

// _heddleLoad reads shared memory.
func _heddleLoad[T interface{}](p *T) T {
	_heddleRead(p)
	return *p
}

// _heddleThen yields for a read through p, after x has been evaluated.
func _heddleThen[T interface{}](x T, p interface{}) T {
	_heddleRead(p)
	return x
}

// _heddleFirst has x evaluated before the calls that follow it.
func _heddleFirst[T interface{}](x T) T { return x }

// _heddleAfter has a yield point come after x has been evaluated.
func _heddleAfter[T interface{}](x T, _ struct{}) T { return x }

// The rest yield for a loose access, and return their argument.

func _heddleReading[T interface{}](x T) T {
	_heddleLooseRead(x)
	return x
}

func _heddleWriting[T interface{}](x T) T {
	_heddleLooseWrite(x)
	return x
}

func _heddleReadingAll[S interface{}](s S) S {
	_heddleReadElements(&s)
	return s
}

func _heddleWritingAll[S interface{}](s S) S {
	_heddleWriteElements(&s)
	return s
}

func _heddleAppending[S interface{}](s S, use interface{}) S {
	_heddleWriteSpare(&s)
	_heddleLendAt(&s, use)
	return s
}

func _heddleLend[T interface{}](x T, use interface{}) T {
	_heddleLendAt(&x, use)
	return x
}

func _heddleRange[T interface{}](x T, c *_heddleCursor) T {
	_heddleRangeAt(&x, c)
	return x
}
