import (
	"flag"
	"runtime/pprof"
	"runtime/trace"
	"text/template"
)

// A CPU profile is stopped before the process ends.
//
// The profile is written only then. os.Exit skips a deferred call.
spec pprof.CPUProfileStopped() error {
	create started: after pprof.StartCPUProfile(_) -> err if err == nil
	stopped: before pprof.StopCPUProfile()
	gone: end
	ltl always (started => eventually stopped)
	report at started "the CPU profile was never stopped, so its file is empty"
	advice "Call pprof.StopCPUProfile before the program exits."
}

// An execution trace is stopped before the process ends.
//
// Otherwise its last events are never written.
spec trace.Stopped() warning {
	create started: after trace.Start(_) -> err if err == nil
	stopped: before trace.Stop()
	gone: end
	ltl always (started => eventually stopped)
	report at started "the trace was never stopped, so its file is cut short"
	advice "Call trace.Stop before the program exits."
}

// A trace task is ended.
//
// Otherwise the trace tool cannot tell how long it took.
spec trace.TaskEnded(t *trace.Task) warning {
	create begun: after trace.NewTask(_, _) -> _, t
	ended: before t.End()
	gone: end t if !reachable && !lasting
	ere begun ended+
	report at begun "the task was never ended"
	advice "Defer task.End()."
}

// A flag is defined before the last Parse.
//
// A later one keeps its default, and the command line that names it is refused.
spec flag.DefinedBeforeParse(flags *flag.FlagSet) warning {
	create parsed: after flags.Parse(_) if !testfile
	defined: before flags.Var(...) from user if !testfile
	set: before flags.Set(_, _)
	gone: end flags
	fsm {
		unparsed: parsed -> complete
		complete: defined -> late
		late: parsed set -> complete, gone -> fail
	}
	report at defined "this flag was defined after Parse, and so is never set"
	advice "Define all flags first."
}

// A template's delimiters are set before Parse.
//
// They affect only later calls of Parse, so the actions in the text are printed as they stand.
spec template.DelimsBeforeParse(t *template.Template) warning {
	create changed: before t.Delims(_, _) if t.Tree != nil
	parsed: before t.Parse(_) | t.New(_) | t.Clone()
	executed: before t.Execute(_, _)
	ptltl executed => !(!parsed since changed)
	report at changed "Delims was called after the template had been parsed"
	advice "Call Delims before Parse."
}
