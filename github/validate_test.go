package github

import "testing"

func TestEveryEventSaysWhichFieldsItMustHave(t *testing.T) {
	for _, event := range webhookEvents {
		if len(new(payload).identifiers(event.name)) == 0 {
			t.Errorf("%q has no case in identifiers, so a payload that names no item would be accepted", event.name)
		}
	}
}
