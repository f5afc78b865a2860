//go:build go1.26

package kit

import (
	"strings"
	"sync"
	"time"
)

// NewYork returns a zone with daylight saving, and needs no database of zones.
var NewYork = sync.OnceValue(func() *time.Location {
	// RFC 9636: an empty block of version 1; one with no transitions and one type of time; and the rule.
	header := "TZif2" + strings.Repeat("\x00", 15+16)
	data := header + strings.Repeat("\x00", 8) + header + "\x00\x00\x00\x01\x00\x00\x00\x04" + "\xff\xff\xb9\xb0\x00\x00" + "EST\x00" + "\nEST5EDT,M3.2.0,M11.1.0\n"
	zone, err := time.LoadLocationFromTZData("America/New_York", []byte(data))
	if err != nil {
		panic(err)
	}
	return zone
})

// SetLocal makes a zone the local one, also for code that has kept time.Local, and returns the way back.
func SetLocal(zone *time.Location) func() {
	if time.Local == time.UTC { // the program has chosen its zone
		return func() {}
	}
	_ = time.Local.String() // it is loaded at its first use
	return Set(time.Local, *zone)
}
