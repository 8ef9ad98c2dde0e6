package predict

import (
	"math"
	"slices"

	"aiserve/extractors"
)

// feature is one input of the model. Its value is about 0 to 1, and 0 for most candidates.
type feature struct {
	name  string
	value func(c *candidate) float32
}

// features lists the model's inputs, in the order of its rows. After a change, fit the weights again.
var features = slices.Concat(fixedFeatures, propagatedFeatures)

// fixedFeatures are the same in every round.
var fixedFeatures = []feature{
	// What it is.
	{"function", func(c *candidate) float32 { return flag(c.Kind == extractors.Function) }},
	{"type", func(c *candidate) float32 { return flag(c.Kind == extractors.Type) }},
	{"member", func(c *candidate) float32 { return flag(c.isMember()) }},
	{"private", func(c *candidate) float32 { return flag(c.private) }},
	{"static", func(c *candidate) float32 { return flag(c.static) }},
	{"documented", func(c *candidate) float32 { return flag(c.documented) }},
	{"constructor", func(c *candidate) float32 { return flag(c.Name == c.Holder()) }},
	{"gives-own-type", func(c *candidate) float32 {
		return flag(c.isMember() && (c.result == hashOf(c.Holder()) || c.Type != nil && c.Type.Op == extractors.Self))
	}},
	{"parameters", func(c *candidate) float32 { return count(float32(len(c.Params))) }},
	{"length", func(c *candidate) float32 { return count(float32(c.End-c.Start) / 100) }},
	{"name-parts", func(c *candidate) float32 { return count(float32(len(c.stems) - 1)) }},
	{"uses-at-home", func(c *candidate) float32 { return count(float32(c.usesAtHome)) }},

	// Where it is.
	{"own-file", func(c *candidate) float32 { return flag(c.file.own) }},
	{"shared-scope", func(c *candidate) float32 { return flag(c.file.sharesScope) }},
	{"distance", func(c *candidate) float32 { return count(float32(c.file.distance)) }},
	{"file-size", func(c *candidate) float32 { return count(float32(len(c.file.candidates)) / 8) }},
	{"imported", func(c *candidate) float32 { return flag(c.imported) }},
	{"unused-import", func(c *candidate) float32 { return flag(c.unusedImport) }},
	{"imported-file", func(c *candidate) float32 { return flag(c.file.imported > 0) }},
	{"imported-module", func(c *candidate) float32 { return flag(c.file.module != "") }},
	{"unused-module", func(c *candidate) float32 { return flag(c.file.unusedName) }},

	// How it matches the site.
	{"used", func(c *candidate) float32 { return flag(c.used) }},
	{"parameter-type", func(c *candidate) float32 { return flag(c.parameter) }},
	{"written", func(c *candidate) float32 { return c.written }},
	{"written-whole", func(c *candidate) float32 { return c.writtenWhole }},
	{"body-length", func(c *candidate) float32 { return count(float32(c.bodyLength) / 4) }},
	{"stems-in-name", func(c *candidate) float32 { return c.inName }},
	{"stems-in-prose", func(c *candidate) float32 { return c.inProse }},
	{"stems-in-code", func(c *candidate) float32 { return c.inCode }},
	{"rarest-stem", func(c *candidate) float32 { return c.rarestShared / 6 }},
	{"mentioned", func(c *candidate) float32 { return c.mentioned }},
	{"shared-signature", func(c *candidate) float32 { return count(c.signatureShared) }},
	{"same-result", func(c *candidate) float32 { return flag(c.sameResult) }},
	{"same-name", func(c *candidate) float32 { return flag(c.sameName) }},

	// How the examples use it.
	{"used-by-similar", func(c *candidate) float32 { return root(c.usedBySimilar) }},
	{"in-file", func(c *candidate) float32 { return count(c.plain.inFile) }},
	{"elsewhere", func(c *candidate) float32 { return count(c.plain.elsewhere) }},
	{"files", func(c *candidate) float32 { return count(c.plain.files) }},
	{"after-variable", func(c *candidate) float32 { return count(c.plain.afterVariable) }},
	{"like-heading", func(c *candidate) float32 { return root(c.plain.likeHeading) }},
	{"like-body", func(c *candidate) float32 { return root(c.plain.likeBody) }},
	{"closest", func(c *candidate) float32 { return root(c.plain.closest) }},
	{"like-name", func(c *candidate) float32 { return root(c.plain.likeName) }},
	{"namesake-functions", func(c *candidate) float32 { return root(c.plain.namesakes) }},
	{"callers", func(c *candidate) float32 { return root(c.plain.callers) }},
	{"adjacent", func(c *candidate) float32 { return root(c.plain.adjacent) }},
	{"qualified-in-file", func(c *candidate) float32 { return count(c.qualified.inFile) }},
	{"qualified-elsewhere", func(c *candidate) float32 { return count(c.qualified.elsewhere) }},
	{"qualified-like-body", func(c *candidate) float32 { return root(c.qualified.likeBody) }},
	{"qualifier-like-body", func(c *candidate) float32 { return root(c.qualifierVote) }},
}

