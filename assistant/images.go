package assistant

// Image is a picture that goes with a question: a file, or else its bytes with a name.
type Image struct {
	Path string `json:"path"`
	Name string `json:"name"`
	Data []byte `json:"data"`
}
