package journal

import "os"

// copyIdentity always asks for a write in place. A rename would lose the file's access control
// list, its streams and its hard links.
func copyIdentity(_, _ *os.File) error { return errIdentity }
