import "google.golang.org/grpc"

// A client stream is read until it returns an error, or its context is cancelled, or its connection closed.
//
// Until then it keeps a goroutine and a slot on the connection. CloseSend does not end it.
spec grpc.StreamFinished(s *grpc.clientStream) warning {
	create opened: after s.withRetry(...) -> err if err == nil
	finished: before s.finish(_)
	gone: end s if !lasting
	fsm {
		new: opened -> open
		open: finished -> done, gone -> fail
		done
	}
	report at opened "the stream was neither read to its end nor cancelled"
	advice "Open it with a context of its own, and defer cancel()."
}

// Sends on one stream do not overlap, and neither do receives.
//
// A stream allows one sender and one receiver at a time. More corrupt its state.
spec grpc.SendNotConcurrent(s any) error {
	var senders, receivers int
	clash: before (*grpc.clientStream).SendMsg(s, _) | (*grpc.clientStream).CloseSend(s) | (*grpc.serverStream).SendMsg(s, _) if senders > 0
	clash: before (*grpc.clientStream).RecvMsg(s, _) | (*grpc.serverStream).RecvMsg(s, _) if receivers > 0
	create sending: before (*grpc.clientStream).SendMsg(s, _) | (*grpc.serverStream).SendMsg(s, _) from anywhere do senders++
	create receiving: before (*grpc.clientStream).RecvMsg(s, _) | (*grpc.serverStream).RecvMsg(s, _) from anywhere do receivers++
	returned: finally (*grpc.clientStream).SendMsg(s, _) | (*grpc.serverStream).SendMsg(s, _) do senders--
	returned: finally (*grpc.clientStream).RecvMsg(s, _) | (*grpc.serverStream).RecvMsg(s, _) do receivers--
	ere never clash
	report "{clash} overlaps a call in the same direction on another goroutine"
	advice "Send from one goroutine, or under a mutex."
}

// A server sets a stream's header before it sends the first message.
//
// The header goes out with that message, and SetHeader fails afterwards.
spec grpc.HeaderBeforeSend(s *grpc.serverStream) warning {
	create sent: after s.SendMsg(_) | s.SendHeader(_) -> err if err == nil
	late: after s.SetHeader(_) -> err if err != nil
	ere never late
	report "the header was set after it had been sent"
	advice "Call SetHeader before the first Send, or use SetTrailer."
}
