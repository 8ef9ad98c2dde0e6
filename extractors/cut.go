package extractors

import "slices"

// Cut picks the part of whole that is nearest to want and costs at most budget. Only the
// statements that contain want are shown in part, each with its first and last line. Any other
// statement is taken whole or not at all.
// Plain text is cut by lines. The line where want starts is
// always included.
func (f *File) Cut(whole, want Lines, budget int, cost func(line int) int) []Lines {
	c := cutter{budget: budget, cost: cost, taken: map[int]bool{}}
	c.take(Lines{want.First, want.First})
	c.taken[want.First] = true

	anchor := f.Trim(f.SpanOf(Lines{want.First, want.First}))
	var path []nestedNode
	for _, each := range f.Analyze(f.Trim(f.SpanOf(whole))).nesting {
		if each.Contains(anchor) {
			path = append(path, each)
		}
	}
	for _, each := range path {
		// A block with no braces starts and ends with its statements, which must not be halved.
		if len(each.parts) > 0 && each.parts[0].Start > each.Start {
			lines := f.LinesOf(each.Span)
			c.take(Lines{lines.First, lines.First})
			if f.LinesOf(each.parts[len(each.parts)-1]).Last < lines.Last {
				c.take(Lines{lines.Last, lines.Last})
			}
		}
	}
	for _, each := range slices.Backward(path) {
		if !c.expand(f.units(each), want) {
			return c.lines()
		}
	}
	var single []Lines
	for line := max(whole.First, want.First-budget); line <= min(whole.Last, want.First+budget); line++ {
		single = append(single, Lines{line, line})
	}
	c.expand(single, want)
	return c.lines()
}

// units divides a node's lines among its children. Comments go with the child below them.
func (f *File) units(node nestedNode) (units []Lines) {
	next := f.Line(node.Start)
	for _, part := range node.parts {
		lines := f.LinesOf(part)
		if last := len(units) - 1; last >= 0 && lines.First < next {
			units[last].Last = lines.Last
		} else {
			units = append(units, Lines{next, lines.Last})
		}
		next = lines.Last + 1
	}
	return units
}

// cutter collects lines until its budget is spent.
type cutter struct {
	budget int
	cost   func(line int) int
	taken  map[int]bool
}

// expand takes the units in want, then those on either side in turn. It reports whether all fitted.
func (c *cutter) expand(units []Lines, want Lines) bool {
	down := slices.IndexFunc(units, func(unit Lines) bool { return unit.Last >= want.First })
	if down < 0 {
		down = len(units)
	}
	up := down - 1
	for down < len(units) && units[down].First <= want.Last && c.take(units[down]) {
		down++
	}
	for grew := true; grew; {
		grew = false
		if up >= 0 && c.take(units[up]) {
			up, grew = up-1, true
		}
		if down < len(units) && c.take(units[down]) {
			down, grew = down+1, true
		}
	}
	return up < 0 && down == len(units)
}

func (c *cutter) take(lines Lines) bool {
	total := 0
	for line := lines.First; line <= lines.Last && total <= c.budget; line++ {
		if !c.taken[line] {
			total += c.cost(line)
		}
	}
	if total > c.budget {
		return false
	}
	c.budget -= total
	for line := lines.First; line <= lines.Last; line++ {
		c.taken[line] = true
	}
	return true
}

func (c *cutter) lines() (lines []Lines) {
	for line := range c.taken {
		lines = append(lines, Lines{line, line})
	}
	return Merge(lines)
}