// propagatedFeatures depend on the round before.
var propagatedFeatures = []feature{
	{"first-round", func(c *candidate) float32 { return flag(c.round == 0) }},
	{"self", func(c *candidate) float32 { return c.reach.self }},
	{"in-scope", func(c *candidate) float32 { return c.reach.inScope }},
	{"produced", func(c *candidate) float32 { return mass(c.reach.produced) }},
	{"consumed", func(c *candidate) float32 { return mass(c.reach.consumed) }},
	{"members-mass", func(c *candidate) float32 { return mass(c.memberMass) }},
	{"result-wanted", func(c *candidate) float32 { return mass(c.resultWanted) }},
	{"holder-self", func(c *candidate) float32 { return c.holderReach().self }},
	{"holder-in-scope", func(c *candidate) float32 { return c.holderReach().inScope }},
	{"holder-produced", func(c *candidate) float32 { return mass(c.holderReach().produced) }},
	{"holder-consumed", func(c *candidate) float32 { return mass(c.holderReach().consumed) }},
	{"holder-named", func(c *candidate) float32 { return mass(c.holderReach().named) }},
	{"holder-imported", func(c *candidate) float32 { return flag(c.holderOrEmpty().imported) }},
	{"holder-unused-import", func(c *candidate) float32 { return flag(c.holderOrEmpty().unusedImport) }},
	{"holder-parameter", func(c *candidate) float32 { return flag(c.holderOrEmpty().parameter) }},
	{"holder-stems", func(c *candidate) float32 { return max(c.holderOrEmpty().inCode, c.holderOrEmpty().inName) }},
	{"holder-size", func(c *candidate) float32 { return count(float32(c.holderOrEmpty().memberCount) / 4) }},
	{"holder-mass", func(c *candidate) float32 { return mass(c.holderOrEmpty().memberMass - c.probability) }},
	{"file-mass", func(c *candidate) float32 { return mass(c.file.mass - c.probability) }},
	{"beside-mass", func(c *candidate) float32 { return mass(c.beside(-1).probability + c.beside(1).probability) }},
	{"beside-used", func(c *candidate) float32 { return flag(c.beside(-1).used || c.beside(1).used || c.beside(-2).used) }},
	{"namesakes", func(c *candidate) float32 { return count(float32(c.namesakes.count - 1)) }},
	{"namesake-share", func(c *candidate) float32 { return c.holderReach().strength() / (c.namesakes.strength + 0.01) }},
	{"namesake-rivals", func(c *candidate) float32 { return mass(c.namesakes.strength - c.holderReach().strength()) }},
}

// measure returns the values of some features, in buffer.
func (c *candidate) measure(wanted []feature, buffer []float32) []float32 {
	for i, each := range wanted {
		buffer[i] = each.value(c)
	}
	return buffer[:len(wanted)]
}

func flag(set bool) float32 {
	if set {
		return 1
	}
	return 0
}

func root(x float32) float32 { return float32(math.Sqrt(float64(max(x, 0)))) }

// count squeezes a number of any size into 0 to 2, much as a logarithm would, but faster.
func count(n float32) float32 {
	r := root(n)
	return 2 * r / (r + 4)
}

// mass squeezes a sum of probabilities, and keeps the small ones apart.
func mass(sum float32) float32 { return count(16 * sum) }
