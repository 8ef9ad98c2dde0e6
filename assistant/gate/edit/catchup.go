package edit

import "aiserve/assistant/workspace"

// CatchUp is a workspace.MergeFunc. It leaves a buffer alone that is nearer to onDisk than to
// base, because the editor must then have reloaded or saved the file.
func CatchUp(base, onDisk, buffer string) (string, error) {
	plain := workspace.Decode(buffer)
	if Nearest(plain, base, onDisk) != base {
		return buffer, nil
	}
	merged, err := Change{Before: base, After: onDisk}.Onto(plain)
	if err != nil {
		return "", err
	}
	return Restyle(buffer, merged.After)
}

// Nearest returns the version from which text differs in the fewest lines. In a tie, the first wins.
func Nearest(text string, versions ...string) (nearest string) {
	lines, least := linesOf(text), 0
	for i, version := range versions {
		differing := 0
		for _, h := range hunksOf(linesOf(version), lines) {
			differing += h.end - h.start + len(h.lines)
		}
		if i == 0 || differing < least {
			nearest, least = version, differing
		}
	}
	return nearest
}
