package picture

import (
	"bytes"
	"fmt"
	"html"
	"slices"
)

type point struct{ x, y float64 }

type canvas struct{ bytes.Buffer }

func (c *canvas) printf(format string, args ...any) { fmt.Fprintf(c, format+"\n", args...) }

const (
	ink      = "#334155"
	backInk  = "#b45309" // for arrows that point up
	stateInk = "#e0ecfb"
)

func (g *Graph) svg() []byte {
	l, c := g.layout(), new(canvas)
	titleWidth, _ := textSize([]string{g.title})
	width := max(l.width, titleWidth+2*margin)
	c.printf(`<svg xmlns="http://www.w3.org/2000/svg" width="%.0f" height="%.0f" viewBox="0 0 %.0[1]f %.0[2]f" `+
		`font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" font-size="%[3]g">`, width, l.height, fontSize)
	c.printf(`<title>%s</title>`, html.EscapeString(g.title))
	c.printf(`<rect width="100%%" height="100%%" fill="white"/>`)
	c.printf(`<text x="%g" y="%g" font-weight="bold">%s</text>`, margin, margin+4, html.EscapeString(g.title))
	start := l.states[0]
	c.printf(`<circle cx="%.1f" cy="%g" r="4" fill="%s"/>`, start.x, headroom-22, ink)
	c.arrow([]point{{start.x, headroom - 22}, {start.x, start.y - start.height/2}}, ink)
	for i, n := range g.nodes {
		b := l.states[i]
		c.border(b, 0)
		if n.final {
			c.border(b, 3)
		}
		c.text(n.lines, point{b.x, b.y}, "middle", "black")
	}
	for i, a := range g.arrows {
		route := l.routes[i]
		if route == nil {
			c.loop(l.states[a.from], a.lines)
			continue
		}
		points, colour := l.points(route), ink
		if route[0] != l.states[a.from] {
			slices.Reverse(points)
			colour = backInk
		}
		c.arrow(points, colour)
		for _, b := range route {
			c.text(b.lines, point{b.x + labelGap, b.y}, "start", colour)
		}
	}
	c.printf("</svg>")
	return c.Bytes()
}

// points returns the ends of the straight stretches of a route. It bends only between rows.
func (l *layout) points(route []*box) []point {
	top, bottom := route[0], route[len(route)-1]
	x := port(top, top.below, route[1])
	points := []point{{x, top.y + top.height/2}, {x, top.y + l.heights[top.row]/2}}
	for _, b := range route[1 : len(route)-1] {
		points = append(points, point{b.x, b.y - l.heights[b.row]/2}, point{b.x, b.y + l.heights[b.row]/2})
	}
	x = port(bottom, bottom.above, route[len(route)-2])
	return slices.Compact(append(points, point{x, bottom.y - l.heights[bottom.row]/2}, point{x, bottom.y - bottom.height/2}))
}

// port spreads the arrows on one side of a state, in the order of where they lead.
func port(state *box, neighbours []*box, own *box) float64 {
	before := 0
	for _, b := range neighbours {
		if b.x < own.x {
			before++
		}
	}
	usable := 2*state.left - padding
	return state.x - usable/2 + usable*(float64(before)+0.5)/float64(len(neighbours))
}

const headLength = 8.0

// arrow draws a curve that is vertical at each point, with a head at the last.
func (c *canvas) arrow(points []point, colour string) {
	last := len(points) - 1
	tip, direction := points[last], 1.0
	if tip.y < points[0].y {
		direction = -1
	}
	base := tip.y - direction*headLength
	path := fmt.Sprintf("M%.1f %.1f", points[0].x, points[0].y)
	for i, to := range points[1:] {
		if (to.y-base)*direction > 0 {
			points[i+1].y, to.y = base, base
		}
		middle := (points[i].y + to.y) / 2
		path += fmt.Sprintf(" C%.1f %.1f %.1f %.1f %.1f %.1f", points[i].x, middle, to.x, middle, to.x, to.y)
	}
	c.line(path, colour)
	c.head(tip, point{tip.x - 3.5, base}, point{tip.x + 3.5, base}, colour)
}

func (c *canvas) loop(b *box, lines []string) {
	x, reach := b.x+b.left, loopWidth*1.2
	c.line(fmt.Sprintf("M%.1f %.1f C%.1f %.1f %.1f %.1f %.1f %.1f", x, b.y-7, x+reach, b.y-14, x+reach, b.y+9, x+headLength, b.y+7), ink)
	c.head(point{x, b.y + 7}, point{x + headLength, b.y + 3.5}, point{x + headLength, b.y + 10.5}, ink)
	c.text(lines, point{x + loopWidth + labelGap, b.y}, "start", ink)
}

func (c *canvas) line(path, colour string) {
	c.printf(`<path d="%s" fill="none" stroke="%s"/>`, path, colour)
}

func (c *canvas) head(tip, a, b point, colour string) {
	c.printf(`<path d="M%.1f %.1f L%.1f %.1f L%.1f %.1f Z" fill="%s"/>`, tip.x, tip.y, a.x, a.y, b.x, b.y, colour)
}

func (c *canvas) border(b *box, inset float64) {
	c.printf(`<rect x="%.1f" y="%.1f" width="%.1f" height="%.1f" rx="%g" fill="%s" stroke="%s"/>`,
		b.x-b.left+inset, b.y-b.height/2+inset, 2*(b.left-inset), b.height-2*inset, padding-inset, stateInk, ink)
}

// text writes lines whose middle is at the height of at.
func (c *canvas) text(lines []string, at point, anchor, colour string) {
	for i, line := range lines {
		y := at.y + (float64(i)-float64(len(lines)-1)/2)*lineHeight + fontSize/3
		c.printf(`<text x="%.1f" y="%.1f" text-anchor="%s" fill="%s">%s</text>`, at.x, y, anchor, colour, html.EscapeString(line))
	}
}
