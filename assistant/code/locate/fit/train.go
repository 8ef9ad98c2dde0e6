package main

import (
	"math"
	"slices"

	"aiserve/assistant/code/locate"
)

const (
	steps        = 200
	learningRate = 0.05
	weightDecay  = 0.002
)

// example is the passages that were found for one task, and those of them that are right.
type example struct{ all, right []locate.Features }

// train maximises the log of the probability that a softmax gives to the right passages, with Adam.
func train(examples []example) (weights locate.Features) {
	var means, squares locate.Features
	for step := range steps {
		var gradient locate.Features
		for _, e := range examples {
			all, right := expectation(e.all, &weights), expectation(e.right, &weights)
			for i := range gradient {
				gradient[i] += (all[i] - right[i]) / float64(len(examples))
			}
		}
		rate := learningRate * (1 - float64(step)/steps)
		for i, g := range gradient {
			g += weightDecay * weights[i]
			means[i], squares[i] = 0.9*means[i]+0.1*g, 0.99*squares[i]+0.01*g*g
			weights[i] -= rate * means[i] / (math.Sqrt(squares[i]) + 1e-9)
		}
	}
	return weights
}

// expectation is the mean of the passages' features under a softmax of their scores.
func expectation(passages []locate.Features, weights *locate.Features) (mean locate.Features) {
	scores := make([]float64, len(passages))
	for i := range passages {
		scores[i] = passages[i].Dot(weights)
	}
	best, total := slices.Max(scores), 0.0
	for i := range passages {
		odds := math.Exp(scores[i] - best)
		total += odds
		for feature := range mean {
			mean[feature] += odds * passages[i][feature]
		}
	}
	for feature := range mean {
		mean[feature] /= total
	}
	return mean
}
