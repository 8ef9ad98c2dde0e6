package index

// Size is about how many bytes of text the file held when it was scanned.
func (f *File) Size() int { return f.words.slots() * bytesPerSlot }
