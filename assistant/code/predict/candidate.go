package predict

import (
	"cmp"

	"aiserve/assistant/code/resolve"
	"aiserve/extractors"
)

// candidate is a declaration, with the evidence that the site will use it.
type candidate struct {
	resolve.Declaration
	*declared
	file     *loadedFile
	position int        // among the file's candidates
	holder   *candidate // the type that it is a member of, if that is known

	// What the resolver has found.
	imported, unusedImport bool
	alias                  key     // the name that it is imported by
	used                   bool    // the site has used it already
	parameter              bool    // it is the type of one of the site's parameters
	afterDot               bool    // it is a member of the value before the cursor's dot
	usedBySimilar          float32 // the vote of the similar functions that use it

	// What the words show.
	described bool
	wording
	spelled          key    // its name as the site would write it
	plain, qualified *usage // of that, and of its name after the name of its type or module

	// What is passed on between rounds.
	followed                   bool // its results, parameters or bases have been resolved
	extended                   bool // the other files that add members to it have been loaded
	results, parameters, bases []*candidate
	own, reach                 reach   // without and with what it has from the types that extend it
	memberMass                 float32 // the sum of its members' probabilities
	resultWanted               float32 // the same for the functions that take what it gives
	namesakes                  namesakeTotals
	memberCount                int

	// The model's work.
	round       int
	weighed     bool    // fixed is set
	fixed       layer   // the sums over the fixed features
	probability float32 // from the last round
	next        float32 // from this round, held back until all are scored
}

// wording says how a candidate's words match those of the site.
type wording struct {
	inName, inProse, inCode float32 // the share of its stems that each has
	rarestShared            float32 // the rarity of the rarest stem that it shares with the name or the prose
	mentioned, asked        float32 // the prose, or the instruction, has its name
	written, writtenWhole   float32 // the body has its name, or its qualified name
	signatureShared         float32 // the rarity of the names that its signature shares with the site
	sameResult, sameName    bool
	bodyLength              int     // of the site
	qualifierVote           float32 // the vote of similar code for the name of its type or module
}

// namesakeTotals counts the candidates of one name, and adds up the reach of their holders.
type namesakeTotals struct {
	count    int
	strength float32
}

func (c *candidate) isMember() bool { return c.Owner != "" || c.Parent != nil && !c.Parent.Open }

func (c *candidate) holderReach() reach { return c.holderOrEmpty().reach }

// describe looks up the candidate's words in the query and the usage table.
func (p *predictor) describe(c *candidate) {
	q, spelled, qualifier := p.query, c.name, c.Holder()
	switch {
	case c.imported:
		spelled = c.alias
	case c.isMember() && c.holderReach().self > 0 && p.Source.Language.Traits.ImplicitSelf:
	case c.isMember(), c.file.module != "" && !c.file.sharesScope:
		spelled = c.name.asMember()
	}
	if !c.isMember() {
		qualifier = cmp.Or(c.file.module, c.file.Namespace)
	}
	whole := c.name.after(hashOf(qualifier))
	c.described, c.spelled, c.plain, c.qualified = true, spelled, p.usage.of(spelled), p.usage.of(whole)
	c.wording = wording{
		inName: q.nameStems.share(c.stems), inProse: q.proseStems.share(c.stems), inCode: q.codeStems.share(c.stems),
		mentioned: q.prose[c.name], asked: q.asked[c.name], written: q.written[spelled], writtenWhole: q.written[whole],
		sameResult: c.result != 0 && c.result == q.result, sameName: c.name == q.name, bodyLength: len(q.written),
		qualifierVote: p.usage.of(hashOf(qualifier)).likeBody,
	}
	for _, stem := range c.stems {
		if c.inName+c.inProse > 0 && q.nameStems[stem]+q.proseStems[stem] > 0 {
			c.rarestShared = max(c.rarestShared, p.usage.rarity(stem))
		}
	}
	for _, name := range c.signature {
		if weight := q.inScope[name]; weight > 0 {
			c.signatureShared += weight * p.usage.rarity(name)
		}
	}
}

// plausible is a cheap test that spares the model most of the candidates.
func (c *candidate) plausible() bool {
	switch {
	case c.Kind == extractors.Namespace:
		return false
	case c.imported || c.used || c.usedBySimilar > 0 || c.asked > 0 || c.reach.strength()+c.reach.consumed > 0:
		return true
	case c.private && !c.file.sharesScope && c.holderReach().self == 0:
		return false
	case c.isMember():
		return c.plain.files > 0 || c.holderReach().strength() >= likely/3 || c.inName+c.mentioned >= 1
	}
	return c.file.sharesScope || c.file.module != "" || c.plain.files+c.qualified.files > 0 || c.inName+c.mentioned >= 1
}

// adjusted is the probability after the evidence that finished code cannot show, and so is not fitted.
func (c *candidate) adjusted() float64 {
	const editedOdds, askedOdds, afterDotOdds = 2, 10, 100
	odds := float64(c.probability) / (1.0001 - float64(c.probability))
	if c.file.edited && !c.file.own {
		odds *= editedOdds
	}
	if c.asked > 0 {
		odds = max(odds*askedOdds, 1/float64(c.namesakes.count+1))
	}
	if c.afterDot {
		odds = (odds + 0.02) * afterDotOdds
	}
	return max(odds/(1+odds), c.leastProbability())
}

// leastProbability is what a function has even if no code vouches for it. Code names a class and
// not its constructor, and the project may have no other use of a library that it has just imported.
func (c *candidate) leastProbability() float64 {
	const constructorShare = 0.3
	switch holder := c.holder; {
	case c.Kind != extractors.Function:
		return 0
	case holder != nil && c.Name == c.file.Language.Traits.ConstructorMethod && holder.own.self+holder.own.inScope == 0:
		return constructorShare * holder.adjusted()
	case c.private || holder != nil && holder.private:
		return 0
	}
	return c.file.libraryShare
}

// beside returns the candidate that is declared some places before or after c, or else an empty one.
func (c *candidate) beside(offset int) *candidate {
	if i := c.position + offset; i >= 0 && i < len(c.file.candidates) {
		return &c.file.candidates[i]
	}
	return &emptyCandidate
}

// emptyCandidate has no evidence. It is never written to.
var emptyCandidate candidate

func (c *candidate) holderOrEmpty() *candidate {
	if c.holder == nil {
		return &emptyCandidate
	}
	return c.holder
}
