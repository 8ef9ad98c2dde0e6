package gather

import (
	"path"
	"slices"
	"strings"

	"aiserve/assistant/code/index"
	"aiserve/assistant/code/locate"
	"aiserve/assistant/code/slice"
	"aiserve/extractors"
)

const (
	mapTokens       = 400
	longestGreeting = 16 // bytes
)

// A model with tools gets fewer matches, since they are sent again with each of its steps.
const (
	matchTokens      = 3500 // more finds the code of only one task in a hundred
	briefMatchTokens = 1200 // for a task that runs the tests, which takes many steps and learns more from their output
	weakScore        = 4    // below it, even the best passage is hardly ever the one that is wanted
)

// addMatches serves a question with no selection: a map of the workspace, and the code that its words point to.
func (g *gatherer) addMatches(found matches) {
	if g.files.Root == "" {
		return
	}
	// A follow-up is most often about what is there already, so only a declaration that it names is added.
	if g.followsUp() {
		g.addNamed(found.Named)
		return
	}
	files := g.files.Files()
	if subjects, mechanical := g.subjectsOfMechanicalTask(found.Named); mechanical {
		g.addMap(files, g.share(15))
		g.addNamed(subjects)
		return
	}
	if len(found.Passages) == 0 {
		g.addMap(files, g.share(15))
		if len(g.Question) > longestGreeting && !found.runsChecks {
			g.addReadme(files)
		}
		return
	}
	g.addMap(files, g.share(5))
	before := g.left
	g.addNamed(slices.DeleteFunc(found.Named, func(each locate.Named) bool { return !each.AsCode }))
	limit := g.budget
	if found.runsChecks || g.CanSearch && found.Passages[0].Score < weakScore {
		limit = briefMatchTokens
	} else if g.CanSearch && !g.BudgetChosen {
		limit = matchTokens
	}
	g.left = max(0, min(g.left, limit-(before-g.left)))
	g.addPassages(found.Passages)
}

// subjectsOfMechanicalTask recognises a rename, a move and a change to every file. Tools find the places of such a task,
// so code that merely shares its words would be sent with every step for nothing.
func (g *gatherer) subjectsOfMechanicalTask(named []locate.Named) (subjects []locate.Named, mechanical bool) {
	if !g.CanSearch {
		return nil, false
	}
	owner, name := locate.Renamed(g.Question)
	moved := locate.Moved(g.Question)
	aboutFiles := locate.Sweeps(g.Question) || moved != "" && (g.files.IsFile(moved) || g.files.IsFolder(moved))
	for _, each := range named {
		isRenamed := each.Symbol.Name == name && (owner == "" || strings.HasSuffix(each.Symbol.FullName(), owner+"."+name) || each.Symbol.FullName() == name)
		if isRenamed || aboutFiles && each.AsCode {
			subjects = append(subjects, each)
		}
	}
	return subjects, aboutFiles || len(subjects) > 0
}

// matches is what a question's words point to.
type matches struct {
	locate.Result
	runsChecks bool // the task says to run the tests or the build
}

func (g *gatherer) findMatches() (found matches) {
	subject := g.Question
	if g.CanSearch {
		subject, found.runsChecks = locate.WithoutProcedure(g.Question)
	}
	question := locate.ParseQuestion(subject)
	if g.files.Root == "" || question.Empty() || g.CanSearch && question.Vague() {
		return found
	}
	g.files.CatchUp()
	found.Result = locate.Find(g.files, question)
	if g.CanSearch {
		found.Passages = nearNamedPaths(found.Passages, question.Paths())
	}
	if g.files.Partial() {
		g.notice("Some files may not have been searched: the workspace is very large, or is still being indexed.")
	}
	return found
}

// nearNamedPaths serves a task that says in which folder or file to work. A passage from elsewhere
// mostly shares its words by chance, so it stays only if it is about as good as the best one there.
func nearNamedPaths(passages []locate.Passage, paths []string) []locate.Passage {
	const maxGap = 1
	inside := func(p locate.Passage) bool {
		return slices.ContainsFunc(paths, func(named string) bool { return strings.HasPrefix(p.Source.Path+"/", path.Clean(named)+"/") })
	}
	best := slices.IndexFunc(passages, inside)
	if best < 0 {
		return passages
	}
	floor := passages[best].Score - maxGap
	return slices.DeleteFunc(passages, func(p locate.Passage) bool { return p.Score < floor && !inside(p) })
}

// followsUp reports whether an earlier turn has sent code.
func (g *gatherer) followsUp() bool {
	return slices.ContainsFunc(g.Earlier, func(s slice.Slice) bool { return s.Detail != slice.Note })
}

func (g *gatherer) addMap(files []*index.File, limit int) {
	if len(files) > 0 {
		g.addNote("map", "the workspace's layout", "The workspace's files", g.treeOf(files, ".", min(mapTokens, limit)), g.share(20))
	}
}

// addReadme serves a question that points at no code, such as "What does this project do?".
func (g *gatherer) addReadme(files []*index.File) {
	for _, file := range files {
		if strings.HasPrefix(strings.ToLower(file.Path), "readme") && !strings.Contains(file.Path, "/") {
			if source, err := g.files.Load(file.Path); err == nil {
				g.addCut(source, slice.Slice{Reason: "the workspace's README"}, allLines(source), extractors.Lines{}, g.share(10))
			}
			return
		}
	}
}
