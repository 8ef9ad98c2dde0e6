package agent

import (
	"github.com/tidwall/gjson"

	"aiserve/assistant/llm/model"
)

const (
	maxSameResults = 3 // of one call, with no change to files in between
	maxInARow      = 8 // of one call, whatever its results
)

// repeatDetector tells a model that is stuck from one that makes progress. A call is progress if
// its result differs from last time, or if files have changed since. Its zero value is ready.
type repeatDetector struct {
	changes int // the gate's count of changes when seen was last emptied
	seen    map[model.Call]repeats
	last    model.Call
	inARow  int
}

type repeats struct {
	result string
	count  int
}

func keyOf(call model.Call) model.Call {
	return model.Call{Name: call.Name, Arguments: gjson.Get(call.Arguments, `@pretty:{"sortKeys":true}`).Raw}
}

// isStuck counts a call that is about to be made, and reports whether it should not be. A call that only
// reads gets one more chance, since the user may have changed what it reads.
func (d *repeatDetector) isStuck(call model.Call, hasEffect bool, changes int) bool {
	if d.seen == nil || changes != d.changes {
		d.seen, d.changes = map[model.Call]repeats{}, changes
	}
	key := keyOf(call)
	if key != d.last {
		d.last, d.inARow = key, 0
	}
	d.inARow++
	return d.inARow > maxInARow || hasEffect && d.seen[key].count >= maxSameResults
}

// wasInVain reports whether a call has used its last chance, and got the same result again.
func (d *repeatDetector) wasInVain(call model.Call) bool {
	return d.seen[keyOf(call)].count > maxSameResults
}

func (d *repeatDetector) record(call model.Call, result string) {
	key, count := keyOf(call), 1
	if earlier := d.seen[key]; earlier.result == result {
		count += earlier.count
	}
	d.seen[key] = repeats{result, count}
}
