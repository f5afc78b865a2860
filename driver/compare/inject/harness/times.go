//go:build go1.26

package harness

import (
	"reflect"
	"time"

	"github.com/heddle/heddle/driver/compare/inject/kit"
	"github.com/heddle/heddle/driver/compare/inject/tape"
)

func init() {
	Special["time.Time"] = func(g *Generator, at Place) Made {
		t, source := g.instant(at)
		g.moment = Made{reflect.ValueOf(t), source}
		return Made{reflect.ValueOf(&t), g.Source(kitSource+"Ptr(%s)", source)}
	}
	Special["time.Location"] = func(g *Generator, at Place) Made {
		zone, source := g.zone(at)
		return Made{reflect.ValueOf(zone), source}
	}
}

func (g *Generator) instant(at Place) (time.Time, string) {
	if earlier := g.moment; earlier.Value.IsValid() && g.Tape.Chance(at.Key.In("again"), 6) {
		zone, source := g.zone(at.In("zone"))
		return earlier.Value.Interface().(time.Time).In(zone), g.Source("%s.In(%s)", earlier.Source, source)
	}
	offset := time.Duration(g.Tape.Integer(at.Key.In("offset"), tape.Signed, 64, "Duration"))
	switch g.Tape.Pick(at.Key, 6) {
	case 0:
		return time.Time{}, "(‹time›Time{})"
	case 1, 2:
		return time.Now().Add(offset), g.Source("‹time›Now().Add(%d)", int64(offset))
	}
	zone, source := g.zone(at.In("zone"))
	year := []int{2024, 2000, 1999, 1970, 2100, 1}[g.Tape.Pick(at.Key.In("year"), 6)]
	day := 1 + g.Tape.Pick(at.Key.In("day"), 366)
	if zone == kit.NewYork() && g.Tape.Chance(at.Key.In("season"), 2) { // about when the clocks change
		year, day = 2024, []int{70, 69, 308, 307}[g.Tape.Pick(at.Key.In("change"), 4)]
	}
	return time.Date(year, 1, day, 0, 0, 0, 0, zone).Add(offset), g.Source("‹time›Date(%d, 1, %d, 0, 0, 0, 0, %s).Add(%d)", year, day, source, int64(offset))
}

func (g *Generator) zone(at Place) (*time.Location, string) {
	switch g.Tape.Pick(at.Key, 3) {
	case 1:
		return time.FixedZone("IST", 19800), `‹time›FixedZone("IST", 19800)`
	case 2:
		return kit.NewYork(), kitSource + "NewYork()"
	}
	return time.UTC, "‹time›UTC"
}
