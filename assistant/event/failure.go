package event

// Failure describes an error for a front end that offers the next step as a button.
type Failure struct {
	Text    string      `json:"text"`
	Kind    FailureKind `json:"kind"`
	Actions []string    `json:"actions"`        // the best first
	Path    string      `json:"path,omitempty"` // the file that the action "settings" opens
}

// FailureKind is the cause of an error, as far as it decides what the user can do.
type FailureKind string

// The kinds of failure. Their names are part of the stored format.
const (
	NoModel       FailureKind = "no_model"
	KeyRefused    FailureKind = "key"
	Unreachable   FailureKind = "unreachable"
	Busy          FailureKind = "busy"
	WrongModel    FailureKind = "model"
	TooLong       FailureKind = "too_long"
	WrongSettings FailureKind = "settings"
	WrongRequest  FailureKind = "request"
	OtherFailure  FailureKind = "other"
)

// NewFailure returns a failure with the actions that fit its kind.
func NewFailure(kind FailureKind, text, path string) *Failure {
	failure := &Failure{Text: text, Kind: kind, Path: path, Actions: []string{"retry"}}
	switch kind {
	case NoModel, KeyRefused:
		failure.Actions = []string{"setup"}
	case Unreachable:
		failure.Actions = []string{"retry", "setup"}
	case WrongModel:
		failure.Actions = []string{"model"}
	case TooLong:
		failure.Actions = []string{"new", "model"}
	case WrongSettings:
		failure.Actions = []string{"settings"}
	case WrongRequest:
		failure.Actions = []string{}
	}
	return failure
}

// FailureError is an error together with its description for a panel.
type FailureError struct {
	Cause   error
	Failure *Failure
}

func (e *FailureError) Error() string { return e.Cause.Error() }
func (e *FailureError) Unwrap() error { return e.Cause }
