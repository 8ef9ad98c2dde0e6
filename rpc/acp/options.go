package acp

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"slices"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"aiserve/assistant"
	"aiserve/assistant/event"
	"aiserve/assistant/llm"
	"aiserve/assistant/llm/provider"
)

// listLimit is how long a model's server may hold up a response. A slower one's models are left out of the list.
const listLimit = 2 * time.Second

// The IDs of the config options.
const modeOption, modelOption = "mode", "model"

// options are a conversation's mode and model, and what they can be changed to.
type options struct {
	assistant.State
	models []llm.Choice
}

// requireModel fails only if nothing is set up. Any other fault is for a turn to report, where the user can act on it.
func (s *server) requireModel(ctx context.Context, place folder) error {
	ctx, cancel := context.WithTimeout(ctx, listLimit)
	defer cancel()
	if err := s.assistant.FindModel(ctx, place.root); errors.Is(err, provider.ErrNoModel) {
		return err
	}
	return nil
}

// readOptions lists the models too, if it is given none.
func (s *session) readOptions(ctx context.Context, models []llm.Choice) options {
	ctx, cancel := context.WithTimeout(ctx, listLimit)
	defer cancel()
	state := s.assistant.State(ctx, s.editor(), nil, s.current())
	if models == nil {
		models, _ = s.assistant.Models(ctx, s.editor(), nil, s.current()) // A turn reports broken settings.
	}
	if state.Model != "" && !slices.ContainsFunc(models, func(each llm.Choice) bool { return each.Name == state.Model }) {
		models = append(slices.Clip(models), llm.Choice{Name: state.Model})
	}
	return options{state, models}
}

// modes is for clients that do not know config options yet.
func (o options) modes() *sdk.SessionModeState {
	state := &sdk.SessionModeState{CurrentModeId: sdk.SessionModeId(o.Mode)}
	for _, mode := range o.Modes {
		state.AvailableModes = append(state.AvailableModes, sdk.SessionMode{Id: sdk.SessionModeId(mode.Name), Name: string(mode.Name), Description: &mode.Detail})
	}
	return state
}

func (o options) selectors() []sdk.SessionConfigOption {
	var modes, models sdk.SessionConfigSelectOptionsUngrouped
	for _, mode := range o.Modes {
		modes = append(modes, choice(string(mode.Name), mode.Detail))
	}
	for _, model := range o.models {
		models = append(models, choice(model.Name, model.Detail))
	}
	selectors := []sdk.SessionConfigOption{selector(modeOption, "Mode", string(o.Mode), modes)}
	if o.Model != "" {
		selectors = append(selectors, selector(modelOption, "Model", o.Model, models))
	}
	return selectors
}

func choice(name, detail string) sdk.SessionConfigSelectOption {
	return sdk.SessionConfigSelectOption{Value: sdk.SessionConfigValueId(name), Name: name, Description: &detail}
}

// selector makes a config option. Its ID is also the protocol's name for its category.
func selector(id, name, current string, choices sdk.SessionConfigSelectOptionsUngrouped) sdk.SessionConfigOption {
	return sdk.SessionConfigOption{Select: &sdk.SessionConfigOptionSelect{
		Id: sdk.SessionConfigId(id), Name: name, Category: new(sdk.SessionConfigOptionCategory(id)),
		CurrentValue: sdk.SessionConfigValueId(current), Options: sdk.SessionConfigSelectOptions{Ungrouped: &choices},
	}}
}

// announceOptions tells the client if the mode or the model has changed, as by a command or an approval.
func (s *session) announceOptions(ctx context.Context) options {
	s.announcing.Lock()
	defer s.announcing.Unlock()
	old := s.options
	s.options = s.readOptions(ctx, old.models)
	if s.options.Mode != old.Mode {
		s.update(sdk.SessionUpdate{CurrentModeUpdate: &sdk.SessionCurrentModeUpdate{CurrentModeId: sdk.SessionModeId(s.options.Mode)}})
	}
	if s.options.Mode != old.Mode || s.options.Model != old.Model {
		s.update(sdk.SessionUpdate{ConfigOptionUpdate: &sdk.SessionConfigOptionUpdate{ConfigOptions: s.options.selectors()}})
	}
	return s.options
}

// announceCommands sends the table of commands, unless the client has it as it is.
func (s *session) announceCommands() {
	var commands []sdk.AvailableCommand
	for _, each := range s.assistant.Commands(s.editor(), nil) {
		command := sdk.AvailableCommand{Name: each.Name, Description: cmp.Or(each.Summary, each.Name)}
		if each.Arguments != "" {
			command.Input = &sdk.AvailableCommandInput{Unstructured: &sdk.UnstructuredCommandInput{Hint: each.Arguments}}
		}
		commands = append(commands, command)
	}
	s.announcing.Lock()
	defer s.announcing.Unlock()
	if !reflect.DeepEqual(commands, s.commands) {
		s.commands = commands
		s.update(sdk.SessionUpdate{AvailableCommandsUpdate: &sdk.SessionAvailableCommandsUpdate{AvailableCommands: commands}})
	}
}

func (s *server) setMode(ctx context.Context, params sdk.SetSessionModeRequest) (any, error) {
	_, err := s.choose(ctx, params.SessionId, modeOption, string(params.ModeId))
	return sdk.SetSessionModeResponse{}, err
}

func (s *server) setOption(ctx context.Context, params sdk.SetSessionConfigOptionRequest) (any, error) {
	set := params.ValueId
	if set == nil {
		return nil, event.BadRequest("the value must be a string")
	}
	now, err := s.choose(ctx, set.SessionId, string(set.ConfigId), string(set.Value))
	return sdk.SetSessionConfigOptionResponse{ConfigOptions: now.selectors()}, err
}

// choose sets an option, even during a turn.
func (s *server) choose(ctx context.Context, id sdk.SessionId, option, value string) (options, error) {
	opened, err := s.session(id)
	if err != nil {
		return options{}, err
	}
	var model, mode string
	switch {
	case value == "":
		return options{}, event.BadRequest("the value is empty")
	case option == modeOption:
		mode = value
	case option == modelOption:
		model = value
	default:
		return options{}, event.BadRequest("there is no option %.40q: the options are %s and %s", option, modeOption, modelOption)
	}
	state, err := s.assistant.Switch(ctx, opened.editor(), nil, opened.current(), model, mode)
	if err != nil {
		return options{}, err
	}
	shown := newRenderer(opened, opened.update)
	for _, notice := range state.Notices {
		shown.midText = true // A turn may be writing its answer.
		shown.render(event.Notice{Text: notice})
	}
	return opened.announceOptions(ctx), nil
}
