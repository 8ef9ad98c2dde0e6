package event

// Changes sums up what a turn has done to files. One with no files only updates the earlier event that has its ID.
type Changes struct {
	ID     string        `json:"id"`
	Files  []ChangedFile `json:"files,omitempty"`
	Undone bool          `json:"undone,omitzero"`
}

// ChangedFile is all that a turn has done to one file.
type ChangedFile struct {
	Path    string `json:"path"`
	Status  string `json:"status"` // created, changed or deleted
	Added   int    `json:"added"`  // lines
	Removed int    `json:"removed"`
	Diff    string `json:"diff"`
}

// Proposal is an edit that was not applied. One with no paths only updates the earlier event that has its ID.
type Proposal struct {
	ID    string   `json:"id"`
	Paths []string `json:"paths,omitempty"`
	Kept  bool     `json:"kept"` // it can still be applied
}

// Open asks the front end to show a file, without taking the keyboard.
type Open struct {
	Path string `json:"path"`
}

func (Changes) Type() string  { return "changes" }
func (Proposal) Type() string { return "proposal" }
func (Open) Type() string     { return "open" }
