import "go.opentelemetry.io/otel/sdk/trace"

// A span that was started is ended.
//
// Only then is it exported. The rule sees the recording spans of the SDK.
spec otel.SpanEnded(span *trace.recordingSpan) error {
	create started: after (*trace.tracer).Start(...) -> _, span if span.IsRecording()
	ended: before span.End(...)
	gone: end span if !lasting
	fsm {
		open: ended -> done, gone -> fail
		done
	}
	report warning at started "the span was never ended" if testfile || reachable
	report at started "the span was never ended, so it is never exported"
	advice "Defer span.End() right after Start."
}

// A span is not changed after its End.
//
// The change is dropped. The usual cause is a deferred call that runs after the deferred End.
spec otel.NoUpdateAfterEnd(span *trace.recordingSpan) warning {
	create ended: after span.End(...)
	changed: before span.SetStatus(...) | span.SetAttributes(...) | span.AddEvent(...) | span.SetName(_) from user
	changed: before span.RecordError(err, ...) from user if err != nil
	ere never changed
	report "{changed} did nothing, because the span had ended"
	advice "Defer End first, so that it runs last."
}
