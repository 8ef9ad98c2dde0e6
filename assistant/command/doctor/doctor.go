// Package doctor checks that aiserve can work in a workspace, and says how to mend what it finds.
package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"aiserve/assistant/agent/mcp"
	"aiserve/assistant/config"
	"aiserve/assistant/gate/sandbox"
	"aiserve/assistant/llm"
	"aiserve/assistant/llm/model"
	"aiserve/assistant/llm/provider"
	"aiserve/assistant/session"
	"aiserve/assistant/support/textutil"
)

// Finding is the result of one check. A problem's text includes its cure.
type Finding struct {
	Subject, Text string
	Verdict       Verdict
}

// Verdict says how serious a finding is.
type Verdict string

// The verdicts, as they are shown.
const (
	OK      Verdict = "ok"
	Note    Verdict = "note" // aiserve works, but the user should know
	Problem Verdict = "PROBLEM"
)

// Examine checks the settings, the storage, the model and the MCP servers for a root, reporting as it goes.
// The model is asked for one word, which proves the address, the key and the name together.
func Examine(ctx context.Context, projects *session.Projects, models *llm.Pool, root string, report func(Finding)) {
	check := func(subject, fine string, err error) bool {
		verdict := OK
		if err != nil {
			fine, verdict = err.Error(), Problem
		}
		report(Finding{subject, projects.Secrets.Mask(fine), verdict})
		return err == nil
	}
	note := func(subject, text string) { report(Finding{subject, projects.Secrets.Mask(text), Note}) }
	sources := projects.Sources()
	settings, err := projects.Settings(root)
	projects.Secrets.LearnProject(root, settings)
	readable := check("settings", "valid; yours go in "+sources.ConfigFile(), err)
	for _, notice := range settings.Notices {
		note("workspace", notice)
	}

	store := &projects.Get(root).History
	if err = store.Check(); err != nil {
		err = fmt.Errorf("%w (close what has it locked, make its folder writable, move a damaged file aside, or set XDG_STATE_HOME)", err)
	}
	check("storage", store.Path+" is sound and writable", err)

	if name := sandbox.Name(); name != "" {
		check("sandbox", "commands are confined by "+name, nil)
	} else if sandbox.Partial() {
		note("sandbox", "Landlock guards only what lies outside the workspace, so every command needs approval ("+sandbox.Advice()+")")
	} else {
		note("sandbox", "there is none, so every command needs approval and has all your rights ("+sandbox.Advice()+")")
	}

	if !readable {
		check("model", "", errors.New("not checked: mend the settings first"))
		return
	}
	var topics session.SeenSet // A budget is checked both before and after the call.
	client := models.Client(root, func() config.Settings { return settings }, func(topic, text string) {
		if topic == "" || topics.Add(topic) {
			note("model", text)
		}
	})
	chat, took, err := TryModel(ctx, client)
	check("model", fmt.Sprintf("%s at %s answered in %v; %s", chat.Name, chat.BaseURL, took, limitsOf(chat)), err)

	// These are looked up, but not asked: that could cost money, or load a second local model.
	other := func(role, name string) {
		if name != "" {
			endpoint, err := client.Find(ctx, name)
			check(role, fmt.Sprintf("%s is %s at %s; %s", name, endpoint.Name, endpoint.BaseURL, limitsOf(endpoint)), err)
		}
	}
	other("summary", settings.SummaryModel)
	other("completion", settings.CompletionModel)
	for _, name := range settings.Fallback {
		other("fallback", name)
	}

	for _, server := range mcp.Check(ctx, projects, root, settings.MCP) {
		check("MCP", fmt.Sprintf("%s answers, and has %s", server.Name, textutil.Count(server.Tools, "tool")), server.Err)
		for _, notice := range server.Notices {
			note("MCP", notice)
		}
	}
}

// TryModel asks the model in the client's settings for one word, and returns how long its answer took to start.
func TryModel(ctx context.Context, client *llm.Client) (provider.Endpoint, time.Duration, error) {
	endpoint, err := client.Find(ctx, "")
	if err != nil {
		return endpoint, 0, err
	}
	const patience = 2 * time.Minute // A local model may have to load first.
	call, stop := context.WithTimeout(ctx, patience)
	defer stop()
	started, answered := time.Now(), false
	request := model.Request{Messages: []model.Message{{Role: model.User, Text: "Reply with one word: ok"}}}
	_, err = client.Stream(call, endpoint, request, func(model.Delta) {
		answered = true
		stop()
	})
	if !answered {
		return endpoint, 0, withOffers(ctx, endpoint, cmp.Or(err, errors.New("the model's reply was empty")))
	}
	return endpoint, time.Since(started).Round(time.Millisecond), nil
}

func limitsOf(endpoint provider.Endpoint) string {
	text := fmt.Sprintf("its window is %d tokens", endpoint.Window)
	if !endpoint.WindowKnown {
		text = fmt.Sprintf("its window is taken to be %d tokens (set context_window if you know it)", endpoint.Window)
	}
	if _, known := endpoint.Cost(model.Usage{}); !known {
		text += "; its price is unknown"
	}
	return text
}

// withOffers adds the models that the server has, if the chosen one is not among them.
func withOffers(ctx context.Context, endpoint provider.Endpoint, failure error) error {
	offers, err := endpoint.Models(ctx)
	if err != nil || endpoint.Offered(offers) {
		return failure
	}
	return fmt.Errorf("%w. %s", failure, endpoint.Describe(offers))
}
