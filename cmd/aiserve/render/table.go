package render

import (
	"slices"
	"strings"
)

const columnGap = " │ "

// table lays lines out in columns, or if those cannot fit, each row as a list of its cells.
func table(lines []string, width int) (out []string) {
	var rows [][]string
	for _, line := range lines {
		rows = append(rows, cellsOf(line))
	}
	if len(rows) < 2 || strings.Trim(lines[1], "|-: \t") != "" {
		return lines // something else that starts with a bar
	}
	rows = slices.Delete(rows, 1, 2)
	widths := columnWidths(rows, width)
	if widths == nil {
		return records(rows, width)
	}
	for i, row := range rows {
		out = append(out, tableRow(row, widths, map[bool]Style{true: Bold}[i == 0])...)
		if i == 0 {
			var rules []string
			for _, width := range widths {
				rules = append(rules, strings.Repeat("─", width))
			}
			out = append(out, Dim.paint(strings.Join(rules, "─┼─")))
		}
	}
	return out
}

func cellsOf(line string) (cells []string) {
	line = strings.ReplaceAll(strings.TrimSpace(line), `\|`, "\x00")
	for cell := range strings.SplitSeq(strings.TrimSuffix(strings.TrimPrefix(line, "|"), "|"), "|") {
		cells = append(cells, strings.ReplaceAll(strings.TrimSpace(cell), "\x00", "|"))
	}
	return cells
}

// wrapped returns the rows that a cell takes.
func wrapped(cell string, style Style, width int, hang string) []string {
	f := flow{out: new(strings.Builder), width: func() int { return width }, hang: hang}
	(&spans{emit: f.add, style: style}).read(cell, true)
	f.place()
	return strings.Split(f.out.String(), "\n")
}

// columnWidths starts each column at its longest word, and shares out the room that is left.
func columnWidths(rows [][]string, room int) []int {
	var widths, wanted []int
	for _, row := range rows {
		for i, cell := range row {
			if i == len(widths) {
				widths, wanted = append(widths, 1), append(wanted, 1)
			}
			wanted[i] = max(wanted[i], Width(wrapped(cell, Plain, len(cell)+room, "")[0]))
			for _, word := range wrapped(cell, Plain, 1, "") {
				widths[i] = max(widths[i], Width(word))
			}
		}
	}
	for _, width := range widths {
		room -= width + Width(columnGap)
	}
	if room += Width(columnGap); room < 0 {
		return nil
	}
	for i := 0; room > 0 && !slices.Equal(widths, wanted); i = (i + 1) % len(widths) {
		if widths[i] < wanted[i] {
			widths[i]++
			room--
		}
	}
	return widths
}

func tableRow(cells []string, widths []int, style Style) (out []string) {
	columns, height := make([][]string, len(widths)), 0
	for i, cell := range cells {
		columns[i] = wrapped(cell, style, widths[i], "")
		height = max(height, len(columns[i]))
	}
	for n := range height {
		parts := make([]string, len(widths))
		for i, column := range columns {
			if n < len(column) {
				parts[i] = column[n]
			}
			parts[i] += strings.Repeat(" ", max(0, widths[i]-Width(parts[i])))
		}
		out = append(out, strings.TrimRight(strings.Join(parts, Dim.paint(columnGap)), " "))
	}
	return out
}

func records(rows [][]string, width int) (out []string) {
	if len(rows) == 1 {
		return wrapped(strings.Join(rows[0], ", "), Bold, width, "  ")
	}
	for _, row := range rows[1:] {
		out = append(out, "")
		for i, cell := range row {
			if i < len(rows[0]) && rows[0][i] != "" {
				cell = rows[0][i] + ": " + cell
			}
			out = append(out, wrapped(cell, map[bool]Style{true: Bold}[i == 0], width, "  ")...)
		}
	}
	return out[1:]
}
