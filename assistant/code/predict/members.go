package predict

import (
	"slices"
	"strings"

	"aiserve/assistant/code/index"
	"aiserve/assistant/code/resolve"
	"aiserve/extractors"
)

// Members lists what may follow the dot before the cursor. It reads only the files of that value's
// type, so it is quick enough for a keystroke. The members that the site's file uses most come first.
func Members(files *index.Snapshot, resolver *resolve.Resolver, site Site) (members []resolve.Declaration) {
	if site.Source.Language == nil {
		return nil
	}
	found, uses := newPredictor(files, resolver, site).markReceiver(), map[*candidate]float64{}
	for _, c := range found {
		uses[c] = float64(c.usesAtHome + 4*strings.Count(site.Source.Text, c.Name))
	}
	for _, c := range sortedBy(found, uses) {
		members = append(members, c.Declaration)
	}
	return members
}

// markReceiver marks and returns the members of the value or module before the cursor's dot.
func (p *predictor) markReceiver() (members []*candidate) {
	name, found := MemberAccess(p.Source.Text[:p.Cursor])
	if !found {
		return nil
	}
	types, moduleFiles := p.resolver.Receiver(p.Source, name)
	for _, t := range p.candidatesFor(types) {
		t.own.inScope = 1
		p.inherit(t, reach{inScope: 1, beforeDot: true}, maxBaseDepth)
	}
	modules := p.loadSome(keep(moduleFiles, func(f *index.File) bool { return !index.IsTest(f.Path) }), likelyModuleQuota)
	for _, c := range p.candidates {
		p.findHolder(c)
		offered := c.holderReach().beforeDot || !c.isMember() && slices.Contains(modules, c.file)
		if offered && c.Kind != extractors.Namespace && (!c.private || c.file.sharesScope) {
			c.afterDot, members = true, append(members, c)
		}
	}
	return members
}
