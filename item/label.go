package item

import (
	"strconv"
	"strings"
)

// This file has Label and Assign.

// triageOffers returns Label and Assign, for an issue or a pull request that is open on GitHub.
func (it Item) triageOffers(opts Options) []Offer {
	if !it.isOpenIssueOrPull() {
		return nil
	}
	offers := []Offer{{Button: Label}}
	if len(opts.Assignees) > 0 {
		offers = append(offers, Offer{Button: Assign, choices: opts.Assignees})
	}
	return offers
}

// A LabelList is a repository's labels, as they were read for Label's prompt.
type LabelList struct {
	Names   []string `json:"names,omitempty"`  // the most used first
	Failure Reason   `json:"failure,omitzero"` // why they could not be read
	Page    int      `json:"page,omitempty"`   // the one that the card shows, counted from 0
}

// labelsPerPage keeps a card with Label's prompt on one screen.
const labelsPerPage = 9

// WithLabels returns the item with its repository's labels, if its prompt waits for them.
func (it Item) WithLabels(labels LabelList) Item {
	return it.withPromptRead(func(p *Prompt) { p.Labels = &labels })
}

// offers returns a button for each label on the page, and More if there are other pages.
func (l LabelList) offers(thread *Thread) []Offer {
	var offers []Offer
	rest := l.Names[l.Page*labelsPerPage:]
	for _, name := range rest[:min(len(rest), labelsPerPage)] {
		change := LabelChange{Name: name, Remove: thread.HasLabel(name)}
		offers = append(offers, Offer{Button: Label, Choice: change.choice()})
	}
	if len(l.Names) > labelsPerPage {
		offers = append(offers, Offer{Button: More, pin: "after page " + strconv.Itoa(l.Page)})
	}
	return offers
}

// nextPage returns the list at its next page. The first follows the last.
func (l LabelList) nextPage() *LabelList {
	l.Page++
	if l.Page*labelsPerPage >= len(l.Names) {
		l.Page = 0
	}
	return &l
}

// A LabelChange is a choice of Label. The choice says whether to add or to remove, so a
// press never does the opposite of what its button showed.
type LabelChange struct {
	Name   string
	Remove bool
}

// choice goes into seals, so its spelling must never change: see [Offer].
func (c LabelChange) choice() string {
	if c.Remove {
		return "-" + c.Name
	}
	return "+" + c.Name
}

// ParseLabelChange reads a choice of Label.
func ParseLabelChange(choice string) LabelChange {
	if name, remove := strings.CutPrefix(choice, "-"); remove {
		return LabelChange{Name: name, Remove: true}
	}
	return LabelChange{Name: strings.TrimPrefix(choice, "+")}
}

// HasLabel reports whether the thread has a label. As on GitHub, letter case does not count.
func (t Thread) HasLabel(name string) bool { return containsFold(t.Header.Labels, name) }
