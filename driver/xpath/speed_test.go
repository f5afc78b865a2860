package xpath

import (
	"io"
	"testing"
	"time"
)

// BenchmarkCampaign times a round on antchfx against the reference, with reduction.
func BenchmarkCampaign(b *testing.B) {
	o := Options{Rounds: b.N, Queries: 200, Sections: 4, Elements: 50, Seed: 1, Timeout: time.Minute, Guided: true, Out: b.TempDir()}
	if _, err := Run(b.Context(), o, io.Discard, io.Discard); err != nil {
		b.Fatal(err)
	}
	b.ReportMetric(float64(b.N*o.Queries)/b.Elapsed().Seconds(), "queries/s")
}
