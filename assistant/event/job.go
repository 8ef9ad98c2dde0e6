package event

import "time"

// Output is the next lines that a running command has printed. It is not stored: the call's
// last ToolUpdate has the output that counts.
type Output struct {
	ID      string `json:"id"`               // of the tool call
	Text    string `json:"text"`             // whole lines, masked, with no control characters
	Skipped int    `json:"skipped,omitzero"` // the lines before Text that came too fast to be shown
}

// Jobs lists all of a conversation's background jobs, oldest first, after one of them has
// changed. It belongs to no turn, since a job can end at any time.
type Jobs struct {
	Conversation string `json:"conversation"`
	Jobs         []Job  `json:"jobs"`
}

// Job is a command that goes on after its tool call has ended, such as a dev server.
type Job struct {
	ID      int       `json:"id"` // from 1 in each conversation
	Command string    `json:"command"`
	Status  JobStatus `json:"status"`
	Started time.Time `json:"started"`
	Ending  string    `json:"ending,omitempty"` // such as "exit status 1"
	Ports   []Port    `json:"ports,omitempty"`
}

// JobStatus says whether a job runs, or how it has ended.
type JobStatus string

// The statuses of a job. All but the first are final.
const (
	JobRunning JobStatus = "running"
	JobDone    JobStatus = "done"
	JobFailed  JobStatus = "failed"
	JobStopped JobStatus = "stopped" // by the user, the model or aiserve
)

// Port is a TCP port on which a job listens.
type Port struct {
	Port int    `json:"port"`          // as the job and later commands know it
	URL  string `json:"url,omitempty"` // where the user reaches it; "" if it could not be forwarded
}

func (Output) Type() string { return "output" }
func (Jobs) Type() string   { return "jobs" }
