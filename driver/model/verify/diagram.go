package verify

// A diagram holds boolean functions as reduced ordered binary decision diagrams, each known by a number.
type diagram struct {
	nodes  []decision
	unique map[decision]int
	chosen map[[3]int]int
}

// A decision is then if its variable is true, and otherwise if not. Higher variables are tested first.
type decision struct{ variable, then, otherwise int }

// The constant functions.
const (
	no  = 0
	yes = 1
)

func newDiagram() diagram {
	return diagram{[]decision{no: {variable: -1}, yes: {variable: -1}}, map[decision]int{}, map[[3]int]int{}}
}

func (d *diagram) variable(v int) int { return d.node(decision{v, yes, no}) }

func (d *diagram) node(n decision) int {
	if n.then == n.otherwise {
		return n.then
	}
	f, ok := d.unique[n]
	if !ok {
		f = len(d.nodes)
		d.unique[n], d.nodes = f, append(d.nodes, n)
	}
	return f
}

// choose returns the function "if f then g else h".
func (d *diagram) choose(f, g, h int) int {
	if f == yes || g == h {
		return g
	} else if f == no {
		return h
	}
	result, ok := d.chosen[[3]int{f, g, h}]
	if !ok {
		top := max(d.nodes[f].variable, d.nodes[g].variable, d.nodes[h].variable)
		f1, f0 := d.split(f, top)
		g1, g0 := d.split(g, top)
		h1, h0 := d.split(h, top)
		result = d.node(decision{top, d.choose(f1, g1, h1), d.choose(f0, g0, h0)})
		d.chosen[[3]int{f, g, h}] = result
	}
	return result
}

func (d *diagram) split(f, variable int) (then, otherwise int) {
	if n := d.nodes[f]; n.variable == variable {
		return n.then, n.otherwise
	}
	return f, f
}

// substitute returns f with each variable v replaced by the function with[v].
func (d *diagram) substitute(f int, with []int) int {
	done := map[int]int{no: no, yes: yes}
	var visit func(int) int
	visit = func(f int) int {
		if _, ok := done[f]; !ok {
			n := d.nodes[f]
			done[f] = d.choose(with[n.variable], visit(n.then), visit(n.otherwise))
		}
		return done[f]
	}
	return visit(f)
}
