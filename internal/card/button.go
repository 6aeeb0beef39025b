package card

import (
	"slices"
	"strings"

	"github.com/pager/pager/item"
	"github.com/pager/pager/telegram"
)

// A wording is all that is said of one button.
type wording struct {
	icon, label string
	ask         func(view, *item.Prompt) telegram.HTML // the question, for a button that asks before it acts
	doing       string                                 // the action while it runs, as in "Merging"
	failed      string                                 // the action after "Could not", as in "merge it"
}

// wordings is the table of buttons. Package item says what each of them does.
var wordings = map[item.Button]wording{
	item.Later:      {icon: "⏰", label: "Later", ask: askLater},
	item.Ignore:     {icon: "🔕", label: "Ignore", ask: askForEveryone("Ignore")},
	item.Done:       {icon: "✔️", label: "Done", ask: askForEveryone("Done")},
	item.Undo:       {icon: "↩️", label: "Undo"},
	item.Ack:        {icon: "🙋", label: "Ack"},
	item.Confirm:    {icon: "✅", label: "Confirm"},
	item.Cancel:     {icon: "✖️", label: "Cancel"},
	item.Stop:       {icon: "🛑", label: "Stop"},
	item.Unfold:     {icon: "📂", label: "Open"},
	item.Retry:      {icon: "🔁", label: "Rerun"},
	item.Answer:     {icon: "👉", label: "Answer"},
	item.Draft:      {icon: "✍️", label: "Draft", doing: "Drafting a reply", failed: "draft a reply"},
	item.Fix:        {icon: "🛠", label: "Fix", doing: "Working on a fix", failed: "fix it"},
	item.Reply:      {icon: "💬", label: "Reply", ask: askReply},
	item.Post:       {icon: "📨", label: "Post", ask: askPost, doing: "Posting", failed: "post the comment"},
	item.Close:      {icon: "🚪", label: "Close", ask: askClose, doing: "Closing", failed: "close it"},
	item.Approve:    {icon: "👍", label: "Approve", ask: askApprove, doing: "Approving", failed: "approve it"},
	item.Merge:      {icon: "🔀", label: "Merge", ask: askMerge, doing: "Merging", failed: "merge it"},
	item.MergeGreen: {icon: "🔀", label: "Merge", ask: askMergeGreen, doing: "Merging", failed: "merge"},
	item.Rerun:      {icon: "🔁", label: "Rerun", ask: askRerun, doing: "Asking for a rerun", failed: "rerun it"},
	item.Allow:      {icon: "▶️", label: "Allow run", ask: askAllow, doing: "Allowing the run", failed: "allow the run"},
	item.Deploy:     {icon: "🚀", label: "Deploy", ask: askDeploy, doing: "Approving the deployment", failed: "deploy"},
	item.Reject:     {icon: "⛔", label: "Reject", ask: askReject, doing: "Rejecting the deployment", failed: "reject it"},
	item.Dismiss:    {icon: "🗑", label: "Dismiss", ask: askDismiss, doing: "Dismissing", failed: "dismiss"},
}

// ButtonLabel returns the text on a button, without its icon.
func ButtonLabel(b item.Button) string { return wordings[b].label }

// buttons lays out what the item offers. Its own buttons come first. The last row has
// those that every card has, so that they are always in the same place.
func (v view) buttons(nonce, url string) [][]telegram.Button {
	var own, lastRow []telegram.Button
	perRow := 3
	for _, offer := range v.item.Offers(v.policy.Options, v.now) {
		data := Data{Item: v.item.ID, Nonce: nonce, Button: offer.Button, Seal: offer.Seal()}
		button := telegram.Button{Label: v.label(offer), Data: data.String()}
		if v.belongsInLastRow(offer, len(own)) {
			lastRow = append(lastRow, button)
		} else {
			own = append(own, button)
		}
		if offer.Button == item.Unfold || offer.Button == item.Answer {
			perRow = 1 // their labels are long
		}
	}
	if len(own) == 4 {
		perRow = min(perRow, 2) // rather than three and one
	}
	if url != "" {
		lastRow = append(lastRow, telegram.Button{Label: "🔗 Open", URL: url})
	}
	return append(slices.Collect(slices.Chunk(own, perRow)), lastRow)
}

// belongsInLastRow is told how many of the item's own buttons come before the offer.
func (v view) belongsInLastRow(offer item.Offer, ownBefore int) bool {
	switch offer.Button {
	case item.Later, item.Ignore, item.Done:
		return offer.Choice == "" // the times to choose from after Later are not
	case item.Undo:
		return v.item.Status(v.now) != item.StatusOpen // an open item's last row is full
	case item.Cancel:
		return ownBefore != 1 // it goes beside a lone button, such as Confirm
	default:
		return false
	}
}

func (v view) label(offer item.Offer) string {
	w := wordings[offer.Button]
	switch {
	case offer.Button == item.Unfold:
		return w.icon + " " + w.label + " " + groupLabel(v.item.Storm, offer.Choice)
	case offer.Button == item.Answer:
		return offer.Choice
	case offer.Choice != "":
		return w.icon + " " + Choice(offer.Button, offer.Choice)
	default:
		return w.icon + " " + w.label
	}
}

// Data is what a button sends back when it is pressed. It fits Telegram's 64 bytes.
type Data struct {
	Item   item.ID
	Nonce  string // of the card that the button is on
	Button item.Button
	Seal   string // see [item.Offer.Seal]
}

func (d Data) String() string {
	return strings.Join([]string{string(d.Item), d.Nonce, string(d.Button), d.Seal}, ":")
}

// ParseData reads the data of a press. It comes from the person's app, so it may be anything.
func ParseData(s string) (Data, bool) {
	parts := strings.Split(s, ":")
	if len(parts) != 4 || len(s) > 64 {
		return Data{}, false
	}
	return Data{Item: item.ID(parts[0]), Nonce: parts[1], Button: item.Button(parts[2]), Seal: parts[3]}, true
}
