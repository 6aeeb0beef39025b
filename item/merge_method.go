package item

import "slices"

// This file has the prompt of the buttons that merge. Its choice is the merge method.

// The merge methods, by GitHub's own names.
const (
	MergeCommit = "merge"
	Squash      = "squash"
	Rebase      = "rebase"
)

// MergeMethods returns every merge method, in the order of GitHub's own button.
func MergeMethods() []string { return []string{MergeCommit, Squash, Rebase} }

// MergeOptions are the ways in which a prompt's pull requests can be merged.
type MergeOptions struct {
	// Methods are those that all of them allow. There are none if GitHub did not tell.
	Methods []string `json:"methods,omitempty"`
	Queue   bool     `json:"queue,omitempty"`  // all of them go through a merge queue, which has its own method
	Picked  bool     `json:"picked,omitempty"` // a press has chosen the prompt's method
}

// WithMergeOptions returns the item with the options for a prompt that waits for them.
// The prompt then names the remembered method if that may be allowed, or else the first that is.
func (it Item) WithMergeOptions(options MergeOptions, remembered string) Item {
	return it.withPromptRead(func(p *Prompt) {
		p.Merge = &options
		switch {
		case options.Queue:
		case len(options.Methods) == 0, slices.Contains(options.Methods, remembered):
			p.Choice = remembered
		default:
			p.Choice = options.Methods[0]
		}
	})
}

// choices returns the methods that a prompt lets people choose from.
func (o *MergeOptions) choices() []string {
	switch {
	case o == nil, o.Queue:
		return nil
	case len(o.Methods) == 0:
		return MergeMethods()
	default:
		return o.Methods
	}
}

// PickedMethod returns the merge method that a press has chosen for the prompt, or "".
func (p *Prompt) PickedMethod() string {
	if p == nil || p.Merge == nil || !p.Merge.Picked {
		return ""
	}
	return p.Choice
}

// mergeAnswers returns a merge's Confirm, and a button for each other method.
func (it Item) mergeAnswers(p Prompt, about Offer) []Offer {
	offers := []Offer{p.confirm(about, CheckWarning{})}
	if p.Button == Merge {
		offers = it.Thread.mergeConfirms(p, about)
	}
	for _, method := range p.Merge.choices() {
		if method != p.Choice {
			offers = append(offers, Offer{Button: p.Button, Choice: method, pin: about.pin})
		}
	}
	if p.Button == Merge && it.Thread.mayTurnGreen() {
		offers = append(offers, Offer{Button: MergeWhenGreen, pin: about.pin})
	}
	return offers
}

// mergeConfirms returns Merge's Confirm, which is pinned to what it says of the checks. If
// they pass just before the press, the Confirm that warned of pending ones is still accepted.
func (t Thread) mergeConfirms(p Prompt, about Offer) []Offer {
	warning := t.checkWarning()
	offers := []Offer{p.confirm(about, warning)}
	if len(warning.Failing) == 0 && !warning.Pending {
		offers = append(offers, p.confirm(about, CheckWarning{Pending: true}).earlier())
	}
	return offers
}
