package card

import (
	"cmp"
	"fmt"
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
	item.Later:   {icon: "⏰", label: "Later", ask: askLater},
	item.Ignore:  {icon: "🔕", label: "Ignore", ask: askForEveryone("Ignore")},
	item.Done:    {icon: "✔️", label: "Done", ask: askForEveryone("Done")},
	item.Undo:    {icon: "↩️", label: "Undo"},
	item.Ack:     {icon: "🙋", label: "Ack"},
	item.Confirm: {icon: "✅", label: "Confirm"},
	item.Cancel:  {icon: "✖️", label: "Cancel"},
	item.Stop:    {icon: "🛑", label: "Stop"},
	item.Unfold:  {icon: "📂", label: "Open"},
	item.Retry:   {icon: "🔁", label: "Rerun"},
	item.Answer:  {icon: "👉", label: "Answer"},
	item.Diff:    {icon: "📄", label: "Diff"},
	item.More:    {icon: "🔽", label: "More", ask: askNothing},
	item.Less:    {icon: "🔼", label: "Less"},
	item.Draft:   {icon: "✍️", label: "Draft", doing: "Drafting a reply", failed: "draft a reply"},
	item.Fix:     {icon: "🛠", label: "Fix", doing: "Working on a fix", failed: "fix it"},
	item.Reply:   {icon: "💬", label: "Reply", ask: askReply},
	item.Post:    {icon: "📨", label: "Post", ask: askPost, doing: "Posting", failed: "post the comment"},
	item.Close:   {icon: "🚪", label: "Close", ask: askClose, doing: "Closing", failed: "close it"},
	item.Label:   {icon: "🏷", label: "Label", ask: askLabel, doing: "Changing a label", failed: "change the label"},
	item.Assign:  {icon: "👤", label: "Assign", ask: askAssign, doing: "Assigning", failed: "assign it"},
	item.Spam:    {icon: "🧹", label: "Spam", ask: askSpam, doing: "Closing as spam", failed: "close it as spam"},
	item.RequestChanges: {
		icon: "✋", label: "Request changes", ask: askRequestChanges, doing: "Requesting changes", failed: "request changes",
	},
	item.MergeWhenGreen: {
		icon: "🟢", label: "Merge when green", ask: askMergeWhenGreen, doing: "Waiting to merge", failed: "merge it",
	},
	item.Approve:     {icon: "👍", label: "Approve", ask: askApprove, doing: "Approving", failed: "approve it"},
	item.Merge:       {icon: "🔀", label: "Merge", ask: askMerge, doing: "Merging", failed: "merge it"},
	item.MergeUpdate: {icon: "🔀", label: "Merge", ask: askMergeUpdate, doing: "Merging", failed: "merge"},
	item.Rerun:       {icon: "🔁", label: "Rerun", ask: askRerun, doing: "Asking for a rerun", failed: "rerun it"},
	item.Allow:       {icon: "▶️", label: "Allow run", ask: askAllow, doing: "Allowing the run", failed: "allow the run"},
	item.Deploy:      {icon: "🚀", label: "Deploy", ask: askDeploy, doing: "Approving the deployment", failed: "deploy"},
	item.Reject:      {icon: "⛔", label: "Reject", ask: askReject, doing: "Rejecting the deployment", failed: "reject it"},
	item.Dismiss:     {icon: "🗑", label: "Dismiss", ask: askDismiss, doing: "Dismissing", failed: "dismiss"},
}

// ButtonLabel returns the text on a button, without its icon.
func ButtonLabel(b item.Button) string { return wordings[b].label }

// askNothing is the question of More, whose prompt only shows further buttons.
func askNothing(view, *item.Prompt) telegram.HTML { return "" }

// maxLabelLength is about the most characters that a phone shows on a button as wide as the card.
const maxLabelLength = 40

// label returns the text on an offer's button.
func (v view) label(offer item.Offer) string {
	w := wordings[offer.Button]
	switch {
	case offer.Button == item.Unfold:
		return w.icon + " " + w.label + " " + groupLabel(v.item.Storm, offer.Choice)
	case offer.Button == item.Answer:
		return offer.Choice
	case offer.Choice == "", offer.Button == item.Cancel:
		return w.icon + " " + w.label
	case offer.Button == item.Spam:
		return fmt.Sprintf("%s %s: all %d", w.icon, w.label, len(v.item.Dialogue.Prompt.Others)+1)
	case offer.Button.Merges():
		return wordings[item.Merge].icon + " " + Choice(offer.Button, offer.Choice)
	case offer.Button == item.Label:
		return labelChangeLabel(item.ParseLabelChange(offer.Choice))
	default:
		return cmp.Or(choiceIcons[offer.Choice], w.icon) + " " + Choice(offer.Button, offer.Choice)
	}
}

// choiceIcons tell apart the choices that end in different ways. Others have their button's icon.
var choiceIcons = map[string]string{item.Completed: "✅", item.NotPlanned: "🚫"}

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
