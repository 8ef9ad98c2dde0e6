package predict

import (
	_ "embed"
	"fmt"
	"math"
	"strconv"
	"strings"
	"sync"
)

// Units is the width of the model's hidden layer.
const Units = 16

// layer holds one number for each hidden unit.
type layer = [Units]float32

// Model is a neural network with one hidden layer of rectified units. The command in fit makes its weights.
type Model struct {
	Inputs []layer // a row for each feature
	Bias   layer
	Output layer
	Offset float32
}

//go:embed weights.txt
var weightsTable string

var builtIn = sync.OnceValue(func() *Model { return ParseModel(weightsTable) })

// accumulate adds to sums the values of the features that start at a row.
func (m *Model) accumulate(sums layer, row int, values []float32) layer {
	for i, value := range values {
		if value == 0 {
			continue
		}
		weights := &m.Inputs[row+i]
		for unit := 0; unit < Units; unit += 4 { // unrolled, since most of a prediction's arithmetic is here
			sums[unit] += value * weights[unit]
			sums[unit+1] += value * weights[unit+1]
			sums[unit+2] += value * weights[unit+2]
			sums[unit+3] += value * weights[unit+3]
		}
	}
	return sums
}

func (m *Model) probability(sums layer) float32 {
	logit := m.Offset
	for unit, sum := range sums {
		if sum > 0 {
			logit += sum * m.Output[unit]
		}
	}
	return float32(1 / (1 + math.Exp(-float64(logit))))
}

// Forward returns the probability for a candidate's features, and the inputs of the hidden units.
func (m *Model) Forward(values []float32) (probability float32, sums [Units]float32) {
	sums = m.accumulate(m.Bias, 0, values)
	return m.probability(sums), sums
}

// ParseModel reads the table that String writes. A row that the table lacks is all zeros.
func ParseModel(table string) *Model {
	rows := map[string]layer{}
	for line := range strings.Lines(table) {
		if fields := strings.Fields(line); len(fields) > 1 && fields[0] != "#" {
			var row layer
			for unit, field := range first(fields[1:], Units) {
				weight, _ := strconv.ParseFloat(field, 32) // a test checks that the table reads back as it is
				row[unit] = float32(weight)
			}
			rows[fields[0]] = row
		}
	}
	m := &Model{Bias: rows["bias"], Output: rows["output"], Offset: rows["offset"][0]}
	for _, each := range features {
		m.Inputs = append(m.Inputs, rows[each.name])
	}
	return m
}

// String writes the weights as a table, with a row for each feature.
func (m *Model) String() string {
	var table strings.Builder
	table.WriteString("# Made by \"go run ./assistant/code/predict/fit\". Each column is a hidden unit.\n")
	row := func(name string, weights []float32) {
		fmt.Fprintf(&table, "%-20s", name)
		for _, weight := range weights {
			fmt.Fprintf(&table, " %5.2f", weight)
		}
		table.WriteByte('\n')
	}
	for i, each := range features {
		row(each.name, m.Inputs[i][:])
	}
	row("bias", m.Bias[:])
	row("output", m.Output[:])
	row("offset", []float32{m.Offset})
	return table.String()
}
