//go:build !linux

package sandbox

import "runtime"

// Init does nothing here. See the Linux version.
func Init() {}

func backends() []backend {
	if runtime.GOOS == "darwin" {
		return []backend{seatbelt}
	}
	return nil
}
