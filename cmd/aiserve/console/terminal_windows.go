package console

import "os"

const controllingTerminal = "CONIN$"

func notifyOfResize(chan<- os.Signal) {}

func stopUntilContinued() {}
