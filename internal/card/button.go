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
	ask         func(view, *item.Prompt) telegram.HTML
	doing       string // the action under way
	failed      string // follows "Could not"
}

var wordings = map[item.Button]wording{
	item.Later:      {icon: "⏰", label: "Later", ask: askLater},
	item.Ignore:     {icon: "🔕", label: "Ignore"},
	item.Done:       {icon: "✔️", label: "Done"},
	item.Undo:       {icon: "↩️", label: "Undo"},
	item.Ack:        {icon: "🙋", label: "Ack"},
	item.Confirm:    {icon: "✅", label: "Confirm"},
	item.Cancel:     {icon: "✖️", label: "Cancel"},
	item.Stop:       {icon: "🛑", label: "Stop"},
	item.Unfold:     {icon: "📂", label: "Open"},
	item.Retry:      {icon: "🔁", label: "Rerun"},
	item.Answer:     {icon: "👉", label: "Answer"},
	item.Draft:      {"✍️", "Draft", nil, "Drafting a reply", "draft a reply"},
	item.Fix:        {"🛠", "Fix", nil, "Working on a fix", "fix it"},
	item.Reply:      {icon: "💬", label: "Reply", ask: askReply},
	item.Post:       {"📨", "Post", askPost, "Posting", "post the comment"},
	item.Close:      {"🚪", "Close", askClose, "Closing", "close it"},
	item.Approve:    {"👍", "Approve", askApprove, "Approving", "approve it"},
	item.Merge:      {"🔀", "Merge", askMerge, "Merging", "merge it"},
	item.MergeGreen: {"🔀", "Merge", askMergeGreen, "Merging", "merge"},
	item.Rerun:      {"🔁", "Rerun", askRerun, "Asking for a rerun", "rerun it"},
	item.Allow:      {"▶️", "Allow run", askAllow, "Allowing the run", "allow the run"},
	item.Deploy:     {"🚀", "Deploy", askDeploy, "Approving the deployment", "deploy"},
	item.Reject:     {"⛔", "Reject", askReject, "Rejecting the deployment", "reject it"},
	item.Dismiss:    {"🗑", "Dismiss", askDismiss, "Dismissing", "dismiss"},
}

// buttons lays the offers out: the item's own on top, and what every card has,
// always in the same place, below.
func (v view) buttons(nonce, url string) [][]telegram.Button {
	var own, common []telegram.Button
	perRow := 3
	for _, offer := range v.Offers(v.policy.Options, v.now) {
		w := wordings[offer.Button]
		b := telegram.Button{Label: w.icon + " " + w.label, Data: Data{v.ID, nonce, offer.Button, offer.Seal()}.String()}
		switch {
		case offer.Button == item.Unfold:
			b.Label, perRow = b.Label+" "+pileLabel(v.Storm, offer.Choice), 1
		case offer.Button == item.Answer:
			b.Label, perRow = offer.Choice, 1
		case offer.Choice != "":
			b.Label = w.icon + " " + Choice(offer.Button, offer.Choice)
		}
		isCommon := slices.Contains([]item.Button{item.Later, item.Ignore, item.Done, item.Undo}, offer.Button) && offer.Choice == ""
		if isCommon || offer.Button == item.Cancel && len(own) != 1 {
			common = append(common, b)
		} else {
			own = append(own, b)
		}
	}
	if len(own) == 4 {
		perRow = min(perRow, 2)
	}
	if url != "" {
		common = append(common, telegram.Button{Label: "🔗 Open", URL: url})
	}
	return append(slices.Collect(slices.Chunk(own, perRow)), common)
}

// Data is what a button sends back when it is pressed. It fits Telegram's 64 bytes.
type Data struct {
	Item   item.ID
	Nonce  string
	Button item.Button
	Seal   string
}

func (d Data) String() string {
	return strings.Join([]string{string(d.Item), d.Nonce, string(d.Button), d.Seal}, ":")
}

// ParseData reads a press's data, which anyone's app could have made up.
func ParseData(s string) (Data, bool) {
	parts := strings.Split(s, ":")
	if len(parts) != 4 || len(s) > 64 {
		return Data{}, false
	}
	return Data{item.ID(parts[0]), parts[1], item.Button(parts[2]), parts[3]}, true
}
