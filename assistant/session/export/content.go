package export

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"aiserve/assistant/llm/model"
)

// content is a message's text, or its list of parts.
type content struct {
	text   string
	images []model.Image
}

type part struct {
	Type  string `json:"type"`
	Text  string `json:"text,omitempty"`
	Image struct {
		URL  string `json:"url"`
		Name string `json:"name,omitempty"`
	} `json:"image_url,omitzero"`
}

func (c content) MarshalJSON() ([]byte, error) {
	if len(c.images) == 0 {
		return json.Marshal(c.text)
	}
	parts := []part{{Type: "text", Text: c.text}}
	for _, image := range c.images {
		p := part{Type: "image_url"}
		p.Image.URL, p.Image.Name = image.URL(), image.Name
		parts = append(parts, p)
	}
	return json.Marshal(parts)
}

func (c *content) UnmarshalJSON(data []byte) error {
	var parts []part
	if json.Unmarshal(data, &c.text) != nil && json.Unmarshal(data, &parts) != nil {
		return errors.New("its content is neither text nor a list of parts")
	}
	var texts []string
	for _, p := range parts {
		_, encoded, inline := strings.Cut(p.Image.URL, ";base64,")
		switch {
		case inline:
			data, err := base64.StdEncoding.DecodeString(encoded)
			if err != nil {
				return fmt.Errorf("an image is damaged: %w", err)
			}
			c.images = append(c.images, model.Image{Name: p.Image.Name, Data: data})
		case p.Image.URL != "": // it is never fetched
			texts = append(texts, "(An image at "+p.Image.URL+")")
		case p.Text != "":
			texts = append(texts, p.Text)
		case p.Type != "text":
			return fmt.Errorf("a part has the type %.40q, and only text and image_url can be imported", p.Type)
		}
	}
	c.text += strings.Join(texts, "\n\n")
	return nil
}
