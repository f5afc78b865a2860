import (
	"crypto/tls"
	"net"
	"net/smtp"
	"net/textproto"
)

// A connection that was dialled or accepted must be closed.
//
// Otherwise its descriptor stays open, and its peer waits, until the collector happens to free it.
spec net.ConnClosed(fd *net.netFD) warning {
	create opened: after (*net.Dialer).DialContext(...) | (*net.TCPListener).Accept(_) | (*net.UnixListener).Accept(_) -> c with fd = descriptor(c)
	closed: before (*net.conn).Close(c) with fd = c.fd
	gone: end fd if !reachable && !lasting
	ere opened closed+
	report at opened "the connection was never closed"
	advice "Defer conn.Close() right after checking the error."
}

// A listener must be closed.
//
// Otherwise its port stays taken until the collector happens to free it.
spec net.ListenerClosed(l net.Listener) warning {
	create opened: after (*net.ListenConfig).Listen(...) -> l
	closed: before (*net.TCPListener).Close(l) | (*net.UnixListener).Close(l)
	gone: end l if !reachable && !lasting
	ere opened closed+
	report at opened "the listener was never closed"
	advice "Defer l.Close() right after checking the error."
}

func descriptor(c net.Conn) *net.netFD {
	switch c := c.(type) {
	case *net.TCPConn:
		return c.fd
	case *net.UDPConn:
		return c.fd
	case *net.UnixConn:
		return c.fd
	}
	return nil
}

// A TLS connection is not written to after a write has timed out.
//
// Its state is corrupt by then, and every later write fails, whatever the deadline.
spec tls.NoWriteAfterTimeout(c *tls.Conn) warning {
	create expired: after c.Write(_) -> _, err from anywhere if err != nil && isTimeout(err)
	extended: before c.SetDeadline(_) | c.SetWriteDeadline(_) from user
	wrote: before c.Write(_)
	ere never extended wrote
	report "a write to this TLS connection has timed out, so no later one can succeed"
	advice "Close the connection, and dial again."
}

func isTimeout(err error) bool {
	if permanent, ok := err.(*tls.permanentError); ok {
		err = permanent.err
	}
	op, ok := err.(*net.OpError)
	return ok && op.Op == "write" && op.Timeout()
}

// The writer from an SMTP client's Data is closed before the next command.
//
// Close reads the server's verdict on the message. Without it, each later command gets the answer to the one before.
spec smtp.DataClosed(c *smtp.Client) error {
	create opened: after c.Data() -> _, err if err == nil
	closed: before (*smtp.dataCloser).Close(d) with c = d.c
	command: before c.cmd(...) if !abandoned && !panicking
	fsm {
		ready: opened -> writing
		writing: closed -> ready, command -> fail
	}
	report "{command} was called while the message's writer was still open"
	advice "Close the writer first, and check its error."
}

// A dot writer must be closed.
//
// Close writes the line that ends the block, and flushes. The next call on the textproto.Writer does so too.
spec textproto.DotWriterClosed(d *textproto.dotWriter) warning {
	create made: after (*textproto.Writer).DotWriter(_) -> d
	finished: after d.Write(_) -> _, err if err != nil
	finished: before d.Close()
	gone: end d if !abandoned
	ere made finished+
	report at made "the dot writer was never closed, so its block has no end"
	advice "Call Close, and check its error."
}
