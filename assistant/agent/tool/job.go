package tool

import (
	"context"
	"fmt"
	"time"

	"aiserve/assistant/gate"
)

type jobArguments struct {
	ID   int  `json:"id"`
	Stop bool `json:"stop,omitempty"`
	Wait int  `json:"wait,omitempty" jsonschema:"In seconds"`
}

func job(_ context.Context, env Env, arguments jobArguments) (Plan, error) {
	if arguments.Wait < 0 || arguments.Wait > maxTimeoutSeconds {
		return Plan{}, fmt.Errorf(`"wait" is in seconds, and may be %d at most`, maxTimeoutSeconds)
	}
	return Plan{Effect: gate.JobRequest{ID: arguments.ID, Stop: arguments.Stop, Wait: time.Duration(arguments.Wait) * time.Second, OutputLimit: env.Limit}}, nil
}
