import (
	"net/http"
	"net/http/httptest"
	"strings"
)

type Body interface { Close() error }

// The body of a response from a client call that succeeded must be closed.
//
// Until then the connection cannot be used again, and its goroutines stay.
spec http.ResponseBodyClosed(body Body) error {
	var drained bool
	create received: after (*http.Client).do(_, _) -> resp, err if err == nil with body = connection(resp.Body)
	ended: after (*http.bodyEOFSignal).Read(body, _) -> _, err if err != nil do drained = true
	closed: before body.Close()
	gone: end body
	fsm {
		open: closed -> done, gone -> fail
		done
	}
	report warning at received "the response's body was read to its end but never closed" if drained
	report at received "the response's body was never closed"
	advice "Defer resp.Body.Close() right after checking the error."
}

// connection returns the part of a body that stands for the network connection, or nil for a body that a
// transport of the user's has made.
func connection(body any) any {
	switch b := body.(type) {
	case *http.cancelTimerBody:
		return connection(b.rc)
	case *http.gzipReader:
		return b.body
	case *http.bodyEOFSignal:
		return b
	}
	return nil
}

// A handler's changes to the header after the status or the first Write do nothing.
//
// The header has been sent by then. Only trailers can still be set.
spec http.HeaderBeforeWrite(h http.Header) error {
	create sent: after (*http.response).WriteHeader(w, _) from anywhere if w.wroteHeader with h = w.handlerHeader
	create sent: after (*httptest.ResponseRecorder).WriteHeader(w, _) from anywhere with h = w.HeaderMap
	changed: before h.Set(key, value) from user if h.Get(key) != value && !isTrailer(h, key)
	changed: before h.Add(key, _) from user if !isTrailer(h, key)
	changed: before h.Del(key) from user if len(h.Values(key)) > 0 && !isTrailer(h, key)
	fsm {
		frozen: changed -> fail
	}
	report "the header was changed after it had been sent"
	advice "Set headers before WriteHeader and before the first Write."
}

func isTrailer(h http.Header, key string) bool {
	for _, list := range h["Trailer"] {
		for name := range strings.SplitSeq(list, ",") {
			if strings.EqualFold(strings.TrimSpace(name), key) {
				return true
			}
		}
	}
	return strings.HasPrefix(key, http.TrailerPrefix) || strings.EqualFold(key, "Trailer")
}
