package github

// checkFields are the payload's fields for the events that tell of checks.
type checkFields struct {
	Suite struct {
		Head string `json:"head_sha"`
	} `json:"check_suite"`
}

// checkEvents returns the webhooks that tell of a commit's checks.
func checkEvents() []event {
	return []event{
		{"check_suite", []string{"completed"}, (*payload).suiteEnd},
	}
}
