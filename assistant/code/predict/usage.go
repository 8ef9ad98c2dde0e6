package predict

import (
	"cmp"
	"math"
	"slices"
)

// usage says how the example code uses one key. The votes are shares, from 0 to 1.
type usage struct {
	inFile, elsewhere float32 // passages of the site's file, and of the others
	files             float32
	afterVariable     float32 // occurrences after a name that the site has in scope

	likeHeading float32 // the vote of passages that match the site's name, signature and comment
	likeBody    float32 // the vote of passages that match what has been written
	closest     float32 // the vote of the few that match best
	likeName    float32 // the vote of functions with a similar name
	namesakes   float32 // the vote of functions with the same name, such as other implementations
	callers     float32 // the vote of passages that name the function
	adjacent    float32 // the vote of the passages around the site
}

// usageTable holds the usage of every key in the example code.
type usageTable struct {
	rows     []usage // the first is empty
	position map[key]int32
	passages int
}

func (t *usageTable) of(k key) *usage { return &t.rows[t.position[k]] }

func (t *usageTable) row(k key) *usage {
	i := t.position[k]
	if i == 0 {
		i, t.rows = int32(len(t.rows)), append(t.rows, usage{})
		t.position[k] = i
	}
	return &t.rows[i]
}

// rarity is a key's inverse document frequency.
func (t *usageTable) rarity(k key) float32 {
	used := t.of(k)
	return float32(math.Log(float64(t.passages+2) / float64(used.inFile+used.elsewhere+1)))
}

// match is a passage, and how well it matches the site.
type match struct {
	file *loadedFile
	*passage
	score float32
}

// How many passages have a vote, and how many are resolved exactly.
const (
	manyVoters = 30
	fewVoters  = 4
	resolved   = 6
)

// countUsage fills the usage table from the examples, and returns the passages most like the site.
func (p *predictor) countUsage() (similar []match) {
	examples := keep(p.loaded, func(file *loadedFile) bool { return file.example })
	p.countOccurrences(examples)
	q := p.query
	heading := mix(weighted{q.nameStems, 2}, weighted{q.signature, 1}, weighted{q.unused, 2}, weighted{q.proseStems, 0.4}, weighted{q.prose, 0.3})
	similar = p.matches(examples, mix(weighted{heading, 0.6}, weighted{q.written, 1.5}))
	p.vote(first(similar, manyVoters), func(u *usage) *float32 { return &u.likeBody })
	p.vote(first(similar, fewVoters), func(u *usage) *float32 { return &u.closest })
	p.vote(first(p.matches(examples, heading), manyVoters), func(u *usage) *float32 { return &u.likeHeading })
	p.vote(first(p.matches(examples, q.nameStems), manyVoters/3), func(u *usage) *float32 { return &u.likeName })
	p.vote(p.adjacent(), func(u *usage) *float32 { return &u.adjacent })
	if p.Function != nil {
		p.vote(first(p.matches(examples, terms{q.name: 1, q.name.asMember(): 1}), manyVoters/3), func(u *usage) *float32 { return &u.callers })
		namesakes := keep(similar, func(m match) bool { return m.function != nil && m.function.Name == p.Function.Name })
		p.vote(first(namesakes, manyVoters/3), func(u *usage) *float32 { return &u.namesakes })
	}
	return similar
}

func (p *predictor) countOccurrences(examples []*loadedFile) {
	size := 0
	for _, file := range examples {
		size += len(file.postings) / 6
	}
	p.usage = usageTable{rows: make([]usage, 1, size+1), position: make(map[key]int32, size)}
	for _, file := range examples {
		p.usage.passages += len(file.passages)
		var row *usage
		for i, each := range file.postings {
			if i == 0 || each.key() != file.postings[i-1].key() {
				row = p.usage.row(each.key())
				row.files++
			}
			if !file.own {
				row.elsewhere++
			} else if !p.isSite(file, &file.passages[each.passage()]) {
				row.inFile++
			}
		}
		for _, a := range file.accesses {
			if p.query.variables[a.qualifier] {
				p.usage.row(hashOf(a.name).asMember()).afterVariable += float32(min(a.count, 3))
			}
		}
	}
}

// isSite reports whether a passage is the one that is being written, and so is no example.
func (p *predictor) isSite(file *loadedFile, each *passage) bool {
	return file.own && each.Start <= p.Cursor && each.End >= p.Span.Start && (p.Function == nil || each.function == p.Function)
}

// matches scores the passages that hold any of the terms, and returns them with the best first.
func (p *predictor) matches(files []*loadedFile, wanted terms) (found []match) {
	keys := wanted.keys()
	weights := make([]float32, len(keys))
	for i, k := range keys {
		weights[i] = wanted[k] * p.usage.rarity(k)
	}
	var scores []float32
	for _, file := range files {
		scores = append(scores[:0], make([]float32, len(file.passages))...)
		for i, k := range keys {
			for _, each := range file.holding(k) {
				scores[each.passage()] += weights[i]
			}
		}
		for i, score := range scores {
			if each := &file.passages[i]; score > 0 && !p.isSite(file, each) {
				found = append(found, match{file, each, score * p.affinity(file, each)})
			}
		}
	}
	slices.SortStableFunc(found, func(a, b match) int { return cmp.Compare(b.score, a.score) })
	return found
}

// affinity favours a short passage, one in the site's file, and a method of the site's type.
func (p *predictor) affinity(file *loadedFile, each *passage) float32 {
	affinity := 1 / float32(math.Sqrt(float64(len(each.keys)+40)))
	if file.own {
		affinity *= 1.2
	}
	if each.function == nil {
		return affinity * 0.7
	}
	if p.Function != nil && each.function.Holder() != "" && each.function.Holder() == p.Function.Holder() {
		affinity *= 1.2
	}
	return affinity
}

// adjacent scores the passages of the site's file by how near they are to it.
func (p *predictor) adjacent() (found []match) {
	const reach = 6
	own := p.loaded[0]
	at, _ := slices.BinarySearchFunc(own.passages, p.Span.Start, func(each passage, start int) int { return cmp.Compare(each.End, start) })
	for i := max(0, at-reach); i < min(len(own.passages), at+reach+1); i++ {
		if each := &own.passages[i]; !p.isSite(own, each) {
			found = append(found, match{own, each, 1 / float32(1+max(i-at, at-i))})
		}
	}
	return found
}

// vote gives every key of each voter a share that grows with the voter's score.
func (p *predictor) vote(voters []match, tally func(*usage) *float32) {
	for i, share := range shares(voters) {
		for _, k := range voters[i].keys {
			*tally(p.usage.row(k)) += share
		}
	}
}

// shares divides one vote among voters, by the squares of their scores.
func shares(voters []match) []float32 {
	var total float32
	for _, voter := range voters {
		total += voter.score * voter.score
	}
	all := make([]float32, len(voters))
	for i, voter := range voters {
		all[i] = voter.score * voter.score / total
	}
	return all
}
