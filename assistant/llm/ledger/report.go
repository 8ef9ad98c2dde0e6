package ledger

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
)

// Report sums up some rows in three ways.
type Report struct {
	Since      string  `json:"since"`
	Total      Spent   `json:"total"`
	Days       []Group `json:"days"`
	Models     []Group `json:"models"`
	Workspaces []Group `json:"workspaces"`
}

// Group is the sum of the rows that share a day, a model or a workspace.
type Group struct {
	Name string `json:"name"`
	Spent
}

// Total adds rows up.
func Total(rows []Row) (total Spent) {
	for _, row := range rows {
		total = total.Plus(row.Spent)
	}
	return total
}

// NewReport puts days in their order, and the rest with the largest first.
func NewReport(since string, rows []Row) Report {
	largestFirst := func(groups []Group) []Group {
		slices.SortStableFunc(groups, func(a, b Group) int { return b.Tokens() - a.Tokens() })
		return groups
	}
	return Report{
		Since: since, Total: Total(rows), Days: grouped(rows, func(r Row) string { return r.Day }),
		Models:     largestFirst(grouped(rows, func(r Row) string { return r.Model })),
		Workspaces: largestFirst(grouped(rows, func(r Row) string { return r.Workspace })),
	}
}

func grouped(rows []Row, name func(Row) string) []Group {
	sums, groups := map[string]Spent{}, []Group{}
	for _, row := range rows {
		sums[name(row)] = sums[name(row)].Plus(row.Spent)
	}
	for _, each := range slices.Sorted(maps.Keys(sums)) {
		groups = append(groups, Group{each, sums[each]})
	}
	return groups
}

// String draws the report as tables of plain text, with a bar for each line's tokens.
func (r Report) String() string {
	const barWidth, nameWidth = 12, 28
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	section := func(heading string, groups []Group) {
		_, _ = fmt.Fprintf(table, "\t\t\t\t\t\n%s\tIn\tCached\tOut\tCost\t\n", heading)
		most := slices.MaxFunc(groups, func(a, b Group) int { return a.Tokens() - b.Tokens() }).Tokens()
		for _, g := range groups {
			name := []rune(cmp.Or(strings.Join(strings.Fields(g.Name), " "), "(none)"))
			if len(name) > nameWidth {
				name = append([]rune("…"), name[len(name)-nameWidth+1:]...)
			}
			bar := strings.Repeat("█", (g.Tokens()*barWidth+most-1)/max(most, 1))
			_, _ = fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n", string(name), Count(g.Input), Count(g.Cached), Count(g.Output), strings.TrimPrefix(g.Price(), "cost "), bar)
		}
	}
	if len(r.Days) == 0 {
		return "No model has been called since " + r.Since + ".\n"
	}
	section("Day", r.Days)
	section("Model", r.Models)
	section("Workspace", r.Workspaces)
	_ = table.Flush() // into memory
	text := fmt.Sprintf("Since %s: %v\n", r.Since, r.Total)
	for line := range strings.Lines(out.String()) {
		text += strings.TrimRight(line, " \n") + "\n"
	}
	return text
}
