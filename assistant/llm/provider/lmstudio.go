package provider

import "github.com/tidwall/gjson"

// lmStudioWindow is the smallest default with which LM Studio loads a model. It may cut a longer request without a word.
const lmStudioWindow = 4096

// withLMStudio reads the window of a loaded model. LM Studio loads any other with the first
// request, and does not say beforehand with what window.
func (e Endpoint) withLMStudio(models gjson.Result) Endpoint {
	item := itemWith(models, "key", e.Name)
	instance := item.Get("loaded_instances.0")
	for _, each := range models.Array() {
		if named := itemWith(each.Get("loaded_instances"), "id", e.Name); named.Exists() {
			item, instance = each, named
		}
	}
	e.facts.Window, e.Unloaded = int(instance.Get("config.context_length").Int()), item.Exists() && !instance.Exists()
	e.facts.NoImages = item.Get("capabilities.vision").Type == gjson.False
	return e
}
