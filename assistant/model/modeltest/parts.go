package modeltest

import (
	"encoding/json"

	"github.com/tidwall/gjson"
)

// UnmarshalJSON takes a message's text from its parts, if it has any.
func (m *Message) UnmarshalJSON(data []byte) error {
	type fields Message
	message := struct {
		*fields
		Content json.RawMessage
	}{fields: (*fields)(m)}
	err := json.Unmarshal(data, &message)
	content := gjson.ParseBytes(message.Content)
	m.Content = content.Str
	for _, text := range content.Get("#.text").Array() {
		m.Content += text.Str
	}
	return err
}
