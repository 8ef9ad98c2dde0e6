package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"aiserve/assistant/code/predict"
)

const (
	epochs       = 8
	batchSize    = 256
	learningRate = 0.01
	weightDecay  = 0.01
	// positiveWeight makes up for the rarity of used candidates while fitting. The offset takes it out again.
	positiveWeight = 8
)

// train fits a new model by minimising the log loss with Adam.
func train(examples []example, random *rand.Rand) *predict.Model {
	model, gradient := predict.ParseModel(""), predict.ParseModel("")
	weights, gradients := parameters(model), parameters(gradient)
	for _, weight := range weights {
		*weight = float32(random.NormFloat64() * 0.2)
	}
	model.Offset = -3
	means, squares := make([]float64, len(weights)), make([]float64, len(weights))
	step, steps := 0.0, float64(epochs*(len(examples)/batchSize+1))
	for range epochs {
		random.Shuffle(len(examples), func(i, j int) { examples[i], examples[j] = examples[j], examples[i] })
		for batch := range slices.Chunk(examples, batchSize) {
			for _, each := range batch {
				addGradient(gradient, model, each)
			}
			step++
			rate := learningRate * (1 - step/steps) * min(1, step/100)
			for i, weight := range weights {
				g := float64(*gradients[i])
				means[i], squares[i] = 0.9*means[i]+0.1*g, 0.99*squares[i]+0.01*g*g
				*weight -= float32(rate * (means[i]/(math.Sqrt(squares[i])+1e-6) + weightDecay*float64(*weight)))
				*gradients[i] = 0
			}
		}
	}
	model.Offset -= float32(math.Log(positiveWeight))
	fmt.Printf("fitted to %d examples\n", len(examples))
	return model
}

// addGradient adds the gradient of one example's loss.
func addGradient(gradient, model *predict.Model, each example) {
	probability, sums := model.Forward(each.features)
	residual := probability * each.weight
	if each.used {
		residual = (probability - 1) * positiveWeight
	}
	gradient.Offset += residual
	var hidden [predict.Units]float32
	for unit, sum := range sums {
		if sum > 0 {
			hidden[unit] = residual * model.Output[unit]
			gradient.Output[unit] += residual * sum
			gradient.Bias[unit] += hidden[unit]
		}
	}
	for i, value := range each.features {
		if value != 0 {
			for unit := range hidden {
				gradient.Inputs[i][unit] += value * hidden[unit]
			}
		}
	}
}

// parameters lists every weight of a model, in a fixed order.
func parameters(model *predict.Model) []*float32 {
	all := []*float32{&model.Offset}
	for unit := range predict.Units {
		all = append(all, &model.Bias[unit], &model.Output[unit])
		for i := range model.Inputs {
			all = append(all, &model.Inputs[i][unit])
		}
	}
	return all
}
