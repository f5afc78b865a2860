package monitors

import (
	"github.com/heddle/heddle/rewrite"
	"github.com/heddle/heddle/specs/syntax"
)

// Calls returns where, in the spec files, the calls stand that the pass would weave into functions of the
// package. It edits nothing.
func (p Pass) Calls(pkg *rewrite.Package) ([]syntax.Pos, error) {
	w, err := p.newWeaver(pkg)
	if err == nil {
		err = w.findSites()
	}
	var calls []syntax.Pos
	for _, s := range w.sites {
		for _, m := range s.matches {
			calls = append(calls, m.call.Pos)
		}
	}
	return calls, err
}
