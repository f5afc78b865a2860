import "example.com/bench"

// A door that was opened is closed.
spec bench.Closed(d *bench.Door) error {
	create made: after bench.NewDoor() -> d
	opened: before d.Open()
	closed: before d.Close()
	gone: end d
	fsm {
		shut: opened -> open
		open: closed -> shut, gone -> fail
	}
}

// Nobody knocks twice. The spec is off, and shows what that costs.
spec bench.KnockedOnce(d *bench.Door) error off {
	knocked: before d.Knock()
	ere knocked?
}
