package redact

import "testing"

func FuzzWhatSettingsTeachIsMaskedAndRestored(f *testing.F) {
	f.Add(`{"db": {"password": "walnut7-Xk9f"}}`, "it printed walnut7-Xk9f")
	f.Add("<add key=\"ApiSecret\" value=\"wal&amp;nut7-Xk9f\"/>\npassword: >\n  walnut8", "wal&nut7-Xk9f walnut8")
	f.Fuzz(func(t *testing.T, settings, output string) {
		masker := New(nil)
		masker.LearnSettings(settings)
		masker.LearnSamples(output)
		if restored, _ := masker.Restore(masker.Mask(output)); restored != output {
			t.Errorf("%q came back as %q", output, restored)
		}
	})
}
