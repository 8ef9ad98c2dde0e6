package command

import (
	"context"

	"aiserve/assistant/gate"
)

func undo(ctx context.Context, env *Env, _ string) (Result, error) {
	result, err := env.Gate.Execute(ctx, gate.Plan{Effect: gate.Undo{}})
	return Result{Text: result.Text}, err
}
