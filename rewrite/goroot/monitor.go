package goroot

// Monitor returns the hooks that tell the monitors about the lives of objects, goroutines, tests and the
// process.
func Monitor() Set {
	return Set{"monitor", []Hook{
		{"runtime", "g", LastField, "heddleMonitor heddleGoroutine"},
		{"runtime", "schedinit", After("mallocinit"), "heddleEquip(gp)"},
		{"runtime", "malg", After("new"), "heddleEquip(newg)"},
		{"runtime", "newproc1", Before("releasem"), "heddleGoStart(newg, callergp.heddle())"},
		{"runtime", "oneNewExtraM", Before("allgadd"), "heddleGoStart(gp, nil)"},
		{"runtime", "gdestroy", Entry, "gp.heddle().Exit()"},

		{"runtime", "heapArena", LastField, "heddlePages [pagesPerArena]heddlePage"},
		{"runtime", "gcSweep", Entry, "heddleAge()"},
		{"runtime", "gcPaceScavenger", Entry, "if heddleIsForced() { return }"},
		{"runtime", "sweepLocked.sweep", Before("s.countAlloc"), "heddleSweep(s)"},

		{"runtime", "gopanic", Before("preprintpanics"), "heddleDying()"},
		{"runtime", "fatalthrow", Entry, "systemstack(heddleLastWords)"},
		{"runtime", "main", After("fn"), "heddleExiting(0, true)"},
		{"runtime", "os_beforeExit", Entry, "heddleExiting(exitCode, false)"},

		{"sync", "Once.doSlow", Entry, "heddleOnce(1); defer heddleOnce(-1)"},
		{"net/http", "Error", Entry, "heddleFail()"}, // how a handler returns an error
		{"io", "PipeWriter.CloseWithError", Entry, "if err != nil { heddleFail() }"},

		{"os", "StartProcess", Entry, "attr = heddleAdopt(name, attr)"},
		{"os", "Getenv", Entry, "heddleNoteEnv(key)"},
		{"os", "LookupEnv", Entry, "heddleNoteEnv(key)"},

		{"testing", "common", LastField, "heddleMonitor heddleState"},
		{"testing", "tRunner", Entry, "heddleBegin(t)"},
		{"testing", "tRunner", Before("t.report"), "heddleEnd(t)"},
		{"testing", "M.Run", After("m.before"), "heddleRunning()"},
		{"testing", "M.Run", After("runBenchmarks"), "anyFailed = heddleFinished() || anyFailed"},
	}}
}
