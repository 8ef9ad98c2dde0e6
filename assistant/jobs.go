package assistant

import "aiserve/assistant/gate"

// Jobs returns the background jobs of all conversations. It may be used at any time, also during a turn.
func (a *Assistant) Jobs() *gate.Jobs { return &a.jobs }
