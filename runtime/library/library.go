// Package library says what Go's standard library does with the memory that it is given.
//
// Its code has no yield points for plain memory, so woven code describes each call of it with a [Use], and
// the runtime works out which memory the call can reach. What is not listed here is taken to write all of that.
package library

import "github.com/heddle/heddle/runtime/text"

// A Use says how a call treats a value. With no bit set, it reads what the value points to, and goes on
// through the library's own types.
type Use int

// The bits of a Use.
const (
	Writes  Use = 1 << iota
	Deep        // it goes on through all types, by reflection
	Methods     // it only calls the value's methods, which need no help if they are woven
	Flat        // it stops at what the value itself points to
	Spare       // it writes a slice beyond its length
	Quiet       // it is no step
	Later       // it happens at an unknown time, or has arguments that are not described
	Ordered     // it goes through a map in some order
	State       // it uses the library's own variables, and not the value
	Logs        // it writes to where logs go
	Sink        // logs go to the value from now on
)

// A Nature says how much heddle knows of a package or a type.
type Nature uint8

// The natures.
const (
	Woven    Nature = iota // it is not of the standard library
	Modelled               // its operations are steps, or it shares nothing that can change
	Plain                  // it has no variables of its own that matter, and its names say what it writes
	Logger                 // like Plain, and its own memory changes only by a method that starts with Set
	Reader                 // a type that never writes what it points to
	Unknown
)

// Among reports whether a word is one of some that blanks part.
func Among(word, words string) bool {
	for words != "" {
		var next string
		if next, words, _ = text.Cut(words, " "); next == word {
			return true
		}
	}
	return false
}

// claimed holds paths, each with a blank after it.
var claimed string

// Claim says that a package is woven, although its path starts like one of the standard library, as index/tree does.
func Claim(path string) {
	if !Among(path, claimed) {
		claimed += path + " "
	}
}

// OfFunction returns the nature of the package of a function, given its name in a stack trace.
func OfFunction(name string) Nature {
	name, _, _ = text.Cut(name, "[")
	_, base := text.CutLast(name, '/')
	pkg, _, _ := text.Cut(base, ".")
	return OfPackage(name[:len(name)-len(base)] + pkg)
}

// OfPackage returns the nature of a package.
func OfPackage(path string) Nature {
	first, _, _ := text.Cut(path, "/")
	switch {
	case Among(path, claimed):
	case Among(path, "cmp context embed expvar internal/abi internal/sync iter math math/bits math/cmplx runtime structs "+
		"sync sync/atomic testing testing/synctest unique unsafe"):
		return Modelled
	case Among(path, "log log/slog"):
		return Logger
	case path != "encoding/gob" && Among(first, "bufio bytes compress container encoding errors fmt hash io maps math path reflect regexp "+
		"slices sort strconv strings time unicode"),
		Among(path, "crypto/hmac crypto/md5 crypto/sha1 crypto/sha256 crypto/sha512 html net/netip net/url text/tabwriter"):
		return Plain
	case Among(first, "archive crypto database debug embed encoding flag go html image index internal log mime net os plugin runtime simd "+
		"syscall testing text uuid vendor weak"):
		return Unknown
	}
	return Woven
}

// OfType returns the nature of a named type.
func OfType(path, name string) Nature {
	var modelled string
	switch path {
	case "errors", "fmt", "regexp", "unicode":
		return Modelled
	case "bytes":
		if name == "Reader" {
			return Reader
		}
	case "encoding/base32", "encoding/base64", "hash/crc32", "hash/crc64":
		modelled = "Encoding Table"
	case "io", "os", "reflect", "strings", "time":
		modelled = "PipeReader PipeWriter File Type rtype Replacer Location Ticker Timer"
	}
	if Among(name, modelled) {
		return Modelled
	}
	return OfPackage(path)
}
