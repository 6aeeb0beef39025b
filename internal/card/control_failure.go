package card

import "github.com/pager/pager/telegram"

// Why something did not reach the control repository, or its answer did not reach the
// chat. These become the errors of runs, which cards and replies quote.
const (
	ControlRepoUnreadable = "control.repo cannot be read"
	ControlRepoPublic     = "control.repo is public, and must be private"
	NoteWithheld          = "a note about a private matter is not shown in a public chat"
)

// DraftNotOnCard returns a job's draft that could not be put on a card.
func DraftNotOnCard(markdown string, why error) telegram.HTML {
	return NotOnCard("draft", markdown, why)
}

// ProposalNotOnCard returns a job's proposal that could not be put on a card.
func ProposalNotOnCard(markdown string, why error) telegram.HTML {
	return NotOnCard("proposal", markdown, why)
}
