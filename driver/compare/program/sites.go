package program

import (
	"cmp"
	"maps"
	"slices"

	"github.com/heddle/heddle/driver/compare/changes"
	"github.com/heddle/heddle/rewrite/coverage"
)

// Sites holds the coverage sites of one version, by the declaration on whose lines they start.
type Sites map[*changes.Decl][]coverage.Statement

func byDecl(v *changes.Version, all []coverage.Statement) Sites {
	slices.SortStableFunc(all, func(a, b coverage.Statement) int { return compareStart(a, b.File, b.First) })
	from := func(file string, line int) int {
		i, _ := slices.BinarySearchFunc(all, line, func(s coverage.Statement, line int) int { return compareStart(s, file, line) })
		return i
	}
	sites := Sites{}
	for _, d := range v.Decls {
		if within := all[from(d.File.Name, d.Line):from(d.File.Name, d.LastLine+1)]; len(within) > 0 {
			sites[d] = within
		}
	}
	return sites
}

func compareStart(s coverage.Statement, file string, line int) int {
	return cmp.Or(cmp.Compare(s.File, file), cmp.Compare(s.First, line))
}

// Changed returns the sites that lie on the changed lines of one version.
func (s Sites) Changed(c *changes.Change, version int) []coverage.Statement {
	return slices.DeleteFunc(slices.Clone(s[c.Decls[version]]), func(s coverage.Statement) bool {
		return !slices.ContainsFunc(c.Lines[version], func(line int) bool { return s.First <= line && line <= s.Last })
	})
}

// Required returns what has to run in one version before a change can be said to preserve behaviour: the
// statements on its lines, and both outcomes of each condition that the other version does not have.
func (p *Programs) Required(c *changes.Change, version int) []coverage.Statement {
	others := p.Conditions[1-version][c.Decls[1-version]]
	return append(p.Statements[version].Changed(c, version), slices.DeleteFunc(p.Conditions[version].Changed(c, version), func(s coverage.Statement) bool {
		return slices.ContainsFunc(others, func(other coverage.Statement) bool { return other.Condition == s.Condition })
	})...)
}

// findTwins pairs the statements that start on unchanged lines. A wrong pair only makes a search longer.
func (p *Programs) findTwins() {
	for _, old := range slices.SortedFunc(maps.Keys(p.Statements[changes.Old]), func(a, b *changes.Decl) int { return a.Compare(b.Key) }) {
		var kept [2][]uint32
		c := p.set.Changes[old.Key]
		for v, version := range p.set.Versions {
			for _, s := range p.Statements[v][version.Decls[old.Key]] {
				if c == nil || !slices.Contains(c.Lines[v], s.First) {
					kept[v] = append(kept[v], s.Site)
				}
			}
		}
		for v := 0; v < 2 && len(kept[changes.Old]) == len(kept[changes.New]); v++ {
			p.Twins[v] = append(p.Twins[v], kept[v]...)
		}
	}
}
