package goroot

import "fmt"

// Trace returns the hooks that open a trace, and tell the objects in it apart. Unless all is set, the trace
// leaves out woven code that is not the user's.
func Trace(all bool) Set {
	return Set{"trace", []Hook{
		{"runtime", "main", Before("gcenable"), fmt.Sprintf("heddleTraceStart(%v)", all)},
		{"runtime", "g", LastField, "heddleDeepest uintptr; heddleTraceLatest heddleTraceReceiver; heddleTraceCursor heddleTraceCursor"},
		{"runtime", "mspan", LastField, "heddleSerials heddleSerialsPointer"},
		{"runtime", "sweepLocked.sweep", Before("s.countAlloc"), "heddleTraceSweep(s)"},

		{"testing", "M.Run", Before("m.before"), "heddleTraceUncached()"},
		{"testing", "M.Run", After("m.before"), "heddleTraceNoteOptions()"},
	}}
}
