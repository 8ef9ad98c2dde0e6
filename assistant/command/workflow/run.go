package workflow

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Performer does what steps ask for.
type Performer interface {
	// Announce tells the user of a step, in one line.
	Announce(progress string)
	// Perform carries out a step that is no loop, and returns the value of its variable.
	Perform(ctx context.Context, action Action) (string, error)
	// Files lists the files that match a pattern. It may stop once it has more than limit.
	Files(ctx context.Context, pattern string, limit int) ([]string, error)
}

// Action is a step with its variables filled in.
type Action struct {
	*Step
	Text        map[string]string // by key
	Authored    string            // the part of the prompt that no variable gave
	Environment []string          // for the script
}

// Failure is an outcome that continue_on_error lets a workflow pass, such as a failing test. Any
// other error, a refusal among them, always ends it.
type Failure struct{ error }

// Failf describes a failure.
func Failf(format string, args ...any) error { return Failure{fmt.Errorf(format, args...)} }

// stopped is an error that names its step already.
type stopped struct{ error }

func (s stopped) Unwrap() error { return s.error }

type runner struct {
	Performer
	steps, questions int
}

// Run takes the steps in order, up to the first error.
func (w *Workflow) Run(ctx context.Context, performer Performer) error {
	return (&runner{Performer: performer}).list(ctx, w.Steps, maps.Clone(w.vars))
}

func (r *runner) list(ctx context.Context, steps []*Step, values Values) error {
	for _, step := range steps {
		err := r.step(ctx, step, values)
		if _, named := errors.AsType[stopped](err); named {
			return err
		} else if err != nil {
			return stopped{fmt.Errorf("step %s (%s, line %d): %w", step.Number, step.Type, step.Line, err)}
		}
	}
	return nil
}

func (r *runner) step(ctx context.Context, s *Step, values Values) (err error) {
	if r.steps++; r.steps > maxStepsRun {
		return fmt.Errorf("a workflow takes %d steps at most", maxStepsRun)
	} else if ctx.Err() != nil {
		return ctx.Err()
	} else if !s.when.holds(values) {
		r.Announce(fmt.Sprintf("%s %s is skipped, since this is false: %s", s.Number, s.Type, s.when))
		return nil
	}
	r.Announce(s.title(values))
	var value string
	switch s.Type {
	case Repeat:
		return r.repeat(ctx, s, values)
	case ForEach:
		value, err = r.forEach(ctx, s, values)
	default:
		value, err = r.perform(ctx, s, values)
	}
	if s.variable != "" {
		values[s.variable], values[s.variable+okSuffix] = value, strconv.FormatBool(err == nil)
	}
	if _, failed := errors.AsType[Failure](err); failed && s.tolerant && ctx.Err() == nil {
		r.Announce(fmt.Sprintf("%s failed, and the workflow goes on: %v", s.Number, err))
		return nil
	}
	return err
}

func (r *runner) perform(ctx context.Context, s *Step, values Values) (_ string, err error) {
	if s.Type == AICall || s.Type == Edit {
		if r.questions++; r.questions > maxQuestions {
			return "", fmt.Errorf("a workflow asks the model %d times at most", maxQuestions)
		}
	}
	action := Action{Step: s, Text: map[string]string{}, Authored: s.texts["prompt"].Authored()}
	if action.Environment, err = s.Script.environment(values); err != nil {
		return "", err
	}
	for key, template := range s.texts {
		if action.Text[key], err = template.render(values, asItIs); err != nil {
			return "", err
		}
	}
	delete(action.Text, "command") // only the script may reach a shell
	return r.Perform(ctx, action)
}

func (r *runner) repeat(ctx context.Context, s *Step, values Values) error {
	for round := 1; round <= s.rounds; round++ {
		r.Announce(fmt.Sprintf("%s round %d of %d", s.Number, round, s.rounds))
		if err := r.list(ctx, s.Steps, values); err != nil || s.until.holds(values) {
			return err
		}
	}
	return fmt.Errorf("after round %d, the last, this is still false: %s", s.rounds, s.until)
}

// forEach starts each file with the variables as they were before the loop, so that a skipped
// step never leaves one file with the text of another.
func (r *runner) forEach(ctx context.Context, s *Step, values Values) (string, error) {
	files, err := r.files(ctx, s, values)
	if err != nil {
		return "", err
	}
	var collected strings.Builder
	for i, file := range files {
		r.Announce(fmt.Sprintf("%s file %d of %d: %s", s.Number, i+1, len(files), file))
		inner := maps.Clone(values)
		inner[s.as] = file
		if err := r.list(ctx, s.Steps, inner); err != nil {
			return "", err
		}
		text, err := s.texts["collect"].render(inner, asItIs)
		if collected.WriteString(text); err != nil || collected.Len() > maxTextBytes {
			return "", errTooLong
		}
	}
	return collected.String(), nil
}

func (r *runner) files(ctx context.Context, s *Step, values Values) (all []string, err error) {
	escape := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`, ",", `\,`).Replace
	for _, template := range s.files {
		pattern, err := template.render(values, escape)
		if err != nil {
			return nil, err
		}
		files, err := r.Files(ctx, pattern, maxFiles)
		if err != nil {
			return nil, err
		}
		all = append(all, files...)
	}
	switch all = slices.Compact(slices.Sorted(slices.Values(all))); {
	case len(all) == 0:
		return nil, errors.New("no file that may be read matches")
	case len(all) > maxFiles:
		return nil, fmt.Errorf("more than %d files match", maxFiles)
	}
	return all, nil
}
