package llm

import (
	"path/filepath"
	"sync"
	"time"

	"aiserve/assistant/config"
	"aiserve/assistant/llm/ledger"
	"aiserve/assistant/llm/provider"
)

// Pool holds what all the clients of a process share: the models that were found, what each of
// them lacks, and the record of usage.
type Pool struct {
	finder      provider.Finder
	ledger      ledger.Ledger
	unsupported sync.Map // the refusal of each endpointFeature
	learnKeys   func(keys []string)
}

// NewPool returns a pool that keeps the usage and the catalogue in stateDir. It passes each key that
// it uses to learnKeys, so that the key can be masked.
func NewPool(stateDir string, learnKeys func(keys []string)) *Pool {
	return &Pool{
		finder: provider.Finder{Dir: filepath.Join(stateDir, "models")}, ledger: ledger.Ledger{Path: filepath.Join(stateDir, "usage.db")}, learnKeys: learnKeys,
	}
}

// Client returns a client for one turn or one completion in the workspace at root. settings
// gives the settings in force. notify tells the user something. It need not repeat a topic,
// unless the topic is "".
func (p *Pool) Client(root string, settings func() config.Settings, notify func(topic, text string)) *Client {
	return &Client{pool: p, root: root, settings: settings, notify: notify}
}

// Close saves the usage that is not saved yet.
func (p *Pool) Close() {
	_ = p.ledger.Close() // The call that could not be recorded has told the user.
}

// Feature is something that not every model supports.
type Feature int

// The features.
const (
	Tools Feature = iota
	Images
	FillInTheMiddle
)

type endpointFeature struct {
	endpoint string
	feature  Feature
}

// refusalLifetime is how long a refusal is believed. A local server may be started again with the feature on.
const refusalLifetime = 10 * time.Minute

type refusal struct {
	cause error
	at    time.Time
}

// Refusal returns the error with which a model has lately refused a feature, or nil.
func (c *Client) Refusal(endpoint provider.Endpoint, feature Feature) error {
	stored, _ := c.pool.unsupported.Load(endpointFeature{endpoint.ID(), feature})
	if last, ok := stored.(refusal); ok && time.Since(last.at) < refusalLifetime {
		return last.cause
	}
	return nil
}

// Lacks reports whether a model has lately refused a feature.
func (c *Client) Lacks(endpoint provider.Endpoint, feature Feature) bool {
	return c.Refusal(endpoint, feature) != nil
}

// MarkUnsupported remembers that a model has refused a feature, and in what words.
func (c *Client) MarkUnsupported(endpoint provider.Endpoint, feature Feature, cause error) {
	c.pool.unsupported.Store(endpointFeature{endpoint.ID(), feature}, refusal{cause, time.Now()})
}

// RememberWindow remembers that a model's window is only as large as the endpoint now says.
func (c *Client) RememberWindow(endpoint provider.Endpoint) { c.pool.finder.Shrink(endpoint) }
